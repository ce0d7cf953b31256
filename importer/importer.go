// Package importer is the pipeline from a source to the logs, and from the logs to catalog and index.
package importer

import (
	"context"
	"fmt"
	"time"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/sources"
)

// Importer changes one archive. Any number of them, in any processes, may work on it at once.
type Importer struct {
	Archive archive.Archive
	// Sources are all that this release can decode, whether or not they are imported.
	Sources []sources.Source
	// Exclude lists absolute folders whose sessions are not imported.
	Exclude []string
}

// Options narrow or change one import.
type Options struct {
	// Sources are the ones to read. Empty reads none.
	Sources []sources.Source
	// Since leaves out sessions with no activity from then on.
	Since  time.Time
	DryRun bool
	// Probe reads only the sessions whose cheap probe has changed, and so can miss a change in place.
	Probe bool
	// Force reads a store even if its files are untouched.
	Force bool
	// Progress is called from several goroutines, with sessions done and to do in one store.
	Progress func(done, total int)
}

// Import archives and indexes what has changed. A store or session that cannot be read is in
// the report; an error means that the archive could not be written, and nothing committed is lost.
func (im *Importer) Import(ctx context.Context, options Options) (*Report, error) {
	report := &Report{Skipped: []Skip{}, Stores: []StoreReport{}, Searched: []string{}}
	for _, source := range options.Sources {
		for _, store := range source.Stores() {
			stat := store.Stat()
			switch {
			case stat.Exists:
				if err := im.importStore(ctx, source, store, stat, options, report); err != nil {
					return report, err
				}
			case store.Named():
				report.Stores = append(report.Stores, StoreReport{Source: source.Name(), Path: store.Path(), Error: "no such store", Missing: true})
			default:
				report.Searched = append(report.Searched, store.Path())
			}
		}
	}
	return report, nil
}

func (im *Importer) importStore(ctx context.Context, source sources.Source, store sources.Store, stat sources.Stat, options Options, report *Report) error {
	if !options.Force && im.reportUntouched(source, store, stat, report) {
		return nil
	}
	var p *pass
	work := func(b *batch) error {
		p = newPass(b, source, store, options)
		return p.run()
	}
	var err error
	if options.DryRun {
		err = im.rehearse(ctx, work)
	} else {
		err = im.change(ctx, work)
	}
	if err == nil {
		p.addTo(report)
	}
	return err
}

// proof is what must stay as it is for an exact pass to be needless.
func (im *Importer) proof(stat sources.Stat) string {
	return fmt.Sprintf("%s %q", stat.Token, im.Exclude)
}

// reportUntouched repeats the last exact pass's findings if the store's files are provably as it left them.
func (im *Importer) reportUntouched(source sources.Source, store sources.Store, stat sources.Stat, report *Report) bool {
	view, err := catalog.Read(im.Archive.Home)
	if err != nil {
		return false
	}
	defer view.Close()
	stores, err := view.Stores()
	last := stores[archive.LogID{Writer: im.Archive.Writer(), Name: archive.StoreName(source.Name(), store.Path())}]
	if err != nil || last.Proven != im.proof(stat) || im.Archive.Pending() {
		return false
	}
	if _, err := im.soundShards(view); err != nil {
		return false
	}
	report.Unchanged += last.Sessions
	report.LeftOut += last.LeftOut
	report.Skipped = append(report.Skipped, last.Skipped...)
	report.Stores = append(report.Stores, StoreReport{Source: source.Name(), Path: store.Path(), Sessions: last.Sessions + len(last.Skipped)})
	return true
}
