package goose

import (
	"errors"
	"fmt"
	"strings"

	"modernc.org/sqlite"

	"hansard/internal/raw"
)

// internalTables are SQLite's own, which no stored statement may make.
var internalTables = map[string]string{
	sequenceTable:  "CREATE TABLE IF NOT EXISTS sqlite_sequence(name,seq)",
	"sqlite_stat1": "CREATE TABLE IF NOT EXISTS sqlite_stat1(tbl,idx,stat)",
	"sqlite_stat4": "CREATE TABLE IF NOT EXISTS sqlite_stat4(tbl,idx,neq,nlt,ndlt,sample)",
}

// schemaObject is a row of sqlite_schema.
type schemaObject struct{ kind, name, sql string }

func (o schemaObject) isVirtual() bool { return strings.HasPrefix(o.sql, "CREATE VIRTUAL TABLE ") }

// comesLast is true of what must not see the rows go in.
func (o schemaObject) comesLast() bool { return o.kind == "trigger" || o.isVirtual() }

// createSchema makes the objects that come before the rows, or those that come last.
func (w *databaseWriter) createSchema(last bool) error {
	return w.backup.Rest.Each(schemaLayout.Table, func(row raw.Row) error {
		object := schemaObject{row.Get("type").Text, row.Get("name").Text, row.Get("sql").Text}
		if object.sql == "" || object.comesLast() != last {
			return nil
		}
		if err := w.create(object); err != nil {
			return fmt.Errorf("the archived definition of %s %q: %w", object.kind, object.name, err)
		}
		return nil
	})
}

func (w *databaseWriter) create(object schemaObject) error {
	if statement, isInternal := internalTables[object.name]; isInternal {
		return w.editSchema(statement)
	}
	if object.isVirtual() {
		// Its module would make and fill the tables beside it, which come back as ordinary ones.
		return w.editSchema("INSERT INTO sqlite_schema VALUES ('table', ?1, ?1, 0, ?2)", object.name, object.sql)
	}
	if err := w.authorize(onlyCreate(object.kind == "trigger")); err != nil {
		return err
	}
	return errors.Join(w.exec(object.sql), w.authorize(nil))
}

func (w *databaseWriter) editSchema(statement string, args ...any) error {
	if err := w.exec("PRAGMA writable_schema = ON"); err != nil {
		return err
	}
	// RESET reads the schema again, so the query fails if the edit made no sense.
	return errors.Join(w.exec(statement, args...), w.exec("PRAGMA writable_schema = RESET; SELECT count(*) FROM sqlite_schema"))
}

func (w *databaseWriter) authorize(policy sqlite.AuthorizerFn) error {
	return w.conn.Raw(func(connection any) error {
		return connection.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(policy)
	})
}

// onlyCreate lets a statement define an object in the new file, and do nothing else. The writes to
// sqlite_master are those of CREATE itself: SQLite refuses any other while writable_schema is off.
func onlyCreate(triggers bool) sqlite.AuthorizerFn {
	return func(action sqlite.AuthorizerActionCode, table, _, database, _ string) sqlite.AuthorizerReturnCode {
		allowed := false
		switch action {
		case sqlite.AuthCreateTable, sqlite.AuthCreateIndex, sqlite.AuthCreateView, sqlite.AuthReindex, sqlite.AuthRead:
			allowed = database == "main"
		case sqlite.AuthCreateTrigger:
			allowed = database == "main" && triggers
		case sqlite.AuthInsert, sqlite.AuthUpdate:
			allowed = database == "main" && table == "sqlite_master"
		case sqlite.AuthFunction:
			allowed = true
		}
		if allowed {
			return sqlite.AuthorizerOK
		}
		return sqlite.AuthorizerDeny
	}
}
