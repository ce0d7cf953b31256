package goose

import (
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"hansard/internal/raw"
	"hansard/internal/sqlfile"
	"hansard/sources"
)

// reader is a connection with a statement for each owned table.
type reader struct {
	*connection
	bySession []*sqlfile.Statement
}

func (d *database) read(session sources.Session) ([]raw.Row, error) {
	header := d.header(session)
	id, expected := header.Get("id"), int64(0)
	for _, table := range d.owned {
		if table.counts[id][0] > raw.MaxSessionRows {
			return nil, errTooManyRows
		}
		expected += table.counts[id][0]
	}
	rows, size := append(make([]raw.Row, 0, 1+expected), header), 0
	r := <-d.idle
	defer func() { d.idle <- r }()
	for i, table := range d.owned {
		err := r.bySession[i].Each(table.layout, func(row raw.Row) error {
			// SQLite's own limit is on each value.
			if rows = append(rows, row); row.Size() > raw.MaxRowBytes {
				return errRowTooLarge
			}
			before := size
			if size += row.Size(); before < measureAfter && size >= measureAfter {
				return r.checkSize(table.layout, id)
			}
			return d.ctx.Err()
		}, id)
		if errorCode(err) == sqlite3.SQLITE_TOOBIG {
			return nil, errRowTooLarge
		} else if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (r *reader) checkSize(layout *raw.Layout, id raw.Value) error {
	lengths := make([]string, len(layout.Columns))
	for i, column := range layout.Columns {
		lengths[i] = "total(octet_length(" + sqlfile.Quote(column) + "))"
	}
	rows, err := r.rows(oneColumn, "SELECT "+strings.Join(lengths, "+")+" FROM "+layout.Table+" WHERE session_id = ?", id)
	if err != nil {
		return err
	}
	if size, _ := rows[0].Values[0].Float(); size > raw.MaxSessionBytes {
		return errSessionTooLarge
	}
	return nil
}
