package archive

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// StoreHistory is every snapshot in a store's log, oldest first.
type StoreHistory struct {
	ID        LogID
	Header    Header
	Snapshots []Snapshot
	// Doubtful marks each snapshot that follows damage which no import had yet made good. It may lack changes.
	Doubtful []bool
	// EndLost is set if unreadable bytes follow the last snapshot. They may have been a later one.
	EndLost bool
}

// StoreHistories reads the log of every store of every writer, in order of path.
// An error beside histories names the logs that could not be opened.
func (a Archive) StoreHistories(ctx context.Context) ([]StoreHistory, error) {
	sizes, err := a.Sizes()
	if err != nil {
		return nil, err
	}
	var histories []StoreHistory
	for id := range sizes {
		if !id.IsStore() {
			continue
		}
		history, fault := a.storeHistory(ctx, id)
		if err = errors.Join(err, fault); fault == nil {
			histories = append(histories, history)
		}
	}
	slices.SortFunc(histories, func(a, b StoreHistory) int {
		return cmp.Or(strings.Compare(a.Header.Store, b.Header.Store), strings.Compare(a.ID.String(), b.ID.String()))
	})
	return histories, err
}

func (a Archive) storeHistory(ctx context.Context, id LogID) (StoreHistory, error) {
	history := StoreHistory{ID: id}
	log, err := a.Open(id)
	if err != nil {
		return history, err
	}
	err = log.Replay(ctx, Visitor{Snapshot: func(snapshot Snapshot) {
		history.Snapshots, history.Doubtful = append(history.Snapshots, snapshot), append(history.Doubtful, log.Damaged())
	}})
	history.Header, history.EndLost = log.Header, log.Size > log.Length
	if len(history.Snapshots) == 0 {
		// The sessions' own logs are still a state of the store, which Unrecorded finds.
		history.Snapshots, history.Doubtful = []Snapshot{{Number: 1, Partial: true, Revision: log.Head.Revision}}, []bool{true}
	}
	if log.Header.Format == 0 {
		history.Header = a.borrowHeader(history)
	}
	return history, err
}

// borrowHeader makes up for a lost header, since each session's log names its store too.
func (a Archive) borrowHeader(history StoreHistory) Header {
	for _, record := range history.SessionsAt(len(history.Snapshots) - 1) {
		if id := (LogID{history.ID.Writer, record.Log}); id.Valid() {
			if log, err := a.Open(id); err == nil && StoreName(log.Header.Source, log.Header.Store) == history.ID.Name {
				return log.Header
			}
		}
	}
	return Header{}
}

// Unrecorded stands in for the records that a damaged store's log has lost. It gives, for each of the
// store's logs that no record up to Snapshots[index] names, its last revision by the time of that snapshot.
func (a Archive) Unrecorded(ctx context.Context, h StoreHistory, index int) (records []SessionRecord, err error) {
	sizes, err := a.Sizes()
	for _, record := range h.SessionsAt(index) {
		delete(sizes, LogID{h.ID.Writer, record.Log})
	}
	until := h.Snapshots[index].Time
	for id := range sizes {
		if id.Writer != h.ID.Writer || id.IsStore() {
			continue
		}
		log, err := a.Open(id)
		if err != nil || log.Header.Source != h.Header.Source || log.Header.Store != h.Header.Store {
			continue
		}
		record := SessionRecord{Log: id.Name, Key: log.Header.Key, Owner: log.Header.Owner, Generation: log.Header.Generation}
		err = log.Replay(ctx, Visitor{Commit: func(commit Commit, _ []TableRows) {
			if until.IsZero() || !commit.Time.After(until) {
				record.Revision, record.Fingerprint = commit.Revision, commit.Fingerprint
			}
		}})
		if err != nil {
			return nil, err
		} else if record.Revision > 0 {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, inOrderOfCreation)
	return records, err
}

// SessionsAt returns the latest record of each session, gone ones too, as of Snapshots[index].
func (h StoreHistory) SessionsAt(index int) []SessionRecord {
	records := map[string]SessionRecord{}
	for _, snapshot := range h.Snapshots[:index+1] {
		for _, record := range snapshot.Sessions {
			records[record.Log] = record
		}
	}
	return slices.SortedFunc(maps.Values(records), inOrderOfCreation)
}

// inOrderOfCreation takes the shorter id first, which puts 20260101_9 before 20260101_10.
func inOrderOfCreation(a, b SessionRecord) int {
	return cmp.Or(strings.Compare(a.Key.Created, b.Key.Created), len(a.Key.ID)-len(b.Key.ID),
		strings.Compare(a.Key.ID, b.Key.ID), a.Owner-b.Owner, strings.Compare(a.Log, b.Log))
}
