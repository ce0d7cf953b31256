package goose

import (
	"context"

	"hansard/internal/raw"
)

// twin is a second connection, which lets two cores read one state of a database. It is opened
// before the first begins its transaction and begins its own after, so the two see the same if
// nothing was committed in between.
type twin struct {
	*connection
	// version is the data_version on opening, which any commit changes. It is empty if that failed.
	version []raw.Row
}

// openTwin never waits, since the first connection can do all the reading.
func openTwin(ctx context.Context, path string) twin {
	t := twin{connection: &connection{ctx: ctx}}
	if t.open(path, 0) == nil {
		t.version, _ = t.rows(oneColumn, "PRAGMA data_version")
	}
	return t
}

// join begins the twin's transaction, and reports whether the database is as it was when the twin was opened.
func (t twin) join() bool {
	if len(t.version) == 0 {
		return false
	}
	if _, err := t.conn.ExecContext(t.ctx, beginRead); err != nil {
		return false
	}
	now, _ := t.rows(oneColumn, "PRAGMA data_version")
	return len(now) > 0 && now[0].Values[0] == t.version[0].Values[0]
}
