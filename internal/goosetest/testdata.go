package goosetest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Taken at start-up, since tests change directory.
var startDir, _ = os.Getwd()

// Checkout returns the project's top folder.
func Checkout(t T) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod at or above ", startDir, ": run this inside the project")
	return ""
}

// Testdata returns a path under testdata/. Copy a database before opening it: SQLite writes beside it.
func Testdata(t T, elem ...string) string {
	t.Helper()
	return filepath.Join(Checkout(t), "testdata", filepath.Join(elem...))
}

// SessionsDir returns the sessions folder of a GOOSE_PATH_ROOT.
func SessionsDir(root string) string {
	return filepath.Join(root, "data", "sessions")
}

// PutStore makes dir a copy of the sessions folder of testdata/stores/<name>.
func PutStore(t T, dir, name string) {
	t.Helper()
	Replace(t, dir, SessionsDir(Testdata(t, "stores", name)))
}

// PutCase makes dir a copy of testdata/cases/<name>, as in "01-wal-only" or "04-id-reused/step2".
func PutCase(t T, dir, name string) {
	t.Helper()
	if name == bigCase {
		empty(t, dir)
		WriteBigCase(t, dir, false)
		return
	}
	Replace(t, dir, Testdata(t, "cases", name))
}

// Replace makes dir hold what the folder from holds, and nothing else. The folder itself stays, so
// that whoever watches it sees the change.
func Replace(t T, dir, from string) {
	t.Helper()
	empty(t, dir)
	check(t, os.CopyFS(dir, os.DirFS(from)))
	check(t, os.RemoveAll(filepath.Join(dir, ".gitkeep")))
}

func empty(t T, dir string) {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o700))
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		check(t, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
}

// Hash returns a line with the SHA-256 and name of each database, WAL and JSONL file in dir. It leaves
// out what a read-only connection may create: the -shm file and an empty WAL.
func Hash(t T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	var lines strings.Builder
	for _, entry := range entries {
		kind := filepath.Ext(entry.Name())
		if !slices.Contains([]string{".db", ".db-wal", ".jsonl"}, kind) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
		if len(data) > 0 || kind != ".db-wal" {
			fmt.Fprintf(&lines, "%x  %s\n", sha256.Sum256(data), entry.Name())
		}
	}
	return lines.String()
}
