package archive

import (
	"fmt"
	"time"

	"hansard/internal/raw"
	"hansard/sources"
)

// Format is the version of the logs that this release writes, and the newest that it reads.
const Format = 1

// Kinds of log.
const (
	KindConversation = "conversation"
	KindStore        = "store"
	KindMemory       = "memory"
)

const (
	typeHeader   = "header"
	typeColumns  = "columns"
	typeRow      = "row"
	typeCommit   = "commit"
	typeSession  = "session"
	typeSnapshot = "snapshot"
)

// Header is the first record of a log.
type Header struct {
	Format int    `json:"format"`
	Kind   string `json:"kind"`
	// Generation counts from 1 and rises when forget rewrites the log.
	Generation int         `json:"generation"`
	Writer     string      `json:"writer"`
	Machine    string      `json:"machine"`
	Source     string      `json:"source"`
	Store      string      `json:"store"`
	Key        sources.Key `json:"key,omitzero"`
	Owner      int         `json:"owner,omitempty"`
	// Edition is random in a rewritten log, because two machines can each make its next generation.
	Edition string `json:"edition,omitempty"`
}

// SameEdition reports whether offsets into one log hold for the other.
func (h Header) SameEdition(other Header) bool {
	return h.Generation == other.Generation && h.Edition == other.Edition
}

// KindOf is the kind of log that holds a session of the given form.
func KindOf(form sources.Form) string {
	if form == sources.Memory {
		return KindMemory
	}
	return KindConversation
}

// NewerFormatError is a log that a later release wrote.
type NewerFormatError struct {
	Path   string
	Format int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("%s has archive format %d, and this hansard reads up to format %d: upgrade hansard", e.Path, e.Format, Format)
}

// columns precedes the rows of one table in a frame, which are numbered from First.
type columns struct {
	Table   string   `json:"table"`
	First   int32    `json:"first"`
	Columns []string `json:"columns"`
}

// Commit ends a revision.
type Commit struct {
	Revision    int       `json:"revision"`
	Time        time.Time `json:"time"`
	Fingerprint string    `json:"fingerprint"`
	Tables      []RowList `json:"tables"`
	// Mends says that the writer knew of the damage before this revision, which needs none of what was lost.
	Mends bool `json:"mends,omitempty"`
	// Salvaged marks a revision that a reader made up from rows whose commit was lost.
	Salvaged bool `json:"-"`
	// End is the log's length after the revision, as a replay found it.
	End int64 `json:"-"`
}

// RowList is a table's rows in a revision: the first Keep of the revision before, then runs of {first, count}.
type RowList struct {
	Table string     `json:"table"`
	Keep  int        `json:"keep,omitempty"`
	Add   [][2]int32 `json:"add"`
}

// SessionRecord, in a store's log, says how a session differs from the snapshot before.
type SessionRecord struct {
	Log         string      `json:"log"`
	Key         sources.Key `json:"key"`
	Owner       int         `json:"owner"`
	Generation  int         `json:"generation"`
	Revision    int         `json:"revision"`
	Length      int64       `json:"length"`
	Fingerprint string      `json:"fingerprint"`
	// Gone means that the store no longer has the session.
	Gone bool `json:"gone,omitempty"`
}

// StandIn makes up for the lost header of the session's log, from that of its store.
func (r SessionRecord) StandIn(store Header) Header {
	store.Kind, store.Key, store.Owner, store.Generation = KindOf(r.Key.Form), r.Key, r.Owner, r.Generation
	return store
}

// Snapshot ends one read of a store.
type Snapshot struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	// Partial snapshots did not check every session, or could not read some.
	Partial bool `json:"partial,omitempty"`
	// Revision is that of the store log's own rows: the schema and the other tables. Zero is none.
	Revision int           `json:"revision"`
	Counters []raw.Counter `json:"counters,omitempty"`
	// Sessions are the records since the snapshot before.
	Sessions []SessionRecord `json:"-"`
}
