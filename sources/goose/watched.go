package goose

import (
	"os"
	"path/filepath"

	"hansard/internal/links"
)

// Watched leaves out the -shm file, which every read touches.
func (s store) Watched() (files, folders []string, suffix string) {
	target := links.Resolve(s.database)
	if s.withFiles {
		folders = []string{filepath.Dir(s.database)}
	}
	return []string{s.database, target, target + "-wal"}, folders, legacySuffix
}

// walIndexHeader is the start of the -shm file, where SQLite publishes each commit to readers.
const walIndexHeader = 48

func (s store) Visible() string {
	header := make([]byte, walIndexHeader)
	if index, err := os.Open(sideFile(s.database, "-shm")); err == nil {
		_, _ = index.ReadAt(header, 0)
		_ = index.Close()
	}
	return s.Stat().Token + string(header)
}
