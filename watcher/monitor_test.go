package watcher

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"hansard/internal/must"

	"github.com/fsnotify/fsnotify"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, []byte(text), 0o600))
}

// rig is a monitor with real events and no poll.
type rig struct {
	*testing.T
	*monitor
	root    string
	barrier signal
}

func newRig(t *testing.T) rig {
	events, err := fsnotify.NewWatcher()
	must.Do(err)
	r := rig{t, newMonitor(events, func(error) {}), t.TempDir(), newSignal()}
	r.follow(Paths{Folders: []string{r.root}, Suffix: ".barrier"}, r.barrier)
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { r.run(ctx, time.Hour) })
	t.Cleanup(func() { cancel(); group.Wait(); _ = events.Close() })
	return r
}

func storePaths(dir string) Paths {
	db := filepath.Join(dir, "sessions.db")
	return Paths{Files: []string{db, db + "-wal"}, Folders: []string{dir}, Suffix: ".jsonl"}
}

func (r rig) expect(changed signal, what string) {
	r.Helper()
	if !await(r.Context(), changed, time.After(30*time.Second)) {
		r.Fatalf("no signal for %s", what)
	}
	r.woke(changed)
}

// woke waits until the events so far are handled, which come in order, and takes the signal.
func (r rig) woke(changed signal) bool {
	r.Helper()
	dir, err := os.MkdirTemp(r.root, "*.barrier")
	must.Do(err)
	if !await(r.Context(), r.barrier, time.After(30*time.Second)) {
		r.Fatalf("no event for %s", dir)
	}
	return changed.take()
}

func TestStoreThatAppearsIsReplacedAndDeleted(t *testing.T) {
	r, changed := newRig(t), newSignal()
	dir := filepath.Join(r.root, "share", "goose", "sessions")
	db := filepath.Join(dir, "sessions.db")
	r.follow(storePaths(dir), changed)
	for range 3 {
		write(t, db, "new")
		r.expect(changed, "a new store")
		write(t, db+"-wal", "commit")
		r.expect(changed, "a commit")
		write(t, filepath.Join(r.root, "copy"), "replacement")
		must.Do(os.Rename(filepath.Join(r.root, "copy"), db))
		r.expect(changed, "a replaced database")
		must.Do(os.Rename(dir, dir+".old"))
		r.expect(changed, "a moved folder")
		write(t, filepath.Join(dir, "a.jsonl"), "legacy")
		r.expect(changed, "a new folder")
		write(t, filepath.Join(dir, "a.jsonl"), "longer")
		r.expect(changed, "a write in the new folder")
		must.Do(os.RemoveAll(filepath.Join(r.root, "share")))
		r.expect(changed, "a deleted store")
	}
}

func TestReadingAStoreWakesNothing(t *testing.T) {
	r, changed := newRig(t), newSignal()
	db := filepath.Join(r.root, "sessions.db")
	write(t, db, "rows")
	r.woke(changed)
	r.follow(storePaths(r.root), changed)
	write(t, db+"-shm", "index")
	write(t, db+"-wal", "")
	write(t, filepath.Join(r.root, "unrelated"), "text")
	if r.tick(time.Now().Add(time.Hour), 0); r.woke(changed) {
		t.Error("woken")
	}
}

func TestFolderKnownByTwoNames(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege")
	}
	r, direct, linked := newRig(t), newSignal(), newSignal()
	dir, link := filepath.Join(r.root, "dir"), filepath.Join(r.root, "link")
	must.Do(os.Mkdir(dir, 0o700))
	must.Do(os.Symlink(dir, link))
	r.woke(direct)
	r.follow(storePaths(dir), direct)
	r.follow(storePaths(link), linked)
	write(t, filepath.Join(dir, "sessions.db"), "rows")
	r.expect(direct, "the real name")
	r.expect(linked, "the link")
}

func TestFileInABusyFolderIsFollowedThroughReplacements(t *testing.T) {
	r, changed := newRig(t), newSignal()
	path := filepath.Join(r.root, "home", "config.toml")
	write(t, path, "first")
	r.woke(changed)
	r.follow(Paths{Files: []string{path}, inBusyFolder: true}, changed)
	for range 3 {
		write(t, path+".new", "next")
		must.Do(os.Rename(path+".new", path))
		r.expect(changed, "a replaced file")
		r.caughtUp(changed)
		write(t, path, "edited")
		r.expect(changed, "an edit")
	}
	if slices.Contains(r.events.WatchList(), filepath.Dir(path)) {
		t.Error("the folder is watched")
	}
}

func TestOverflowSignalsEverySubject(t *testing.T) {
	r, changed := newRig(t), newSignal()
	r.follow(storePaths(r.root), changed)
	r.events.Errors <- fsnotify.ErrEventOverflow
	r.expect(changed, "an overflow")
}

func TestPollWorksWithoutEventsAndWakingSignals(t *testing.T) {
	m, changed, dir := newMonitor(nil, nil), newSignal(), t.TempDir()
	m.follow(storePaths(dir), changed)
	now := time.Now()
	poll := func(late time.Duration) bool {
		now = now.Add(pollEvery)
		m.tick(now, late)
		return changed.take()
	}
	write(t, filepath.Join(dir, "sessions.db-wal"), "commit")
	if !poll(0) || poll(0) {
		t.Error("a change must be signalled once")
	}
	write(t, filepath.Join(dir, "a.jsonl"), "legacy")
	if m.caughtUp(changed); poll(0) {
		t.Error("a change that was read was signalled again")
	}
	if !poll(8 * time.Hour) {
		t.Error("no signal after sleep")
	}
}
