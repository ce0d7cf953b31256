package goose

import (
	"fmt"
	"slices"
	"strings"

	"hansard/internal/raw"
	"hansard/internal/sqlfile"
	"hansard/sources"
)

const sequenceTable = "sqlite_sequence"

// rest reads the schema, every other table, and rows that belong to no session.
func (d *database) rest(omit []sources.Session) ([]raw.Row, []raw.Counter, error) {
	rows := slices.Clone(d.schema)
	var counters []raw.Counter
	for _, object := range d.schema {
		table := object.Get("name").Text
		if object.Get("type").Text != "table" || table == sessionsTable {
			continue
		}
		read, err := d.unowned(table, object.Get("sql").Text)
		if err != nil {
			return nil, nil, fmt.Errorf("table %s: %w", table, err)
		}
		if table != sequenceTable {
			rows = append(rows, read...)
			continue
		}
		for _, row := range read {
			counters = append(counters, raw.Counter{Name: row.Get("name").Text, Value: row.Get("seq").Number})
		}
	}
	var ids, threads []string
	for _, session := range omit {
		if session.Form == sources.Database {
			ids, threads = append(ids, session.ID), append(threads, d.header(session).Get("thread_id").Text)
		}
	}
	return withoutSessions(rows, ids, threads), counters, nil
}

func (d *database) unowned(table, definition string) ([]raw.Row, error) {
	for _, owned := range d.owned {
		if owned.layout.Table == table {
			return d.orphans(owned)
		}
	}
	// A virtual table's content lies in ordinary tables beside it.
	if strings.HasPrefix(strings.ToUpper(definition), "CREATE VIRTUAL") {
		return nil, nil
	}
	layout, err := d.layout(table)
	if err != nil || layout == nil {
		return nil, err
	}
	return d.rows(layout, selectAll(layout)+" NOT INDEXED")
}

func (d *database) orphans(table *ownedTable) ([]raw.Row, error) {
	if table.owners == len(table.counts) {
		return nil, nil
	}
	return d.rows(table.layout, selectAll(table.layout)+" WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE sessions.id = "+
		sqlfile.Quote(table.layout.Table)+".session_id) ORDER BY rowid")
}

// withoutSessions drops rows of other tables that repeat the given sessions or their threads.
func withoutSessions(rows []raw.Row, ids, threads []string) []raw.Row {
	if len(ids) == 0 {
		return rows
	}
	omitted, omittedThreads := map[string]bool{}, map[string]bool{}
	for _, id := range ids {
		omitted[id] = true
	}
	for _, row := range rows {
		if session, thread := (Source{}).Ties(row); omitted[session] {
			threads = append(threads, thread)
		}
	}
	for _, thread := range threads {
		omittedThreads[thread] = thread != ""
	}
	return slices.DeleteFunc(rows, func(row raw.Row) bool {
		session, thread := Source{}.Ties(row)
		return omitted[session] || omittedThreads[thread]
	})
}
