package goose

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hansard/internal/links"
	"hansard/sources"
)

// File systems stamp times coarsely, so a write within this long of the last may not show.
const (
	fineClockTick   = 50 * time.Millisecond
	coarseClockTick = 2 * time.Second
)

var errNotAFolder = errors.New("HANSARD_GOOSE_DIR takes sessions folders; name a database file in HANSARD_GOOSE_DB")

// store is a database and, if withFiles, the legacy files beside it. Either may be absent.
type store struct {
	database  string
	withFiles bool
	named     bool
}

func (s store) Path() string { return s.database }
func (s store) Named() bool  { return s.named }

func (s store) Stat() sources.Stat {
	token, stat := sha256.New(), sources.Stat{Settled: true}
	add := func(name string, state fileState) {
		fmt.Fprintln(token, name, state)
		stat.Settled = stat.Settled && state.settled()
	}
	if state, err := statFile(s.database); !errors.Is(err, fs.ErrNotExist) {
		stat.Exists = true
		add(databaseName, state)
	}
	// Reading can make an empty log, and as root it resets the log's owner and so its change time.
	if state, err := statFile(sideFile(s.database, "-wal")); err == nil && state.size > 0 {
		state.changed = 0
		add("wal", state)
	}
	files, err := s.legacyFiles()
	stat.Exists = stat.Exists || len(files) > 0 || err != nil || s.named && s.withFiles && isFolder(filepath.Dir(s.database))
	for _, file := range files {
		state, _ := statFile(file)
		add(file, state)
	}
	stat.Token = hex.EncodeToString(token.Sum(nil))
	return stat
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

type fileState struct {
	size, modified, changed int64
	inode                   uint64
}

func (f fileState) settled() bool {
	tick := fineClockTick
	if f.modified%int64(time.Second) == 0 {
		tick = coarseClockTick
	}
	return time.Since(time.Unix(0, max(f.modified, f.changed))) > tick
}

func (s store) legacyFiles() ([]string, error) {
	if !s.withFiles {
		return nil, nil
	}
	folder := filepath.Dir(s.database)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), legacySuffix) && !entry.IsDir() {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files, err
}

func (s store) Open(ctx context.Context) (sources.Snapshot, error) {
	snap := &snapshot{withFiles: s.withFiles}
	if info, err := os.Stat(filepath.Dir(s.database)); err == nil && !info.IsDir() {
		return nil, errNotAFolder
	}
	snap.database, snap.databaseErr = openDatabase(ctx, s.database)
	snap.files, snap.filesErr = s.legacyFiles()
	return snap, nil
}

// sideFile is where SQLite keeps the -wal or -shm file of a database that may be a link.
func sideFile(database, suffix string) string { return links.Resolve(database) + suffix }
