package watcher

import (
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// subject is a set of paths whose changes go to one signal.
type subject struct {
	paths   Paths
	changed signal
	files   map[string]bool
	folders map[string]bool
	// ancestors are the folders and all above them, whose coming or going moves the watches.
	ancestors map[string]bool
	// watches are the nearest folders that exist, as of the last look.
	watches  []string
	state    uint64
	nextPoll time.Time
}

func newSubject(paths Paths, changed signal) *subject {
	s := &subject{paths: paths, changed: changed, files: map[string]bool{}, folders: map[string]bool{}, ancestors: map[string]bool{}}
	for _, file := range paths.Files {
		s.files[file] = true
		s.addAncestors(filepath.Dir(file))
	}
	for _, folder := range paths.Folders {
		s.folders[folder] = true
		s.addAncestors(folder)
	}
	return s
}

func (s *subject) addAncestors(dir string) {
	for ; !s.ancestors[dir]; dir = filepath.Dir(dir) {
		s.ancestors[dir] = true
	}
}

func (s *subject) follows(path string) bool {
	return s.files[path] || s.folders[filepath.Dir(path)] && s.followsEntry(filepath.Base(path))
}

// Hidden entries are editors' swap files and our own temporary ones.
func (s *subject) followsEntry(name string) bool {
	return strings.HasSuffix(name, s.paths.Suffix) && !strings.HasPrefix(name, ".")
}

// look reports whether anything differs from the last look. The more there is
// to look at, the later the next poll, which bounds the cost of being idle.
func (s *subject) look(now time.Time) bool {
	digest := fnv.New64a()
	paths := slices.Clone(s.paths.Files)
	for _, folder := range s.paths.Folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if s.followsEntry(entry.Name()) {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	for _, path := range paths {
		describe(digest, path)
	}
	s.nextPoll = now.Add(min(time.Duration(len(paths)+len(s.paths.Folders))*pollPerPath, maxPoll))
	before := s.state
	s.state = digest.Sum64()
	return s.state != before
}

func describe(w io.Writer, path string) {
	switch info, err := os.Stat(path); {
	case err != nil || madeByReading(path, info):
	case info.IsDir():
		_, _ = io.WriteString(w, path)
	default:
		_, _ = fmt.Fprint(w, path, info.Size(), info.ModTime().UnixNano(), info.Mode())
	}
}

// madeByReading is true of the empty write-ahead log that SQLite leaves after a mere read.
func madeByReading(path string, info fs.FileInfo) bool {
	return info.Size() == 0 && strings.HasSuffix(path, "-wal")
}

// findWatches chooses the folders to ask for events on. Those past the limit are left to the poll.
func (s *subject) findWatches() {
	s.watches = nil
	if s.paths.inBusyFolder {
		s.watches = s.paths.Files
		return
	}
	tried := map[string]bool{}
	for i := 0; i < max(len(s.paths.Files), len(s.paths.Folders)) && len(s.watches) < maxWatches(); i++ {
		if i < len(s.paths.Files) {
			s.watchNearest(filepath.Dir(s.paths.Files[i]), tried)
		}
		if i < len(s.paths.Folders) {
			s.watchNearest(s.paths.Folders[i], tried)
		}
	}
}

func (s *subject) watchNearest(dir string, tried map[string]bool) {
	for ; !tried[dir]; dir = filepath.Dir(dir) {
		tried[dir] = true
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			s.watches = append(s.watches, dir)
			return
		}
	}
}
