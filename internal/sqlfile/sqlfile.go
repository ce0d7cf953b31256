// Package sqlfile opens SQLite files by path and reads their rows as raw values.
package sqlfile

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // registers the driver

	"hansard/internal/raw"
)

// URI names a database file so that no character of its path is taken for an option.
func URI(path, options string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

// Quote makes a name safe to use as a SQL identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Argument converts a raw value for use in a statement, keeping its storage class.
func Argument(value raw.Value) driver.Value {
	switch value.Kind {
	case raw.Integer:
		return value.Number
	case raw.Real:
		number, _ := value.Float()
		return number
	case raw.Text:
		return value.Text
	case raw.Blob:
		return []byte(value.Text)
	}
	return nil
}

func rawValue(value driver.Value) raw.Value {
	switch value := value.(type) {
	case int64:
		return raw.IntegerValue(value)
	case float64:
		return raw.RealValue(value)
	case string:
		return raw.TextValue(value)
	case []byte:
		return raw.BlobValue(raw.String(value))
	}
	return raw.Value{}
}

// Statement reads through the driver itself, since database/sql's conversions would cost as much as the read.
type Statement struct {
	conn      *sql.Conn
	statement driver.Stmt
}

func Prepare(conn *sql.Conn, query string) (*Statement, error) {
	s := &Statement{conn: conn}
	return s, conn.Raw(func(connection any) (err error) {
		s.statement, err = connection.(driver.Conn).Prepare(query)
		return err
	})
}

func (s *Statement) Close() error { return s.statement.Close() }

// Each runs the statement and gives visit each row, which it may keep. visit may use the connection.
func (s *Statement) Each(layout *raw.Layout, visit func(raw.Row) error, args ...raw.Value) error {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: Argument(arg)}
	}
	rows, err := s.statement.(driver.StmtQueryContext).QueryContext(context.Background(), named)
	if err != nil {
		return err
	}
	defer rows.Close()
	scanned := make([]driver.Value, len(layout.Columns))
	for {
		if err := rows.Next(scanned); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		values := make([]raw.Value, len(scanned))
		for i, value := range scanned {
			values[i] = rawValue(value)
		}
		if err := visit(raw.Row{Layout: layout, Values: values}); err != nil {
			return err
		}
	}
}
