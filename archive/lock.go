package archive

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"hansard/internal/durable"
)

// Lock waits until this process alone may change the archive. Readers need no lock.
func (a Archive) Lock(ctx context.Context) (unlock func(), err error) {
	return a.lock(func(lock *flock.Flock) (bool, error) { return lock.TryLockContext(ctx, lockInterval) })
}

// TryLock is Lock without the wait. unlock is nil if another has the lock.
func (a Archive) TryLock() (unlock func(), err error) { return a.lock((*flock.Flock).TryLock) }

func (a Archive) lock(take func(*flock.Flock) (bool, error)) (func(), error) {
	if err := os.MkdirAll(a.LogsFolder(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(a.Home, "lock"))
	if taken, err := take(lock); !taken {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func (a Archive) pendingPath() string { return filepath.Join(a.Home, "pending") }

// SetPending notes, before logs change, that what is derived from them may fall behind.
func (a Archive) SetPending() error { return os.WriteFile(a.pendingPath(), nil, 0o600) }

// Pending reports whether a change, or a forget, is under way or was interrupted.
func (a Archive) Pending() bool {
	_, err := os.Stat(a.pendingPath())
	return err == nil || a.Forgetting()
}

func (a Archive) ClearPending() error {
	if err := os.Remove(a.pendingPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (a Archive) forgettingPath() string { return filepath.Join(a.Home, "forgetting") }

// SetForgetting notes that logs, catalog or index may hold something that a tombstone forbids.
func (a Archive) SetForgetting() error { return durable.WriteFile(a.forgettingPath(), nil) }

func (a Archive) Forgetting() bool {
	_, err := os.Stat(a.forgettingPath())
	return err == nil
}

func (a Archive) ClearForgetting() error { return os.Remove(a.forgettingPath()) }
