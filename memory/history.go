package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/internal/machine"
	"hansard/internal/query"
	"hansard/internal/raw"
)

// Record is an archived instruction file.
type Record struct {
	ID        string    `json:"id"`
	Path      string    `json:"path"`
	Kind      Kind      `json:"kind"`
	Scope     string    `json:"scope"`
	Folder    string    `json:"folder,omitempty"`
	Versions  int       `json:"versions"`
	UpdatedAt time.Time `json:"updated_at"`
	Deleted   bool      `json:"deleted"`
	DeletedAt time.Time `json:"deleted_at,omitzero"`
	Machine   string    `json:"machine"`
	// Local is set for a file of this machine.
	Local bool `json:"-"`

	// own is set if this home wrote the log. A pulled log can claim any machine's name, but not this home's writer.
	own bool
	log query.Conversation
}

// Version is one state of a file.
type Version struct {
	Number int `json:"version"`
	// At is when it was archived.
	At time.Time `json:"archived_at"`
	// Lost is set if damage to the log has taken its content.
	Lost bool `json:"lost,omitempty"`
	File `json:"-"`
}

// List returns the archived files by path. Of several with one path, the one that this home writes comes first.
func (k Keeper) List(ctx context.Context, filter query.Filter) ([]Record, error) {
	logs, err := query.Get(ctx, k.Archive, func(view *catalog.View) ([]query.Conversation, error) { return view.MemoryFiles(filter) })
	writer, here := k.Archive.Archive.Writer(), machine.Name()
	records := make([]Record, len(logs))
	for i, log := range logs {
		own := log.Log.Writer == writer
		records[i] = Record{
			ID: log.ID, Path: log.SourceID, Kind: Kind(log.Kind), Scope: Origin{Folder: log.Folder}.Scope(), Folder: log.Folder,
			Versions: log.Revisions, UpdatedAt: log.LastActiveAt, Deleted: log.RemovedAtSource, DeletedAt: log.RemovedAt,
			Machine: log.Machine, Local: own || log.Machine == here, own: own, log: log,
		}
	}
	distance := func(r Record) int { return slices.Index([]bool{r.own, r.Local, true}, true) }
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Or(cmp.Compare(a.Path, b.Path), distance(a)-distance(b)) })
	return records, err
}

// Inherited leaves out this home's record of each file that another home has one of too.
// A computer that was set up anew often keeps its name, and then what is wanted by that name is the earlier one's.
func Inherited(records []Record) []Record {
	elsewhere := map[string]bool{}
	for _, r := range records {
		elsewhere[r.Path] = elsewhere[r.Path] || !r.own
	}
	return slices.DeleteFunc(records, func(r Record) bool { return r.own && elsewhere[r.Path] })
}

// Versions returns every version of a file, oldest first.
func (k Keeper) Versions(ctx context.Context, record Record) ([]Version, error) {
	log, err := k.Archive.Archive.Open(record.log.Log)
	if err != nil {
		return nil, err
	}
	log.Expect(record.log.Length)
	type rowKey struct {
		table  string
		number int32
	}
	rows := map[rowKey]raw.Row{}
	var versions []Version
	err = log.Replay(ctx, archive.Visitor{
		Row: func(row archive.StoredRow) { rows[rowKey{row.Table, row.Number}] = row.Row },
		Commit: func(commit archive.Commit, tables []archive.TableRows) {
			version := Version{Number: commit.Revision, At: commit.Time, Lost: true, File: File{Foreign: !record.own}}
			for _, table := range tables {
				if n := len(table.Numbers); n > 0 {
					if row, held := rows[rowKey{table.Table, table.Numbers[n-1]}]; held {
						version.fill(row)
						version.Lost = version.Lost && row.Table != contentTable
					}
				}
			}
			version.Path = record.Path
			versions = append(versions, version)
		},
	})
	return versions, err
}

// Moment selects a version: by Number, else the one in force At a time, else the latest that is readable.
type Moment struct {
	Number int
	At     time.Time
}

// Version returns one version of a file. Its error wraps query.ErrNotFound if there is none for that moment.
func (k Keeper) Version(ctx context.Context, record Record, moment Moment) (Version, error) {
	versions, err := k.Versions(ctx, record)
	if err != nil {
		return Version{}, err
	}
	for _, version := range slices.Backward(versions) {
		switch {
		case moment.Number != 0 && version.Number != moment.Number, !moment.At.IsZero() && version.At.After(moment.At):
		case !version.Lost:
			return version, nil
		case moment != Moment{}:
			return Version{}, fmt.Errorf("version %d of %s is damaged; `hansard verify` says more", version.Number, record.Path)
		}
	}
	switch {
	case moment.Number != 0:
		return Version{}, fmt.Errorf("version %d of %s is %w: its versions end at %d", moment.Number, record.Path, query.ErrNotFound, record.Versions)
	case !moment.At.IsZero() && len(versions) > 0:
		return Version{}, fmt.Errorf("%s at that time is %w: it was first backed up on %s", record.Path, query.ErrNotFound, versions[0].At.Local().Format(time.DateTime))
	}
	return Version{}, fmt.Errorf("the archive's copy of %s is damaged; `hansard verify` says more", record.Path)
}
