// Package sources is the small interface that a harness implements to be archived.
package sources

import (
	"context"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// Source is one harness.
type Source interface {
	// Name is stored in every log, so it never changes.
	Name() string
	// Stores lists every place where the harness may keep sessions on this machine, present or not.
	Stores() []Store
	// Decode says what one row holds. It is called from many goroutines, for rows fresh from
	// a store and for rows from a log, and must take any bytes. It may set IsJSON on the row's values.
	Decode(row raw.Row) conversation.Part
}

// Store is one place that holds sessions. It is only ever read.
type Store interface {
	// Path identifies the store on this machine.
	Path() string
	// Named reports whether the person asked for this store, which makes its absence an error.
	Named() bool
	// Stat looks at the store's files without opening them.
	Stat() Stat
	// Open begins one consistent read.
	Open(ctx context.Context) (Snapshot, error)
}

// Watchable is a Store that can say where its changes show. Any other is watched at its Path.
type Watchable interface {
	// Watched returns files, and folders whose entries count if their names end in suffix. None need exist.
	Watched() (files, folders []string, suffix string)
	// Visible is far cheaper than a probe, and changes when what a reader would see does. It opens
	// a file of the store, which drops this process's locks on it: no Snapshot may be open.
	Visible() string
}

// Stat is the outward state of a store.
type Stat struct {
	Exists bool
	// Token changes whenever the store's files do, and not when they are only read.
	Token string
	// Settled is false while the files are so fresh that a write might leave Token as it is.
	Settled bool
}

// Snapshot is one consistent read of a store. It serves one goroutine, except that two calls of Read may run at once.
type Snapshot interface {
	// Sessions lists what the store holds. An error beside sessions means that part of the store is unreadable.
	Sessions() ([]Session, error)
	// Lists reports whether a session of this form would be in Sessions if the store still had it.
	Lists(form Form) bool
	// Read returns a session's rows with credentials blanked, the one that decodes to its header first.
	// An error that is a Skip is no damage.
	Read(session Session) ([]raw.Row, error)
	// Rest returns what belongs to no session, less what tells of the sessions to omit.
	// The rows are nil when the store has no such part, or cannot show it now.
	Rest(omit []Session) ([]raw.Row, []raw.Counter, error)
	Close() error
}

// Form tells how a store keeps a session. A File folds into the Database session of the same id.
type Form string

const (
	Database Form = "database"
	File     Form = "file"
	// Memory is an instruction file rather than a session: each revision is a version of it.
	Memory Form = "memory"
)

// Key identifies a session within a store. Harnesses reuse ids, so the time of creation is part of it.
type Key struct {
	Form    Form   `json:"form"`
	ID      string `json:"id"`
	Created string `json:"created,omitempty"`
}

// Session is a session as listed, before its rows are read.
type Session struct {
	Key
	// Probe is cheap to get and changes with every new turn, though not with every change. Empty is unknown.
	Probe string
	// Handle lets the snapshot find the session again.
	Handle int
}

// Skip is the error for something that is not a session at all, such as an empty file.
type Skip string

func (s Skip) Error() string { return string(s) }
