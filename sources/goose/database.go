package goose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"hansard/internal/raw"
	"hansard/internal/sqlfile"
	"hansard/sources"
)

const (
	sessionsTable = "sessions"
	messagesTable = "messages"
	ledgerTable   = "usage_ledger"

	// measureAfter is how much of a session is read before its whole size is asked for.
	// Asking costs a second scan, which only the rare large session should pay.
	measureAfter = 32 << 20
)

var (
	errTooManySessions = fmt.Errorf("more than the limit of %d sessions in one store", raw.MaxSessions)
	errTooManyRows     = fmt.Errorf("more than the limit of %d rows in one session", raw.MaxSessionRows)
	errSessionTooLarge = fmt.Errorf("more than the limit of %d GiB in one session", raw.MaxSessionBytes>>30)
	errRowTooLarge     = fmt.Errorf("more than the limit of %d MiB in one row", raw.MaxRowBytes>>20)
)

// database reads Goose's tables by column name, whatever its schema version.
type database struct {
	*connection
	schema []raw.Row
	// headers are the rows of sessions, with credentials blanked.
	headers      []raw.Packed
	headerLayout *raw.Layout
	owned        []*ownedTable
	// readers all see the same state, and idle has those that no read is using.
	readers []*reader
	idle    chan *reader
}

// ownedTable is a table whose rows each belong to a session.
type ownedTable struct {
	layout *raw.Layout
	// counts has each session id's number of rows and highest row id.
	counts map[raw.Value][2]int64
	// owners is how many of those ids are a session's.
	owners int
}

// openDatabase returns nil for a database that is missing or has no tables yet.
func openDatabase(ctx context.Context, path string) (*database, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a database file")
	}
	second := openTwin(ctx, path)
	first, err := connect(ctx, path)
	if err != nil {
		return nil, errors.Join(err, second.close())
	}
	d := &database{connection: first, readers: []*reader{{connection: first}}, idle: make(chan *reader, 2)}
	// The file could have been replaced between the two openings.
	if now, _ := os.Stat(path); first.copy == "" && os.SameFile(info, now) && second.join() {
		d.readers = append(d.readers, &reader{connection: second.connection})
	} else {
		_ = second.close() // nothing was read through it
	}
	for _, r := range d.readers {
		d.idle <- r
	}
	if d.schema, err = d.rows(schemaLayout, selectAll(schemaLayout)+" ORDER BY rowid"); err != nil || len(d.schema) == 0 {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

var (
	schemaLayout = raw.NewLayout("sqlite_schema", "type", "name", "tbl_name", "sql")
	oneColumn    = raw.NewLayout("", "value")
	threeColumns = raw.NewLayout("", "key", "first", "second")
)

func (d *database) sessions() ([]sources.Session, error) {
	layout, err := d.layout(sessionsTable)
	if err != nil {
		return nil, err
	}
	if layout == nil || !slices.Contains(layout.Columns, "id") {
		return nil, errors.New("not a Goose store: it has no sessions table")
	}
	// A count that fails says nothing, and the read that follows meets the same damage.
	if count, _ := d.rows(oneColumn, "SELECT count(*) FROM sessions"); len(count) > 0 && count[0].Values[0].Number > raw.MaxSessions {
		return nil, errTooManySessions
	}
	var damage error
	for _, name := range []string{messagesTable, ledgerTable} {
		table, err := d.openOwned(name)
		if err != nil {
			return nil, err
		}
		if table != nil {
			d.owned = append(d.owned, table)
			damage = errors.Join(damage, d.count(table))
		}
	}
	sessions, err := d.list(layout)
	return sessions, errors.Join(damage, err)
}

// list returns the sessions that could be read, even with an error.
func (d *database) list(layout *raw.Layout) (sessions []sources.Session, err error) {
	var hasher raw.Hasher
	d.headerLayout = layout
	err = d.each(layout, fmt.Sprintf("%s ORDER BY rowid LIMIT %d", selectAll(layout), raw.MaxSessions+1), func(header raw.Row) {
		blankSettings(header)
		key := sources.Key{Form: sources.Database, ID: asText(header.Get("id")), Created: asText(header.Get("created_at"))}
		sessions = append(sessions, sources.Session{Key: key, Handle: len(d.headers), Probe: d.probe(header, &hasher)})
		d.headers = append(d.headers, raw.Pack(header))
		for _, table := range d.owned {
			if _, hasRows := table.counts[header.Get("id")]; hasRows {
				table.owners++
			}
		}
	})
	return sessions, err
}

func (d *database) header(session sources.Session) raw.Row {
	return d.headers[session.Handle].Row(d.headerLayout)
}

func (d *database) probe(header raw.Row, hasher *raw.Hasher) string {
	digest := hasher.Digest(header)
	probe := fmt.Appendf(nil, "%x", digest[:8])
	for _, table := range d.owned {
		for _, number := range table.counts[header.Get("id")] {
			probe = strconv.AppendInt(append(probe, ' '), number, 36)
		}
	}
	return string(probe)
}

func (d *database) openOwned(name string) (*ownedTable, error) {
	layout, err := d.layout(name)
	if err != nil || layout == nil {
		return nil, err
	}
	if !slices.Contains(layout.Columns, "session_id") {
		return nil, fmt.Errorf("not a Goose store: %s has no session_id column", name)
	}
	for _, r := range d.readers {
		statement, err := sqlfile.Prepare(r.conn, selectAll(layout)+" WHERE session_id = ? ORDER BY rowid")
		if err != nil {
			return nil, err
		}
		r.bySession = append(r.bySession, statement)
	}
	return &ownedTable{layout: layout, counts: map[raw.Value][2]int64{}}, nil
}

func (d *database) count(table *ownedTable) error {
	return d.each(threeColumns, "SELECT session_id, count(*), max(rowid) FROM "+table.layout.Table+" GROUP BY 1", func(row raw.Row) {
		table.counts[row.Values[0]] = [2]int64{row.Values[1].Number, row.Values[2].Number}
	})
}

func (d *database) close() (err error) {
	for _, r := range d.readers {
		for _, statement := range r.bySession {
			_ = statement.Close() // closing the connection reports anything that matters
		}
		err = errors.Join(err, r.close())
	}
	return err
}

func asText(value raw.Value) string {
	if number, isNumber := value.Float(); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return value.Text
}
