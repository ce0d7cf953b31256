package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hansard/archive"
	"hansard/sources"
)

// Options say what to restore and where.
type Options struct {
	// Snapshot 0 is the latest complete one.
	Snapshot    int
	To          string
	WithRemoved bool
	// Progress is called with sessions begun and to do.
	Progress func(done, total int)
}

// Report is the outcome of a restore.
type Report struct {
	Snapshot Snapshot `json:"snapshot"`
	Folder   string   `json:"folder"`
	Files    []string `json:"files"`
	// Sessions were written, PutBack among them. Removed more would be with WithRemoved.
	Sessions int `json:"sessions"`
	PutBack  int `json:"put_back"`
	Removed  int `json:"removed_left_out"`
	// Later is the number of the store's last snapshot, if that is not the one restored.
	Later   int       `json:"latest_snapshot,omitempty"`
	Renamed []Renamed `json:"renamed"`
	// Dropped is what the snapshot's schema has no place for, and Missing what damage has cost.
	Dropped []Loss `json:"dropped"`
	Missing []Loss `json:"missing"`
}

// Renamed is a session that could not have its own id.
type Renamed struct {
	ID       string `json:"id"`
	SourceID string `json:"source_id"`
	NewID    string `json:"new_source_id"`
}

// Loss is something that the new store lacks. The ids are empty if it is no one session's.
type Loss struct {
	ID       string `json:"id,omitempty"`
	SourceID string `json:"source_id,omitempty"`
	Reason   string `json:"reason"`
}

// job is one restore.
type job struct {
	Store
	Options
	ctx     context.Context
	report  Report
	records []archive.SessionRecord
	begun   int
}

// Restore writes a snapshot into a folder, which it makes if need be. It overwrites nothing,
// and after an error it leaves nothing. Damage is in the report and is no error.
func (s Store) Restore(ctx context.Context, options Options) (*Report, error) {
	index, err := s.find(options.Snapshot)
	if err != nil {
		return nil, err
	}
	j := &job{Store: s, Options: options, ctx: ctx}
	j.report = Report{Snapshot: s.List()[index], Folder: options.To, Renamed: []Renamed{}, Dropped: []Loss{}, Missing: []Loss{}}
	if last := len(s.Snapshots) - 1; index != last {
		j.report.Later = s.Snapshots[last].Number
	}
	backup, err := j.backup(index)
	if err != nil {
		return nil, err
	}
	j.report.Files, err = fillFolder(options.To, s.restorer.Occupies(backup), func(staging string) error {
		outcomes, err := s.restorer.Restore(ctx, staging, backup)
		j.count(outcomes)
		return err
	})
	return &j.report, err
}

func (j *job) backup(index int) (sources.Backup, error) {
	snapshot := j.Snapshots[index]
	backup := sources.Backup{Counters: snapshot.Counters}
	present, removed := j.sessions(index)
	if j.EndLost && j.Snapshot == 0 && !j.Doubtful[index] {
		j.miss(Loss{}, "the end of the store's own log is unreadable, so there may have been a later snapshot than this")
	}
	if j.Doubtful[index] {
		j.miss(Loss{}, "the store's own log is damaged, so a session may be older than it was, or one that had been removed")
		unrecorded, err := j.archive.Unrecorded(j.ctx, j.StoreHistory, index)
		if err != nil {
			return backup, err
		}
		present = append(present, unrecorded...)
		removed = slices.DeleteFunc(removed, func(gone archive.SessionRecord) bool {
			return slices.ContainsFunc(unrecorded, func(found archive.SessionRecord) bool { return found.Log == gone.Log })
		})
	}
	removed = j.withoutPutBack(removed, present)
	if j.records = present; j.WithRemoved {
		j.records = append(present, removed...)
	} else {
		j.report.Removed = len(removed)
	}
	for _, record := range j.records {
		backup.Sessions = append(backup.Sessions, sources.Saved{
			Key: record.Key, Removed: record.Gone, Open: func() (sources.Rows, error) { return j.open(record) },
		})
	}
	var err error
	backup.Rest, err = j.rest(snapshot)
	return backup, err
}

