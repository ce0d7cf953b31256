package watcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"hansard/internal/durable"
)

var errRunning = errors.New("a watcher is already running")

// instance is this process's right to watch a home. The system drops its locks when the process
// ends, however it ends. There are two, so that asking whether a watcher runs never keeps one
// from starting, and so that the process id is in place before anyone is told that one does.
type instance struct {
	home           string
	claim, running *flock.Flock
}

func claim(home string) (*instance, error) {
	if err := makeFolder(home); err != nil {
		return nil, err
	}
	self := &instance{home, flock.New(file(home, claimName)), flock.New(file(home, runningName))}
	if won, err := self.claim.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", self.claim.Path(), err)
	} else if !won {
		return nil, fmt.Errorf(`%w for %s; see "hansard watcher status"`, errRunning, home)
	}
	return self, nil
}

func (i *instance) announce() error {
	if err := durable.WriteFile(file(i.home, pidName), []byte(strconv.Itoa(os.Getpid()))); err != nil {
		return err
	}
	return i.running.Lock()
}

var errHomeGone = errors.New("the home was moved or deleted, so the watcher has stopped")

// outlived returns an error once the lock's file is no longer in the home. Nobody could then
// find or stop this watcher, and a second one could start.
func (i *instance) outlived(ctx context.Context, every time.Duration) error {
	held, err := i.claim.Stat()
	for err == nil && sleep(ctx, every) {
		if now, err := os.Stat(i.claim.Path()); errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(held, now) {
			return fmt.Errorf("%s: %w", i.home, errHomeGone)
		}
	}
	<-ctx.Done()
	return nil
}

// The claim goes first, so that whoever sees the watcher gone can start the next.
func (i *instance) release() {
	_ = i.claim.Unlock()
	_ = i.running.Unlock()
}

// Running reports whether the home has a watcher. It writes nothing and does not wait.
func Running(home string) bool {
	lock := flock.New(file(home, runningName), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return err == nil && !free
}

func runningPID(home string) (pid int, running bool) {
	if !Running(home) {
		return 0, false
	}
	text, _ := os.ReadFile(file(home, pidName))
	pid, _ = strconv.Atoi(string(text))
	return pid, true
}
