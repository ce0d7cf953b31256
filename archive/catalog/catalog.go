// Package catalog is the SQLite summary of the logs. It is derived, and can be deleted.
package catalog

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"hansard/internal/sqlfile"
)

// Version covers the catalog's tables, the decoders and the index's analysis. Raise it when
// any of them changes, and catalog and index are rebuilt from the logs.
const Version = 4

//go:embed schema.sql
var schema string

// ErrUnusable means that the catalog is missing, damaged or of another version, and must be rebuilt.
var ErrUnusable = errors.New("the catalog must be rebuilt")

// Unusable reports whether an error from this package means that the catalog must be rebuilt.
func Unusable(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		// A plain error from our own fixed statements is a missing table or column.
		code := failure.Code() & 0xff
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || code == sqlite3.SQLITE_ERROR
	}
	return errors.Is(err, ErrUnusable)
}

// Path is the catalog's file in a home.
func Path(home string) string { return filepath.Join(home, "catalog.db") }

// View is one consistent read of the catalog, which no writer disturbs or is held up by.
// It serves one goroutine at a time.
type View struct {
	ctx        context.Context
	pool       *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func begin(home, options, statement string) (*View, error) {
	path, err := filepath.Abs(Path(home))
	if err != nil {
		return nil, err
	}
	v := &View{ctx: context.Background(), statements: map[string]*sql.Stmt{}}
	if v.pool, err = sql.Open("sqlite", sqlfile.URI(path, "mode=rw&_pragma=busy_timeout(10000)"+options)); err != nil {
		return nil, err
	}
	if v.conn, err = v.pool.Conn(v.ctx); err == nil {
		_, err = v.conn.ExecContext(v.ctx, statement)
	}
	if err != nil {
		v.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

func beginCurrent(home, options, statement string) (*View, error) {
	if _, err := os.Stat(Path(home)); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrUnusable
	}
	v, err := begin(home, options, statement)
	if err != nil {
		return nil, err
	}
	var version int
	if err = v.conn.QueryRowContext(v.ctx, "PRAGMA user_version").Scan(&version); err == nil && version != Version {
		err = ErrUnusable
	}
	if err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// Read begins a view.
func Read(home string) (*View, error) { return beginCurrent(home, "", "BEGIN") }

// Close ends a view, or abandons an update that was not committed.
func (v *View) Close() {
	for _, statement := range v.statements {
		_ = statement.Close()
	}
	if v.conn != nil {
		_ = v.conn.Close()
	}
	_ = v.pool.Close()
}

// Check has SQLite look for damage to the file.
func (v *View) Check() error {
	var verdict string
	if err := v.conn.QueryRowContext(v.ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrUnusable, verdict)
}

func (v *View) prepared(query string) (*sql.Stmt, error) {
	if statement, ok := v.statements[query]; ok {
		return statement, nil
	}
	statement, err := v.conn.PrepareContext(v.ctx, query)
	if err == nil {
		v.statements[query] = statement
	}
	return statement, err
}

// collect runs a query and scans each row into the fields that targets names.
func collect[T any](v *View, targets func(*T) []any, query string, args ...any) ([]T, error) {
	statement, err := v.prepared(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(v.ctx, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var item T
	all, fields := []T{}, targets(&item)
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

func itself[T any](value *T) []any { return []any{value} }
