package memory

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/internal/config"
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
		records[i] = Record{
			ID: log.ID, Path: log.SourceID, Kind: Kind(log.Kind), Scope: Origin{Folder: log.Folder}.Scope(), Folder: log.Folder,
			Versions: log.Revisions, UpdatedAt: log.LastActiveAt, Deleted: log.RemovedAtSource, DeletedAt: log.RemovedAt,
			Machine: log.Machine, Local: log.Log.Writer == writer || log.Machine == here, log: log,
		}
	}
	distance := func(r Record) int { return slices.Index([]bool{r.log.Log.Writer == writer, r.Local, true}, true) }
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Or(cmp.Compare(a.Path, b.Path), distance(a)-distance(b)) })
	return records, err
}

// Inherited leaves out this home's record of each file that another home has one of too.
// A computer that was set up anew often keeps its name, and then what is wanted by that name is the earlier one's.
func (k Keeper) Inherited(records []Record) []Record {
	writer, elsewhere := k.Archive.Archive.Writer(), map[string]bool{}
	for _, r := range records {
		elsewhere[r.Path] = elsewhere[r.Path] || r.log.Log.Writer != writer
	}
	return slices.DeleteFunc(records, func(r Record) bool { return r.log.Log.Writer == writer && elsewhere[r.Path] })
}

// Versions returns every version of a file, oldest first.
func (k Keeper) Versions(ctx context.Context, record Record) ([]Version, error) {
	// A pulled log can claim any machine's name, but not this home's writer.
	foreign := record.log.Log.Writer != k.Archive.Archive.Writer()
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
			version := Version{Number: commit.Revision, At: commit.Time, Lost: true, File: File{Foreign: foreign}}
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

func (k Keeper) checkHeld(ctx context.Context, records []Record, file File) error {
	if i := slices.IndexFunc(records, func(r Record) bool { return r.Local && r.Path == file.Path }); i >= 0 {
		if version, err := k.Version(ctx, records[i], Moment{}); err != nil || bytes.Equal(version.Content, file.Content) {
			return err
		}
	}
	return fmt.Errorf("the archive does not take %s, which is forgotten or excluded; move it away first", file.Path)
}

// Known is a version of a file that applied to a conversation.
type Known struct {
	Record
	Version    int       `json:"version"`
	ArchivedAt time.Time `json:"archived_at"`
}

// firstSight allows for a project's files being found only once its first conversation is archived.
const firstSight = time.Minute

// KnownDuring lists the versions that were in force while a conversation took place, of the files in its reach.
func (k Keeper) KnownDuring(ctx context.Context, c query.Conversation) ([]Known, error) {
	records, err := k.List(ctx, query.Filter{Machine: c.Machine})
	if err != nil {
		return nil, err
	}
	return query.Get(ctx, k.Archive, func(view *catalog.View) ([]Known, error) {
		known := []Known{}
		for _, record := range records {
			if !record.reaches(c.Folder) || record.Deleted && record.DeletedAt.Before(c.StartedAt) {
				continue
			}
			outline, err := view.Outline(record.log.Row)
			if err != nil {
				return nil, err
			}
			for i, revision := range outline.Revisions {
				replaced := i+1 < len(outline.Revisions) && !outline.Revisions[i+1].At.After(c.StartedAt)
				if late := revision.At.Sub(c.LastActiveAt); !replaced && (late <= 0 || i == 0 && late <= firstSight) {
					known = append(known, Known{record, revision.Number, revision.At})
				}
			}
		}
		return known, nil
	})
}

// reaches reports whether Goose can read the file when it works in folder. Only hints apply to other folders than their own.
func (r Record) reaches(folder string) bool {
	if r.Kind == Hints || r.Kind == Import || r.Kind == Nest {
		return r.Folder == "" || config.Within(r.Folder, folder) || r.Kind != Nest && config.Within(folder, r.Folder)
	}
	return r.Folder == "" || r.Folder == folder
}
