package goose

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hansard/internal/durable"
	"hansard/internal/raw"
	"hansard/sources"
)

// Occupies includes the database's side files, since SQLite would apply a stray one to the new database.
func (Source) Occupies(backup sources.Backup) (names []string) {
	if hasDatabase(backup) {
		names = []string{databaseName, databaseName + "-wal", databaseName + "-shm", databaseName + "-journal"}
	}
	for i, id := range assignIDs(backup.Sessions, sources.File, nil) {
		if backup.Sessions[i].Form == sources.File {
			names = append(names, id+legacySuffix)
		}
	}
	return names
}

func hasDatabase(backup sources.Backup) bool {
	return backup.Rest != nil || slices.ContainsFunc(backup.Sessions, func(s sources.Saved) bool { return s.Form == sources.Database })
}

// Restore writes sessions.db, if the store had one, and the legacy files.
func (Source) Restore(ctx context.Context, folder string, backup sources.Backup) ([]sources.Outcome, error) {
	outcomes := make([]sources.Outcome, len(backup.Sessions))
	if hasDatabase(backup) {
		if err := restoreDatabase(ctx, filepath.Join(folder, databaseName), backup, outcomes); err != nil {
			return nil, err
		}
	}
	for i, id := range assignIDs(backup.Sessions, sources.File, nil) {
		switch session := backup.Sessions[i]; session.Form {
		case sources.Database:
		case sources.File:
			rows, err := session.Open()
			if outcomes[i] = (sources.Outcome{ID: id, Err: err}); err != nil {
				continue
			}
			if err := restoreLegacy(filepath.Join(folder, id+legacySuffix), rows); err != nil {
				return nil, err
			}
		default:
			outcomes[i].Err = errors.New("not a form of session that Goose has")
		}
	}
	return outcomes, ctx.Err()
}

func restoreLegacy(path string, rows sources.Rows) error {
	if err := durable.Check(path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(writeLegacy(buffered, rows), buffered.Flush(), file.Close())
}

// writeLegacy undoes legacyRows.
func writeLegacy(to io.Writer, rows sources.Rows) error {
	var encoder transform.Transformer = transform.Nop
	err := rows.Each(fileTable, func(row raw.Row) error {
		mark := row.Get("mark").Text
		switch mark {
		case "\xff\xfe":
			encoder = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder()
		case "\xfe\xff":
			encoder = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder()
		}
		_, err := io.WriteString(to, mark)
		return err
	})
	if err != nil {
		return err
	}
	encoded := transform.NewWriter(to, encoder)
	err = rows.Each(linesTable, func(row raw.Row) error {
		_, textErr := encoded.Write(raw.Bytes(row.Get("text").Text))
		_, endErr := encoded.Write(raw.Bytes(row.Get("end").Text))
		return errors.Join(textErr, endErr)
	})
	return errors.Join(err, encoded.Close())
}
