// Package restore lists the snapshots in an archive and makes a harness's store from one.
// It reads the logs alone, so it works when catalog and index do not.
package restore

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hansard/archive"
	"hansard/internal/links"
	"hansard/sources"
)

// Store is a store that can be restored, as one writer saw it.
type Store struct {
	archive.StoreHistory
	archive  archive.Archive
	source   sources.Source
	restorer sources.Restorer
}

// Stores returns those of every machine whose source can write them back.
// An error beside stores names the logs that could not be opened.
func Stores(ctx context.Context, home archive.Archive, all []sources.Source) ([]Store, error) {
	histories, err := home.StoreHistories(ctx)
	var stores []Store
	for _, history := range histories {
		for _, source := range all {
			if restorer, can := source.(sources.Restorer); can && source.Name() == history.Header.Source {
				stores = append(stores, Store{history, home, source, restorer})
			}
		}
	}
	return stores, err
}

// Name is the store's short id, which tells apart two machines' stores of one path.
func (s Store) Name() string { return s.ID.Name[len(s.ID.Name)-6:] + s.ID.Writer[:4] }

// Matching keeps the stores with a Name, a path, a folder or a machine. An empty name keeps all.
func Matching(stores []Store, name string) []Store {
	absolute, _ := filepath.Abs(name)
	resolved := links.Resolve(absolute)
	return slices.DeleteFunc(slices.Clone(stores), func(s Store) bool {
		// Another system's path may have the other separator.
		path := s.Header.Store
		folder := path[:max(0, strings.LastIndexAny(path, `/\`))]
		return !slices.Contains([]string{"", s.Name(), s.Header.Machine, path, folder}, name) && resolved != path && resolved != folder
	})
}

// Snapshot is a snapshot as lists show it.
type Snapshot struct {
	Number  int       `json:"snapshot"`
	Time    time.Time `json:"time"`
	Partial bool      `json:"partial"`
	// Sessions were in the store, and Removed had left it by then. Changed counts either since the snapshot before.
	Sessions int    `json:"sessions"`
	Changed  int    `json:"changed"`
	Removed  int    `json:"removed"`
	Source   string `json:"source"`
	Store    string `json:"store"`
	StoreID  string `json:"store_id"`
	Machine  string `json:"machine"`
}

// List returns the store's snapshots, oldest first.
func (s Store) List() []Snapshot {
	list := make([]Snapshot, len(s.Snapshots))
	gone, counts := map[string]bool{}, map[bool]int{}
	for i, snapshot := range s.Snapshots {
		for _, record := range snapshot.Sessions {
			if was, known := gone[record.Log]; known {
				counts[was]--
			}
			gone[record.Log] = record.Gone
			counts[record.Gone]++
		}
		list[i] = Snapshot{
			Number: snapshot.Number, Time: snapshot.Time, Partial: snapshot.Partial,
			Sessions: counts[false], Changed: len(snapshot.Sessions), Removed: counts[true],
			Source: s.Header.Source, Store: s.Header.Store, StoreID: s.Name(), Machine: s.Header.Machine,
		}
	}
	return list
}

// find returns the index of a snapshot. Number 0 is the latest complete one, or else the latest.
func (s Store) find(number int) (int, error) {
	for i, snapshot := range slices.Backward(s.Snapshots) {
		if snapshot.Number == number || number == 0 && !snapshot.Partial {
			return i, nil
		}
	}
	if number != 0 {
		return 0, fmt.Errorf("%s has no snapshot %d; `hansard snapshot list` shows those it has", s.Header.Store, number)
	}
	return len(s.Snapshots) - 1, nil
}
