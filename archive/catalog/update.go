package catalog

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"hansard/internal/durable"
	"hansard/internal/sqlfile"
)

// Update is the one transaction that changes the catalog. The caller holds the archive's lock.
// The first error sticks, and Commit returns it.
type Update struct {
	*View
	home string
	err  error
}

// The logs are flushed first and are the record, so losing the catalog's last commit to a power cut costs nothing.
const writeOptions = "&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-8000)"

// Write begins an update.
func Write(home string) (*Update, error) {
	view, err := beginCurrent(home, writeOptions, "BEGIN IMMEDIATE")
	return &Update{View: view, home: home}, err
}

// Replace begins an update from an empty catalog. Readers see the old one until the commit, unless it is damaged.
func Replace(home string) (*Update, error) {
	if update, err := emptied(home); !Unusable(err) {
		return update, err
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(Path(home) + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return emptied(home)
}

func emptied(home string) (*Update, error) {
	// SQLite would make the file readable by all, and gives its side files the same mode.
	if file, err := os.OpenFile(Path(home), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	view, err := begin(home, writeOptions, "BEGIN IMMEDIATE")
	if err != nil {
		return nil, err
	}
	u := &Update{View: view, home: home, err: view.Check()}
	tables, err := collect(view, itself[string], "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
	u.fail(err)
	for _, table := range tables {
		u.exec("DROP TABLE " + sqlfile.Quote(table))
	}
	u.exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, Version))
	if u.err != nil {
		view.Close()
	}
	return u, u.err
}

func (u *Update) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

// Err returns the first error so far.
func (u *Update) Err() error { return u.err }

func (u *Update) exec(query string, args ...any) {
	if u.err != nil {
		return
	}
	statement, err := u.prepared(query)
	if err == nil {
		_, err = statement.ExecContext(u.ctx, args...)
	}
	u.fail(err)
}

// Commit links the logs that changed and makes the update visible.
func (u *Update) Commit() error {
	u.link()
	u.fail(durable.Check(Path(u.home)))
	u.exec("COMMIT")
	if u.err != nil {
		return fmt.Errorf("%s: %w", Path(u.home), u.err)
	}
	return nil
}
