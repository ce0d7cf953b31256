package goose

import "path/filepath"

// Watched leaves out the -shm file, which every read touches.
func (s store) Watched() (files, folders []string, suffix string) {
	target := linkTarget(s.database)
	if s.withFiles {
		folders = []string{filepath.Dir(s.database)}
	}
	return []string{s.database, target, target + "-wal"}, folders, legacySuffix
}
