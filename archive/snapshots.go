package archive

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// StoreHistory is every snapshot in a store's log, oldest first.
type StoreHistory struct {
	ID        LogID
	Header    Header
	Snapshots []Snapshot
	// Damaged is set if part of the log is unreadable, and with it perhaps some of the changes.
	Damaged bool
}

// StoreHistories reads the log of every store of every writer, in order of path.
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
		history, err := a.storeHistory(ctx, id)
		if err != nil {
			return nil, err
		}
		histories = append(histories, history)
	}
	slices.SortFunc(histories, func(a, b StoreHistory) int {
		return cmp.Or(strings.Compare(a.Header.Store, b.Header.Store), strings.Compare(a.ID.String(), b.ID.String()))
	})
	return histories, nil
}

func (a Archive) storeHistory(ctx context.Context, id LogID) (StoreHistory, error) {
	history := StoreHistory{ID: id}
	log, err := a.Open(id)
	if err != nil {
		return history, err
	}
	err = log.Replay(ctx, Visitor{Snapshot: func(snapshot Snapshot) { history.Snapshots = append(history.Snapshots, snapshot) }})
	history.Header, history.Damaged = log.Header, len(log.Damage) > 0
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

// SessionsAt returns the latest record of each session, gone ones too, as of Snapshots[index].
func (h StoreHistory) SessionsAt(index int) []SessionRecord {
	records := map[string]SessionRecord{}
	for _, snapshot := range h.Snapshots[:index+1] {
		for _, record := range snapshot.Sessions {
			records[record.Log] = record
		}
	}
	// The shorter id first puts 20260101_9 before 20260101_10, as they were made.
	return slices.SortedFunc(maps.Values(records), func(a, b SessionRecord) int {
		return cmp.Or(strings.Compare(a.Key.Created, b.Key.Created), len(a.Key.ID)-len(b.Key.ID),
			strings.Compare(a.Key.ID, b.Key.ID), a.Owner-b.Owner, strings.Compare(a.Log, b.Log))
	})
}
