package watcher

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Options says what a watcher does.
type Options struct {
	Home string
	Work Work
	// Settings are the files whose change calls for Work.Reload.
	Settings []string
	Tasks    []Task
	// Echo receives a copy of the log, if it is not nil.
	Echo io.Writer
}

// Run watches until ctx ends. It fails at once if the home has a watcher or its settings are wrong.
func Run(ctx context.Context, options Options) error {
	self, err := claim(options.Home)
	if err != nil {
		return err
	}
	defer self.release()
	report := newReporter(options.Home, options.Echo)
	defer report.close()
	events, err := fsnotify.NewWatcher()
	if err != nil {
		report.degraded(err)
	} else {
		defer func() { _ = events.Close() }()
	}
	w := newWatcher(options, report, newMonitor(events, report.degraded))
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(self.outlived(ctx, pollEvery)) }()
	if err := w.run(ctx, self.announce); err != nil || !errors.Is(context.Cause(ctx), errHomeGone) {
		return err
	}
	return context.Cause(ctx)
}

type watcher struct {
	Options
	report  *reporter
	monitor *monitor
	group   sync.WaitGroup

	stores      map[string]followed // Only the settings goroutine touches it.
	memory      signal
	taskSignals []signal
}

type followed struct {
	changed signal
	stop    context.CancelFunc
}

func newWatcher(options Options, report *reporter, monitor *monitor) *watcher {
	w := &watcher{Options: options, report: report, monitor: monitor, stores: map[string]followed{}, memory: newSignal()}
	for range options.Tasks {
		w.taskSignals = append(w.taskSignals, newSignal())
	}
	return w
}

func (w *watcher) run(ctx context.Context, ready func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer w.group.Wait()
	defer cancel()
	settings := newSignal()
	w.monitor.follow(Paths{Files: w.Settings, inBusyFolder: true}, settings) // Every search and import touches the home.
	if err := w.reload(ctx); err != nil {
		return err
	}
	w.report.flush() // Whoever is told that the watcher runs may ask at once what it follows.
	if err := ready(); err != nil {
		return err
	}
	w.group.Go(func() { w.monitor.run(ctx, pollEvery) })
	w.group.Go(func() { w.followMemory(ctx) })
	for i, task := range w.Tasks {
		w.group.Go(func() { w.repeat(ctx, task, w.taskSignals[i]) })
	}
	for await(ctx, settings, nil) && sleep(ctx, memorySettle) { // An editor saves in several steps.
		w.monitor.caughtUp(settings)
		_ = w.reload(ctx) // It is reported, and the earlier settings stay.
	}
	return nil
}

func (w *watcher) reload(ctx context.Context) error {
	stores, err := w.Work.Reload()
	if w.report.problem("settings", err); err != nil {
		return err
	}
	w.report.following(stores)
	for path, old := range w.stores {
		if slices.ContainsFunc(stores, func(s Store) bool { return s.Path == path }) {
			old.changed.send() // An exclusion may have been lifted.
		} else {
			old.stop()
			w.monitor.drop(old.changed)
			delete(w.stores, path)
		}
	}
	for _, store := range stores {
		if _, known := w.stores[store.Path]; !known {
			w.startStore(ctx, store)
		}
	}
	w.memory.send()
	w.wakeTasks()
	return nil
}

func (w *watcher) startStore(ctx context.Context, store Store) {
	ctx, stop := context.WithCancel(ctx)
	changed := newSignal()
	w.stores[store.Path] = followed{changed, stop}
	w.monitor.follow(store.Paths, changed)
	w.group.Go(func() { w.followStore(ctx, store, changed) })
}

func (w *watcher) followStore(ctx context.Context, store Store, changed signal) {
	plan := newSchedule(time.Now())
	for ctx.Err() == nil {
		var due <-chan time.Time
		p, at := plan.next()
		if p != noPass {
			due = time.After(time.Until(at))
		}
		select {
		case <-ctx.Done():
		case <-changed:
			plan.changed(time.Now())
		case <-due:
			w.monitor.caughtUp(changed)
			start := time.Now()
			err := w.readStore(ctx, store, p)
			plan.finished(p, start, time.Now(), err != nil)
		}
	}
}

func (w *watcher) readStore(ctx context.Context, store Store, p pass) error {
	read := w.Work.Probe
	if p == exactPass {
		read = w.Work.Import
		defer debug.FreeOSMemory() // Quiet follows, in which the runtime would keep the memory for minutes.
	}
	var outcome Outcome
	err := survive(func() (err error) {
		outcome, err = read(ctx, store)
		return err
	})
	if ctx.Err() != nil {
		return nil
	}
	w.report.imported(store, p, outcome, err)
	if outcome.NewFolders {
		w.memory.send()
	}
	if outcome.Changed > 0 || p == probePass { // A hook may have archived the change first.
		w.wakeTasks()
	}
	return err
}

func (w *watcher) followMemory(ctx context.Context) {
	var retry backoff
	var lastCost time.Duration
	for {
		// The long wait finds a project whose folder has come back, which nothing watches.
		if await(ctx, w.memory, time.After(memoryEvery)); !sleep(ctx, memorySettle) {
			return
		}
		start := time.Now()
		err := w.backUpMemory(ctx)
		cost := time.Since(start)
		rest := min(min(cost, lastCost)*memoryRest, maxMemoryRest)
		if lastCost = cost; err == nil {
			retry = 0
		} else {
			rest = retry.next()
			w.memory.send()
		}
		sleep(ctx, rest)
	}
}

func (w *watcher) backUpMemory(ctx context.Context) error {
	w.memory.take() // This run covers what has come in meanwhile.
	w.monitor.caughtUp(w.memory)
	var paths Paths
	var outcome Outcome
	err := survive(func() (err error) {
		paths, outcome, err = w.Work.BackUpMemory(ctx)
		return err
	})
	if ctx.Err() != nil {
		return nil
	}
	if err == nil && w.monitor.follow(paths, w.memory) {
		w.memory.send() // A new path may have changed between being read and being followed.
	}
	w.report.backedUp(paths, outcome, err)
	if outcome.Changed > 0 {
		w.wakeTasks()
	}
	return err
}

func (w *watcher) wakeTasks() {
	for _, changed := range w.taskSignals {
		changed.send()
	}
}

func (w *watcher) repeat(ctx context.Context, task Task, changed signal) {
	var retry backoff
	for {
		changed.take()
		err := survive(func() error { return task.Run(ctx) })
		if ctx.Err() != nil {
			return
		}
		if w.report.problem(task.Name, err); err != nil {
			sleep(ctx, max(retry.next(), task.Delay))
		} else if retry = 0; await(ctx, changed, time.After(task.Every)) {
			sleep(ctx, task.Delay)
		}
		if ctx.Err() != nil {
			return
		}
	}
}

// survive turns a panic into an error, so that one bad store cannot end the watcher unseen.
func survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error (%T) in\n%s", cause, debug.Stack()) // The value could quote a conversation.
		}
	}()
	return work()
}
