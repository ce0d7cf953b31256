package sources

import "hansard/internal/raw"

// Tied is a Source whose stores repeat a session in rows that are not the session's own, which forget must find.
type Tied interface {
	// Ties returns the id of the session that a row tells of, and of a thread that joins such rows.
	// Either may be empty. A thread's id is unique across stores.
	Ties(row raw.Row) (session, thread string)
}
