package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"hansard/internal/remote"
	"hansard/watcher"
)

const (
	// syncDelay gathers the turns of a busy session into one object.
	syncDelay = 10 * time.Second
	syncEvery = 5 * time.Minute
)

func (w *watcherWork) syncTask() watcher.Task {
	return watcher.Task{Name: "sync", Delay: syncDelay, Every: syncEvery, Run: w.sync}
}

func (w *watcherWork) sync(ctx context.Context) error {
	now := w.settings.Load()
	remotes, err := remote.List(now.home)
	faults := make([]error, len(remotes))
	var group sync.WaitGroup
	for i, r := range remotes {
		group.Go(func() {
			report, err := r.Sync(ctx, now.archive, remote.Options{Push: true, Pull: true})
			if faults[i] = err; err == nil && report.Damage() != nil {
				faults[i] = fmt.Errorf("remote %s: %w", r.Name, report.Damage())
			}
		})
	}
	group.Wait()
	return errors.Join(err, errors.Join(faults...))
}
