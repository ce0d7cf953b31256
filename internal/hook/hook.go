// Package hook turns Goose's events into imports, without ever making Goose wait for one.
//
// An event leaves a mark, and starts a worker unless one is running. The worker imports until no mark is left.
package hook

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	folderName  = "hook"
	failureName = "last-error"

	// linger is how long a worker waits for the rest of a burst.
	linger = 100 * time.Millisecond
	// exactEvery is how often a worker looks for changes that the cheap probe cannot see.
	exactEvery = time.Minute
)

// A Queue is the events for one set of stores. Gooses that use other stores have their own.
type Queue struct{ folder, name string }

// For returns the queue of some stores in a hansard home.
func For(home string, stores []string) Queue {
	return Queue{filepath.Join(home, folderName), fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.Join(stores, "\n"))))}
}

func (q Queue) file(kind string) string { return filepath.Join(q.folder, q.name+"."+kind) }

// Signal notes an event, and calls startWorker unless a worker will see it anyway.
func (q Queue) Signal(startWorker func() error) error {
	if err := os.MkdirAll(q.folder, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(q.file("mark"), nil, 0o600); err != nil {
		return err
	}
	lock := flock.New(q.file("lock"))
	if free, err := lock.TryLock(); err != nil || !free {
		return err
	}
	return errors.Join(lock.Unlock(), startWorker())
}

// Work calls archive until no event is left, unless another worker is doing so.
func (q Queue) Work(ctx context.Context, archive func(ctx context.Context, exact bool) error) {
	lock := flock.New(q.file("lock"))
	// An event can come between the last look and the unlocking, and then starts no worker.
	for ctx.Err() == nil {
		if free, _ := lock.TryLock(); !free {
			return
		}
		err := q.serve(ctx, archive)
		_ = lock.Unlock()
		if _, unmarked := os.Stat(q.file("mark")); unmarked != nil || err != nil {
			return
		}
	}
}

// serve takes marks until there is none. It fails if one cannot be taken, which trying again would not change.
func (q Queue) serve(ctx context.Context, archive func(ctx context.Context, exact bool) error) error {
	for ctx.Err() == nil {
		if err := os.Remove(q.file("mark")); errors.Is(err, os.ErrNotExist) {
			break
		} else if err != nil {
			q.record(err)
			return err
		}
		q.record(archive(ctx, q.exactIsDue()))
		time.Sleep(linger)
	}
	return nil
}

func (q Queue) exactIsDue() bool {
	if last, err := os.Stat(q.file("exact")); err == nil && time.Since(last.ModTime()).Abs() < exactEvery {
		return false
	}
	_ = os.WriteFile(q.file("exact"), []byte("\n"), 0o600)
	return true
}

// record keeps a failure for LastFailure, since a worker has nobody to tell.
func (q Queue) record(err error) {
	path := filepath.Join(q.folder, failureName)
	if err == nil {
		_ = os.Remove(path)
		return
	}
	_ = os.WriteFile(path, []byte(err.Error()), 0o600)
}

// LastFailure says why the latest import for an event failed, or is empty if it did not.
func LastFailure(home string) string {
	text, _ := os.ReadFile(filepath.Join(home, folderName, failureName))
	return string(text)
}