// sessions returns those in a snapshot, and those not in it that the store had lost then or has lost by now.
func (j *job) sessions(index int) (present, removed []archive.SessionRecord) {
	then := map[string]archive.SessionRecord{}
	for _, record := range j.SessionsAt(index) {
		then[record.Log] = record
	}
	for _, now := range j.SessionsAt(len(j.Snapshots) - 1) {
		switch record, known := then[now.Log]; {
		case known && !record.Gone:
			present = append(present, record)
		case now.Gone:
			removed = append(removed, now)
		case known:
			removed = append(removed, record)
		}
	}
	return present, removed
}

// rest returns the schema and the other tables, or nil if the archive has none.
func (j *job) rest(snapshot archive.Snapshot) (sources.Rows, error) {
	const what = "the schema and the tables that belong to no session: "
	if snapshot.Revision == 0 {
		if slices.ContainsFunc(j.records, func(r archive.SessionRecord) bool { return r.Key.Form == sources.Database }) {
			j.miss(Loss{}, what+"the archive lacks them, so a standard schema stands in")
		}
		return nil, nil
	}
	revision, exact, err := j.archive.Recorded(j.ctx, j.ID, archive.SessionRecord{Revision: snapshot.Revision})
	switch {
	case errors.Is(err, archive.ErrNoRevision):
		j.miss(Loss{}, what+"lost to damage, so a standard schema stands in")
		return nil, nil
	case err != nil:
		return nil, err
	case !exact:
		j.miss(Loss{}, what+shortfall(revision, snapshot.Revision))
	}
	return revision, nil
}

func (j *job) open(record archive.SessionRecord) (sources.Rows, error) {
	if j.begun++; j.Progress != nil {
		j.Progress(j.begun, len(j.records))
	}
	revision, exact, err := j.archive.Recorded(j.ctx, archive.LogID{Writer: j.ID.Writer, Name: record.Log}, record)
	if err != nil {
		return nil, err
	}
	if !exact {
		j.miss(lossOf(record), shortfall(revision, record.Revision))
	}
	return revision, nil
}

func shortfall(got *archive.Revision, wanted int) string {
	switch {
	case got.Whole() && got.Revision != wanted:
		return fmt.Sprintf("revision %d is lost to damage, and revision %d stands in", wanted, got.Revision)
	case got.Revision == wanted && got.Lost > 0:
		return fmt.Sprintf("%d of the rows of revision %d are lost to damage", got.Lost, wanted)
	}
	return fmt.Sprintf("revision %d is damaged, and the rows that could be read stand in", wanted)
}

func lossOf(record archive.SessionRecord) Loss {
	return Loss{ID: archive.LogID{Name: record.Log}.Short(), SourceID: record.Key.ID}
}

func (j *job) miss(loss Loss, reason string) {
	loss.Reason = reason
	j.report.Missing = append(j.report.Missing, loss)
}

func (j *job) count(outcomes []sources.Outcome) {
	for i, outcome := range outcomes {
		record, loss := j.records[i], lossOf(j.records[i])
		if outcome.Err != nil {
			j.miss(loss, "left out: "+outcome.Err.Error())
			continue
		}
		if j.report.Sessions++; record.Gone {
			j.report.PutBack++
		}
		if outcome.ID != record.Key.ID {
			j.report.Renamed = append(j.report.Renamed, Renamed{loss.ID, record.Key.ID, outcome.ID})
		}
		if len(outcome.Dropped) > 0 {
			loss.Reason = "this snapshot's schema has no " + strings.Join(outcome.Dropped, ", ")
			j.report.Dropped = append(j.report.Dropped, loss)
		}
	}
}
