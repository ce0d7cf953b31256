package goose

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"hansard/internal/durable"
	"hansard/internal/raw"
	"hansard/internal/sqlfile"
	"hansard/sources"
)

// databaseWriter fills a new database in one transaction.
type databaseWriter struct {
	*connection
	backup sources.Backup
	// inserts are by table and columns.
	inserts map[string]*insert
}

// insert writes rows of one layout into a table, which may have other columns.
type insert struct {
	// statement is nil if there is no such table. kept says which of the layout's columns it takes.
	statement *sql.Stmt
	kept      []bool
}

func restoreDatabase(ctx context.Context, path string, backup sources.Backup, outcomes []sources.Outcome) error {
	if backup.Rest == nil {
		backup.Rest = standardSchema{}
	}
	w := &databaseWriter{connection: &connection{ctx: ctx}, backup: backup, inserts: map[string]*insert{}}
	err := w.start(path)
	if err == nil {
		err = w.fill(outcomes)
	}
	w.closeInserts()
	if err == nil {
		err = errors.Join(durable.Check(path), w.exec("COMMIT; PRAGMA journal_mode = WAL"))
	}
	return errors.Join(err, w.close())
}

func (w *databaseWriter) start(path string) (err error) {
	// SQLite would make the file readable by all.
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	const options = "_pragma=journal_mode(memory)&_pragma=synchronous(off)&_pragma=foreign_keys(off)&_pragma=ignore_check_constraints(on)&_pragma=cache_size(-16000)"
	if w.pool, err = sql.Open("sqlite", sqlfile.URI(path, options)); err != nil {
		return err
	}
	if w.conn, err = w.pool.Conn(w.ctx); err != nil {
		return err
	}
	if _, err := sqlite.Limit(w.conn, sqlite3.SQLITE_LIMIT_LENGTH, 2*raw.MaxRowBytes); err != nil {
		return err
	}
	return w.exec("BEGIN")
}

func (w *databaseWriter) exec(statement string, args ...any) error {
	_, err := w.conn.ExecContext(w.ctx, statement, args...)
	return err
}

func (w *databaseWriter) fill(outcomes []sources.Outcome) error {
	if err := w.createSchema(false); err != nil {
		return err
	}
	orphans, err := w.writeRest()
	if err != nil {
		return err
	}
	ids := assignIDs(w.backup.Sessions, sources.Database, orphans)
	owners := newLineage(w.backup.Sessions, ids)
	writeSessions := func(removed bool) (err error) {
		for i, saved := range w.backup.Sessions {
			if saved.Form == sources.Database && saved.Removed == removed && err == nil {
				outcomes[i], err = w.writeSession(newcomer{Saved: saved, id: ids[i], owners: owners})
			}
		}
		return err
	}
	if err := writeSessions(false); err != nil {
		return err
	}
	// The counters go in here so that the removed sessions' rows raise them.
	if err := w.writeCounters(); err != nil {
		return err
	}
	if err := writeSessions(true); err != nil {
		return err
	}
	return w.createSchema(true)
}

