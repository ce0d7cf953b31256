package watcher

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// The poll finds what sends no event: a network file system, or a folder past maxWatches.
	pollEvery   = 5 * time.Second
	pollPerPath = 50 * time.Millisecond
	maxPoll     = 10 * time.Minute

	queueLength = 4096
)

// maxWatches is per subject. Outside Linux and Windows a watch holds every file of its folder open.
func maxWatches() int {
	if runtime.GOOS == "linux" || runtime.GOOS == "windows" {
		return 1000
	}
	return 100
}

// monitor turns file events and polls into signals.
type monitor struct {
	// events is nil if the system has none to give.
	events *fsnotify.Watcher
	// degraded is told why something is left to the poll alone.
	degraded func(error)

	mu       sync.Mutex
	subjects map[signal]*subject
	watched  map[string]*watch // By real path: the system has one watch for all the names of a folder.
}

type watch struct {
	names  []string
	folder fs.FileInfo
}

func newMonitor(events *fsnotify.Watcher, degraded func(error)) *monitor {
	return &monitor{events: events, degraded: degraded, subjects: map[signal]*subject{}, watched: map[string]*watch{}}
}

// follow sends changed whenever one of paths changes from now on, in place of what it
// followed before. It reports whether that is any different.
func (m *monitor) follow(paths Paths, changed signal) bool {
	m.mu.Lock()
	old := m.subjects[changed]
	m.mu.Unlock()
	if old != nil && slices.Equal(old.paths.Files, paths.Files) && slices.Equal(old.paths.Folders, paths.Folders) {
		return false
	}
	s := newSubject(paths, changed)
	s.findWatches()
	s.look(time.Now())
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subjects[changed] = s
	m.moveWatches()
	return true
}

func (m *monitor) drop(changed signal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.subjects, changed)
	m.moveWatches()
}

func (m *monitor) run(ctx context.Context, poll time.Duration) {
	events, lost := make(chan fsnotify.Event, queueLength), newSignal()
	if m.events != nil {
		go m.drain(events, lost)
	}
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			m.handle(event)
		case <-lost:
			m.assumeChanged()
		case now := <-ticker.C:
			m.tick(now, now.Round(0).Sub(last.Round(0))-poll) // Round(0) leaves the wall clock, which runs on in sleep.
			last = now
		}
	}
}

// drain never waits, because on Windows a watch cannot be added while an event waits to be taken.
// It ends when the events are closed.
func (m *monitor) drain(queue chan<- fsnotify.Event, lost signal) {
	for {
		select {
		case event, open := <-m.events.Events:
			if !open {
				return
			}
			select {
			case queue <- event:
			default:
				lost.send()
			}
		case err := <-m.events.Errors: // The system's queue overflowed, or events were lost in another way.
			if err == nil {
				return
			}
			lost.send()
		}
	}
}

func (m *monitor) tick(now time.Time, late time.Duration) {
	if late > time.Minute { // The machine slept, and its mounts may be new ones.
		m.assumeChanged()
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.subjects {
		if !now.Before(s.nextPoll) && s.look(now) {
			m.rewatch(s)
			s.changed.send()
		}
	}
}

func (m *monitor) assumeChanged() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.subjects {
		m.rewatch(s)
		s.look(time.Now())
		s.changed.send()
	}
}

func (m *monitor) handle(event fsnotify.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, path := range m.names(filepath.Clean(event.Name)) {
		for _, s := range m.subjects {
			m.deliver(s, path, event.Op)
		}
	}
}

// names are the paths by which subjects may know the file of an event.
func (m *monitor) names(real string) []string {
	var names []string
	if w := m.watched[real]; w != nil {
		names = slices.Clone(w.names)
	}
	if w := m.watched[filepath.Dir(real)]; w != nil {
		for _, dir := range w.names {
			names = append(names, filepath.Join(dir, filepath.Base(real)))
		}
	}
	return names
}

func (m *monitor) deliver(s *subject, path string, op fsnotify.Op) {
	switch {
	case s.ancestors[path] && op.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename):
		m.rewatch(s)
		s.changed.send()
	// A reader's SQLite sets owners, and the poll sees a real change of mode. But a watched file's replacement can look like one.
	case s.follows(path) && (op != fsnotify.Chmod || s.paths.inBusyFolder):
		if info, err := os.Stat(path); err != nil || !madeByReading(path, info) {
			s.changed.send()
		}
	}
}

// caughtUp is called just before the work that a signal asks for, so that the poll
// does not report the same change again.
func (m *monitor) caughtUp(changed signal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.subjects[changed]; s != nil {
		if s.paths.inBusyFolder {
			m.moveWatches() // A file that was replaced has taken its watch with it.
		}
		s.look(time.Now())
	}
}

// rewatch repeats until nothing moves, because a folder made before its parent was watched sends no event.
func (m *monitor) rewatch(s *subject) {
	s.findWatches()
	for range 10 {
		m.moveWatches()
		before := s.watches
		if s.findWatches(); slices.Equal(before, s.watches) {
			return
		}
	}
}

func (m *monitor) moveWatches() {
	if m.events == nil {
		return
	}
	wanted := m.wantedWatches()
	for real, old := range m.watched {
		if w := wanted[real]; w == nil || !os.SameFile(w.folder, old.folder) {
			_ = m.events.Remove(real) // The watch of a deleted folder is gone already.
		}
	}
	m.watched = wanted
	var failure error
	for real := range wanted {
		if err := m.events.Add(real); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			failure = err
		}
	}
	m.degraded(failure)
}

func (m *monitor) wantedWatches() map[string]*watch {
	wanted := map[string]*watch{}
	for _, s := range m.subjects {
		for _, name := range s.watches {
			real, err := filepath.EvalSymlinks(name)
			if err != nil {
				continue
			}
			if w := wanted[real]; w == nil {
				folder, _ := os.Stat(real)
				wanted[real] = &watch{[]string{name}, folder}
			} else if !slices.Contains(w.names, name) {
				w.names = append(w.names, name)
			}
		}
	}
	return wanted
}
