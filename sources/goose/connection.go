package goose

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"hansard/internal/raw"
	"hansard/internal/sqlfile"
)

// connection is one read transaction on a database.
type connection struct {
	ctx  context.Context
	pool *sql.DB
	conn *sql.Conn
	// copy is a folder to remove on close, if the database had to be copied.
	copy string
}

// connect never writes: mode=ro is the one way in that neither checkpoints nor misses the WAL.
func connect(ctx context.Context, path string) (*connection, error) {
	c := &connection{ctx: ctx}
	err := c.begin(path)
	if code := errorCode(err); code == sqlite3.SQLITE_CANTOPEN || code == sqlite3.SQLITE_READONLY {
		// A WAL cannot be read in a read-only folder that has no -shm file. No writer can be there either.
		_ = c.close()
		c = &connection{ctx: ctx}
		if path, err = c.copyAside(path); err == nil {
			err = c.begin(path)
		}
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func errorCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func (c *connection) open(path string, busyTimeout time.Duration) (err error) {
	options := fmt.Sprintf("mode=ro&_pragma=busy_timeout(%d)", busyTimeout.Milliseconds())
	if c.pool, err = sql.Open("sqlite", sqlfile.URI(path, options)); err != nil {
		return err
	}
	if c.conn, err = c.pool.Conn(c.ctx); err != nil {
		return err
	}
	_, err = sqlite.Limit(c.conn, sqlite3.SQLITE_LIMIT_LENGTH, raw.MaxRowBytes)
	return err
}

const (
	beginRead   = "BEGIN; SELECT count(*) FROM sqlite_schema"
	busyTimeout = 5 * time.Second
)

func (c *connection) begin(path string) error {
	if err := c.open(path, busyTimeout); err != nil {
		return err
	}
	_, err := c.conn.ExecContext(c.ctx, beginRead)
	return err
}

func (c *connection) copyAside(path string) (copied string, err error) {
	if c.copy, err = os.MkdirTemp("", "hansard-store-"); err != nil {
		return "", err
	}
	copied = filepath.Join(c.copy, databaseName)
	if err := copyFile(path, copied); err != nil {
		return "", err
	}
	if err := copyFile(sideFile(path, "-wal"), copied+"-wal"); !errors.Is(err, fs.ErrNotExist) {
		return copied, err
	}
	return copied, nil
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func (c *connection) close() (err error) {
	if c.conn != nil {
		err = c.conn.Close()
	}
	if c.pool != nil {
		err = errors.Join(err, c.pool.Close())
	}
	if c.copy != "" {
		err = errors.Join(err, os.RemoveAll(c.copy))
	}
	return err
}

// selectAll reads every column. The plus keeps the driver from turning TIMESTAMP text into a time.
func selectAll(layout *raw.Layout) string {
	columns := make([]string, len(layout.Columns))
	for i, column := range layout.Columns {
		columns[i] = "+" + sqlfile.Quote(column)
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(columns, ","), sqlfile.Quote(layout.Table))
}

// rows runs a query once and returns all that could be read, even with an error.
func (c *connection) rows(layout *raw.Layout, query string, args ...raw.Value) (rows []raw.Row, err error) {
	err = c.each(layout, query, func(row raw.Row) { rows = append(rows, row) }, args...)
	return rows, err
}

func (c *connection) each(layout *raw.Layout, query string, visit func(raw.Row), args ...raw.Value) error {
	statement, err := sqlfile.Prepare(c.conn, query)
	if err != nil {
		return err
	}
	defer statement.Close()
	return statement.Each(layout, func(row raw.Row) error {
		visit(row)
		return c.ctx.Err()
	}, args...)
}

// layout returns nil if there is no such table.
func (c *connection) layout(table string) (*raw.Layout, error) {
	names, err := c.rows(oneColumn, "SELECT name FROM pragma_table_info(?)", raw.TextValue(table))
	if err != nil || len(names) == 0 {
		return nil, err
	}
	columns := make([]string, len(names))
	for i, name := range names {
		columns[i] = name.Values[0].Text
	}
	return raw.NewLayout(table, columns...), nil
}
