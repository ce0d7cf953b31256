// Package watcher keeps the archive current: it notices changes to files,
// decides when to import, and runs as one background process per home.
package watcher

import (
	"context"
	"time"
)

// Work is what the watcher has done. Each store is served by its own goroutine, and so are
// memory and the settings, so methods run concurrently. A returned error is one that may pass
// by itself, such as a full disk, and the call is repeated at growing intervals.
type Work interface {
	// Reload reads the settings and returns the stores to follow, whether they exist yet or not.
	// It is called first, and again whenever a settings file changes. After an
	// error the earlier settings must stay in force.
	Reload() ([]Store, error)
	// Probe archives the changes to a store that are cheap to see.
	Probe(ctx context.Context, store Store) (Outcome, error)
	// Import archives every change to a store.
	Import(ctx context.Context, store Store) (Outcome, error)
	// BackUpMemory archives the instruction files and returns the paths whose change calls for it again.
	BackUpMemory(ctx context.Context) (Paths, Outcome, error)
}

// Store is one place where a harness keeps sessions.
type Store struct {
	Source string
	Path   string
	Paths  Paths
}

// Paths are the files and folders to follow, the most important first. They need not exist.
type Paths struct {
	Files []string
	// Folders are followed for their direct entries whose names end in Suffix.
	Folders []string
	Suffix  string

	// inBusyFolder has the files watched themselves, and left to the poll while they are missing.
	inBusyFolder bool
}

// Outcome is what one piece of work achieved.
type Outcome struct {
	// Changed counts the conversations or files that got a new revision.
	Changed int
	// NewFolders is set if the revisions name folders that memory has not been looked for in.
	NewFolders bool
	// Problem is what is wrong with the source. It is not tried again until the source changes.
	// It is logged, so it must not quote a conversation.
	Problem error
}

// Task is background work, such as a sync, that runs on a goroutine of its own
// and so never delays an import, as long as it holds no lock while it waits.
type Task struct {
	Name string
	// Run is called at the start, Delay after the archive or the settings have changed, and at
	// least once in Every. After an error it is called again at growing intervals.
	Run          func(ctx context.Context) error
	Delay, Every time.Duration
}
