package sources

import (
	"context"

	"hansard/internal/raw"
)

// Restorer is a Source that can write a store back. Keys and rows come from logs, which may be
// another machine's, so it must take any bytes.
type Restorer interface {
	// Occupies names the files that must not exist in the folder where the backup is to live.
	Occupies(backup Backup) []string
	// Restore writes plain files into an empty folder and nowhere else. Nothing is flushed.
	// A session that cannot be written is in the outcomes, which are in the order of backup.Sessions.
	Restore(ctx context.Context, folder string, backup Backup) ([]Outcome, error)
}

// Backup is a store as the archive has it.
type Backup struct {
	// Rest and Counters are what Snapshot.Rest gave. Rest is nil if the archive has none.
	Rest     Rows
	Counters []raw.Counter
	// Sessions has the store's own before any that are Removed.
	Sessions []Saved
}

// Saved is one session of a Backup.
type Saved struct {
	Key
	// Removed sessions were not in the store, so another may have their id.
	Removed bool
	// Open is called at most once, and only one session need be open at a time.
	Open func() (Rows, error)
}

// Rows are one revision, read on demand and as often as needed.
type Rows interface {
	Tables() []string
	// Each visits a table's rows in order, on the caller's goroutine, until visit fails.
	Each(table string, visit func(raw.Row) error) error
}

// Outcome is what became of a Saved session.
type Outcome struct {
	// ID is the one that it has in the new store.
	ID string
	// Dropped names the tables and columns that held its data and that the new store's schema lacks.
	Dropped []string
	// Err is why it is not in the new store.
	Err error
}