// writeRest returns the session ids of rows that belong to no session, which no session may adopt.
func (w *databaseWriter) writeRest() (orphans []string, err error) {
	for _, table := range w.backup.Rest.Tables() {
		if table == schemaLayout.Table {
			continue
		}
		err := w.backup.Rest.Each(table, func(row raw.Row) error {
			if table == messagesTable || table == ledgerTable {
				orphans = append(orphans, asText(row.Get("session_id")))
			}
			_, err := w.writeRow(row)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("table %q: %w", table, err)
		}
	}
	return orphans, nil
}

func (w *databaseWriter) writeCounters() error {
	if layout, err := w.layout(sequenceTable); layout == nil {
		return err
	}
	err := w.exec("DELETE FROM sqlite_sequence")
	for _, counter := range w.backup.Counters {
		err = errors.Join(err, w.exec("INSERT INTO sqlite_sequence VALUES (?, ?)", counter.Name, counter.Value))
	}
	return err
}

// newcomer is a session on its way into the new database.
type newcomer struct {
	sources.Saved
	id       string
	owners   lineage
	renumber bool
}

// adapt changes a row only where its session or its parent has a new id, or its row id is taken.
func (n newcomer) adapt(row raw.Row) {
	idColumn := "session_id"
	if row.Table == sessionsTable {
		idColumn = "id"
		if parent := row.Field("parent_session_id"); parent != nil && parent.Kind == raw.Text {
			parent.Text = n.owners.parent(parent.Text, n.Key)
		}
	} else if rowID := row.Field("id"); rowID != nil && n.renumber {
		*rowID = raw.Value{}
	}
	if id := row.Field(idColumn); id != nil && n.id != n.ID {
		*id = raw.TextValue(n.id)
	}
}

// writeSession writes all of a session or none. If one of its row ids is taken they are all
// given out anew, which keeps their order.
func (w *databaseWriter) writeSession(session newcomer) (outcome sources.Outcome, err error) {
	outcome.ID = session.id
	rows, err := session.Open()
	if err != nil {
		return sources.Outcome{Err: err}, w.ctx.Err()
	}
	for _, session.renumber = range []bool{false, true} {
		if err := w.exec("SAVEPOINT session"); err != nil {
			return outcome, err
		}
		if outcome.Dropped, outcome.Err = w.writeRows(session, rows); outcome.Err == nil {
			return outcome, w.exec("RELEASE session")
		}
		if code := errorCode(outcome.Err); code != sqlite3.SQLITE_CONSTRAINT && code != sqlite3.SQLITE_MISMATCH {
			return outcome, outcome.Err
		}
		if err := w.exec("ROLLBACK TO session; RELEASE session"); err != nil {
			return outcome, err
		}
	}
	return outcome, nil
}

func (w *databaseWriter) writeRows(session newcomer, rows sources.Rows) (dropped []string, err error) {
	for _, table := range []string{sessionsTable, messagesTable, ledgerTable} {
		err := rows.Each(table, func(row raw.Row) error {
			session.adapt(row)
			lacking, err := w.writeRow(row)
			dropped = slices.Compact(slices.Sorted(slices.Values(append(dropped, lacking...))))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return dropped, nil
}

// writeRow names the table or columns that the database lacks and in which the row has a value.
// They are not added, because Goose's own migration would then fail.
func (w *databaseWriter) writeRow(row raw.Row) (dropped []string, err error) {
	insert, err := w.insertFor(row.Layout)
	if err != nil || insert.statement == nil {
		return []string{row.Table}, err
	}
	args := make([]any, 0, len(row.Values))
	for i, value := range row.Values {
		if insert.kept[i] {
			args = append(args, sqlfile.Argument(value))
		} else if value.Kind != raw.Null {
			dropped = append(dropped, row.Table+"."+row.Columns[i])
		}
	}
	// A context that can end costs the driver a goroutine for each row.
	if _, err = insert.statement.ExecContext(context.Background(), args...); err != nil {
		return nil, err
	}
	return dropped, w.ctx.Err()
}

func (w *databaseWriter) insertFor(layout *raw.Layout) (*insert, error) {
	key := layout.Table + "\x00" + strings.Join(layout.Columns, "\x00")
	if known := w.inserts[key]; known != nil {
		return known, nil
	}
	target, err := w.layout(layout.Table)
	if err != nil {
		return nil, err
	}
	made := &insert{kept: make([]bool, len(layout.Columns))}
	var columns []string
	for i, column := range layout.Columns {
		if made.kept[i] = target != nil && slices.Contains(target.Columns, column); made.kept[i] {
			columns = append(columns, sqlfile.Quote(column))
		}
	}
	if len(columns) > 0 {
		made.statement, err = w.conn.PrepareContext(w.ctx, fmt.Sprintf("INSERT OR ABORT INTO %s (%s) VALUES (?%s)",
			sqlfile.Quote(layout.Table), strings.Join(columns, ","), strings.Repeat(",?", len(columns)-1)))
	}
	w.inserts[key] = made
	return made, err
}

func (w *databaseWriter) closeInserts() {
	for _, insert := range w.inserts {
		if insert.statement != nil {
			_ = insert.statement.Close() // closing the connection reports anything that matters
		}
	}
}
