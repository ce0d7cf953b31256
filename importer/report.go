package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hansard/archive/catalog"
	"hansard/sources"
)

// Skip is a session that was not taken whole, and why.
type Skip = catalog.Skip

// Report is the outcome of an import. Each session counts once: as added, updated, unchanged,
// skipped or left out. A skipped one may still have been archived in part, as its reason says.
type Report struct {
	Added     int    `json:"added"`
	Updated   int    `json:"updated"`
	Unchanged int    `json:"unchanged"`
	Skipped   []Skip `json:"skipped"`
	// LeftOut sessions are too old for Since, in an excluded folder, or forgotten.
	LeftOut int `json:"left_out"`
	// Removed sessions were found to be gone from their store. They stay in the archive.
	Removed int           `json:"removed"`
	Stores  []StoreReport `json:"stores"`
	// Searched are the places that held no store.
	Searched []string `json:"searched"`
	// NewDamage is set if this import met damage that the one before had not.
	NewDamage bool `json:"-"`
}

// StoreReport is one store that was found, or that was asked for.
type StoreReport struct {
	Source   string `json:"source"`
	Path     string `json:"path"`
	Sessions int    `json:"sessions"`
	Error    string `json:"error,omitempty"`
	// Missing is set for a store that the person named and that is not there.
	Missing bool `json:"missing,omitempty"`
}

// Failure returns an error if a named store is missing or no store could be read.
func (r *Report) Failure() error {
	var faults []error
	read, missing := false, false
	for _, store := range r.Stores {
		if store.Error != "" {
			faults = append(faults, fmt.Errorf("%s: %s", store.Path, store.Error))
		}
		read, missing = read || store.Sessions > 0, missing || store.Missing
	}
	if read && !missing {
		return nil
	}
	return errors.Join(faults...)
}

// Partial reports whether the import met new damage or could read only part of what is there.
func (r *Report) Partial() bool {
	return r.NewDamage || slices.ContainsFunc(r.Stores, func(s StoreReport) bool { return s.Error != "" })
}

func (p *pass) noteFindings(store *catalog.Store, stat sources.Stat, complete bool) {
	p.sortSkips()
	store.ID, store.Source, store.Path = p.id, p.source.Name(), p.store.Path()
	store.Token, store.Fresh, store.Proven, store.ImportedAt = stat.Token, !stat.Settled, "", p.now
	store.Sessions, store.LeftOut = p.report.Added+p.report.Updated+p.report.Unchanged, p.report.LeftOut
	store.Skipped, store.Error = p.report.Skipped, errorText(p.storeErr)
	if complete && stat.Settled {
		store.Proven = p.proof(stat)
	}
}

func (p *pass) sortSkips() {
	slices.SortFunc(p.report.Skipped, func(a, b Skip) int {
		return cmp.Or(cmp.Compare(a.SourceID, b.SourceID), cmp.Compare(a.Reason, b.Reason))
	})
}

func (p *pass) addTo(report *Report) {
	p.sortSkips()
	own := &p.report
	report.Added += own.Added
	report.Updated += own.Updated
	report.Unchanged += own.Unchanged
	report.LeftOut += own.LeftOut
	report.Removed += own.Removed
	report.Skipped = append(report.Skipped, own.Skipped...)
	report.NewDamage = report.NewDamage || own.NewDamage
	report.Stores = append(report.Stores, StoreReport{Source: p.source.Name(), Path: p.store.Path(), Sessions: p.total, Error: errorText(p.storeErr)})
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return strings.Join(slices.Compact(strings.Split(err.Error(), "\n")), "; ")
}
