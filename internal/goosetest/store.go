package goosetest

import (
	"database/sql"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite"
)

//go:embed schema.sql
var schema string

// Store is a sessions.db of schema 16, held open as Goose holds it: what is committed stays in the
// WAL until a checkpoint. Each operation is one transaction. It is for one goroutine at a time.
type Store struct {
	Dir  string    // the sessions folder
	Path string    // the database
	Now  time.Time // the clock: set it freely; each new session and message moves it on a second

	t       T
	db      *sql.DB
	inBatch bool
}

// Create makes an empty store in the sessions folder dir, with its clock at 2026-03-02 09:00 UTC.
// A test's store is closed when the test ends.
func Create(t T, dir string) *Store {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o700))
	s := connect(t, dir)
	s.Now = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	s.Exec("PRAGMA journal_mode = WAL")
	s.Batch(func() { s.Exec(schema) })
	return s
}

// Open continues the store in dir, with its clock just after the latest change to a session.
func Open(t T, dir string) *Store {
	t.Helper()
	s := connect(t, dir)
	s.Now = time.Unix(s.Int("SELECT coalesce(max(unixepoch(updated_at)), 0) + 1 FROM sessions"), 0).UTC()
	return s
}

func connect(t T, dir string) *Store {
	t.Helper()
	path := filepath.Join(dir, "sessions.db")
	db, err := sql.Open("sqlite", path)
	check(t, err)
	db.SetMaxOpenConns(1) // pragmas and transactions belong to one connection
	s := &Store{Dir: dir, Path: path, t: t, db: db}
	if test, ok := t.(interface{ Cleanup(func()) }); ok {
		test.Cleanup(s.Close)
	}
	s.Exec("PRAGMA busy_timeout = 5000; PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON")
	return s
}

// Close folds the WAL into the database and removes it. Closing twice is harmless.
func (s *Store) Close() {
	s.t.Helper()
	check(s.t, s.db.Close())
}

// Checkpoint folds the WAL into the database and empties it, waiting for readers until the busy timeout.
func (s *Store) Checkpoint() {
	s.t.Helper()
	s.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
}

// Batch makes all that work does one transaction.
func (s *Store) Batch(work func()) {
	s.t.Helper()
	if s.inBatch {
		work()
		return
	}
	s.Exec("BEGIN IMMEDIATE")
	s.inBatch = true
	work()
	s.inBatch = false
	s.Exec("COMMIT")
}

// Exec runs SQL, for what no operation does, and returns the number of rows changed.
func (s *Store) Exec(statement string, args ...any) int64 {
	s.t.Helper()
	result, err := s.db.Exec(statement, args...)
	s.check(statement, err)
	changed, err := result.RowsAffected()
	s.check(statement, err)
	return changed
}

// Int returns the one integer that a query selects.
func (s *Store) Int(query string, args ...any) int64 {
	s.t.Helper()
	var value int64
	s.check(query, s.db.QueryRow(query, args...).Scan(&value))
	return value
}

// Strings returns the one column that a query selects.
func (s *Store) Strings(query string, args ...any) []string {
	s.t.Helper()
	rows, err := s.db.Query(query, args...)
	s.check(query, err)
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		s.check(query, rows.Scan(&value))
		values = append(values, value)
	}
	s.check(query, rows.Err())
	return values
}

// IDs lists the sessions in the order in which they were made.
func (s *Store) IDs() []string {
	s.t.Helper()
	return s.Strings("SELECT id FROM sessions ORDER BY rowid")
}

// Contents returns the content_json of a session's messages in Goose's order.
func (s *Store) Contents(id string) []string {
	s.t.Helper()
	return s.Strings("SELECT content_json FROM messages WHERE session_id = ? ORDER BY created_timestamp, id", id)
}

func (s *Store) check(statement string, err error) {
	if err != nil {
		s.t.Helper()
		s.t.Fatal(fmt.Errorf("%s: %.80s: %w", s.Path, statement, err))
	}
}

func (s *Store) tick() {
	s.Now = s.Now.Add(time.Second)
}

func (s *Store) stamp() string {
	return s.Now.UTC().Format(time.DateTime)
}
