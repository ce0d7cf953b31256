package watcher

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hansard/internal/must"
)

// fakeWork records when it is called. Under synctest its costs take no real time.
type fakeWork struct {
	mu                      sync.Mutex
	stores                  []Store
	settingsErr, err        error
	outcome                 Outcome
	probeCost, exactCost    time.Duration
	probes, exacts, backups []time.Time
	panics                  bool
}

func (f *fakeWork) with(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *fakeWork) Reload() (stores []Store, err error) {
	f.with(func() { stores, err = f.stores, f.settingsErr })
	return stores, err
}

func (f *fakeWork) called(calls *[]time.Time, cost time.Duration) (outcome Outcome, err error) {
	f.with(func() {
		*calls, outcome, err = append(*calls, time.Now()), f.outcome, f.err
		if f.panics {
			panic("words of a conversation")
		}
	})
	time.Sleep(cost)
	return outcome, err
}

func (f *fakeWork) Probe(context.Context, Store) (Outcome, error) {
	return f.called(&f.probes, f.probeCost)
}

func (f *fakeWork) Import(context.Context, Store) (Outcome, error) {
	return f.called(&f.exacts, f.exactCost)
}

func (f *fakeWork) BackUpMemory(context.Context) (Paths, Outcome, error) {
	f.with(func() { f.backups = append(f.backups, time.Now()) })
	return Paths{}, Outcome{}, nil
}

func (f *fakeWork) count(calls *[]time.Time) (n int) {
	f.with(func() { n = len(*calls) })
	return n
}

// simulation is a watcher with one store, no file events and a fake clock.
type simulation struct {
	*watcher
	change signal
}

func simulate(t *testing.T, work *fakeWork, tasks []Task, scenario func(*testing.T, simulation)) {
	home := t.TempDir()
	if err := makeFolder(home); err != nil {
		t.Fatal(err)
	}
	work.stores = []Store{{Source: "goose", Path: "store"}}
	report := newReporter(home, nil) // Outside the bubble, because the log's own goroutine never ends.
	synctest.Test(t, func(t *testing.T) {
		defer report.close()
		w := newWatcher(Options{Home: home, Work: work, Tasks: tasks, Settings: []string{file(home, "settings")}}, report, newMonitor(nil, report.degraded))
		ctx, cancel := context.WithCancel(t.Context())
		var group sync.WaitGroup
		ready := make(chan signal, 1)
		group.Go(func() { _ = w.run(ctx, func() error { ready <- w.stores["store"].changed; return nil }) })
		s := simulation{w, <-ready}
		time.Sleep(time.Minute)
		scenario(t, s)
		cancel()
		group.Wait()
	})
}

func (s simulation) log() string {
	text, _ := os.ReadFile(file(s.Home, logName))
	return string(text)
}

func firstAfter(calls []time.Time, at time.Time) time.Duration {
	for _, call := range calls {
		if !call.Before(at) {
			return call.Sub(at)
		}
	}
	return time.Hour
}

func TestIdleWatcherDoesAndWritesNothing(t *testing.T) {
	work := &fakeWork{}
	simulate(t, work, nil, func(t *testing.T, s simulation) {
		before, _ := os.Stat(file(s.Home, statusName))
		log, backups := s.log(), work.count(&work.backups)
		time.Sleep(time.Hour)
		after, _ := os.Stat(file(s.Home, statusName))
		if work.count(&work.exacts) != 1 || work.count(&work.probes) != 0 || work.count(&work.backups) != backups || s.log() != log || !os.SameFile(before, after) {
			t.Errorf("work was done: %+v\n%s", work, s.log())
		}
	})
}

func TestAnyPatternOfWritesIsReadInTimeAndWithinBudget(t *testing.T) {
	for seed, maxGap := range []time.Duration{20 * time.Millisecond, time.Second, 10 * time.Second, 40 * time.Second} {
		work := &fakeWork{probeCost: 30 * time.Millisecond, exactCost: 500 * time.Millisecond}
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var writes []time.Time
		const span = 12 * time.Minute
		simulate(t, work, nil, func(_ *testing.T, s simulation) {
			for start := time.Now(); time.Since(start) < span; time.Sleep(time.Duration(random.Int64N(int64(maxGap)))) {
				writes = append(writes, time.Now())
				s.change.send()
			}
			time.Sleep(time.Minute)
		})
		for i := 0; i < len(writes); i += 1 + len(writes)/300 {
			probe, exact := firstAfter(work.probes, writes[i]), firstAfter(work.exacts, writes[i])
			if min(probe, exact) > 600*time.Millisecond || exact > maxExactDelay+time.Second {
				t.Fatalf("gaps up to %v: a write waited %v for a probe and %v for an exact pass", maxGap, probe, exact)
			}
		}
		if wait := firstAfter(work.exacts, writes[len(writes)-1]); wait > 30*time.Second {
			t.Errorf("gaps up to %v: the exact pass came %v after the last write", maxGap, wait)
		}
		if spent := time.Duration(len(work.exacts)) * work.exactCost; spent > span/25 {
			t.Errorf("gaps up to %v: exact passes took %v of %v", maxGap, spent, span)
		}
	}
}

func TestCommitThatShowsLateIsProbedAgain(t *testing.T) {
	work := &fakeWork{}
	simulate(t, work, nil, func(t *testing.T, s simulation) {
		s.change.send()
		time.Sleep(time.Second)
		if probes := work.count(&work.probes); probes != 2 {
			t.Errorf("%d probes", probes)
		}
	})
}

func TestBrokenStoreIsLeftAloneUntilItChanges(t *testing.T) {
	work := &fakeWork{outcome: Outcome{Problem: errors.New("not a database")}}
	simulate(t, work, nil, func(t *testing.T, s simulation) {
		time.Sleep(time.Hour)
		if status := ReadStatus(s.Home); work.count(&work.exacts) != 1 || len(status.Problems) != 1 {
			t.Fatalf("%d passes, status %+v", work.count(&work.exacts), status)
		}
		work.with(func() { work.outcome = Outcome{Changed: 3} })
		s.change.send()
		time.Sleep(time.Minute)
		if status := ReadStatus(s.Home); len(status.Problems) != 0 || status.LastError.Message != "not a database" || status.LastImport.Changed != 3 {
			t.Errorf("status = %+v", status)
		}
	})
}

func TestOwnFailureIsRetriedSlowlyAndLoggedOnce(t *testing.T) {
	work := &fakeWork{err: errors.New("disk full")}
	simulate(t, work, nil, func(t *testing.T, s simulation) {
		time.Sleep(time.Hour)
		if tries := work.count(&work.exacts); tries < 10 || tries > 25 || strings.Count(s.log(), "disk full") != 1 {
			t.Errorf("%d tries\n%s", tries, s.log())
		}
		work.with(func() { work.err = nil })
		time.Sleep(maxRetry + time.Minute)
		if problems := ReadStatus(s.Home).Problems; len(problems) != 0 {
			t.Errorf("problems = %v", problems)
		}
	})
}

func TestPanicIsSurvivedAndNotQuoted(t *testing.T) {
	work := &fakeWork{panics: true}
	simulate(t, work, nil, func(t *testing.T, s simulation) {
		if log := s.log(); work.count(&work.exacts) < 2 || !strings.Contains(log, "internal error") || strings.Contains(log, "words of") {
			t.Errorf("log:\n%s", log)
		}
	})
}

func TestChangedSettingsApplyAndAMistakeKeepsTheOldOnes(t *testing.T) {
	work := &fakeWork{}
	simulate(t, work, nil, func(t *testing.T, s simulation) {
		edit := func(text string, err error) (probed bool) {
			work.with(func() { work.stores, work.settingsErr = nil, err })
			write(t, s.Settings[0], text)
			time.Sleep(time.Minute)
			before := work.count(&work.probes)
			s.change.send()
			time.Sleep(time.Minute)
			return work.count(&work.probes) > before
		}
		if !edit("wrong", errors.New("line 1")) || len(ReadStatus(s.Home).Problems) != 1 {
			t.Errorf("after a mistake: %+v", ReadStatus(s.Home))
		}
		if edit("disabled", nil) || len(ReadStatus(s.Home).Problems)+len(ReadStatus(s.Home).Stores) != 0 {
			t.Errorf("after disabling: %+v", ReadStatus(s.Home))
		}
	})
}

func TestTasksFollowChangesAndNeverDelayAnImport(t *testing.T) {
	var runs atomic.Int32
	tasks := []Task{
		{Name: "stuck", Every: time.Hour, Run: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }},
		{Name: "counted", Delay: 10 * time.Second, Every: time.Hour, Run: func(context.Context) error { runs.Add(1); return nil }},
	}
	work := &fakeWork{}
	simulate(t, work, tasks, func(t *testing.T, s simulation) {
		backups := work.count(&work.backups)
		work.with(func() { work.outcome = Outcome{Changed: 1, NewFolders: true} })
		s.change.send()
		time.Sleep(12 * time.Second)
		if work.count(&work.probes) == 0 || runs.Load() != 2 || work.count(&work.backups) == backups {
			t.Errorf("%d probes, %d runs, no more than %d backups", work.count(&work.probes), runs.Load(), backups)
		}
	})
}

func TestOneWatcherPerHome(t *testing.T) {
	options := Options{Home: t.TempDir(), Work: &fakeWork{}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- Run(ctx, options) }()
	if err := (Control{Home: options.Home}).waitUntil(ctx, true, ended); err != nil {
		t.Fatal(err)
	}
	if err := Run(ctx, options); !errors.Is(err, errRunning) || ReadStatus(options.Home).PID != os.Getpid() {
		t.Errorf("second watcher: %v, status %+v", err, ReadStatus(options.Home))
	}
	cancel()
	if err := <-ended; err != nil || Running(options.Home) || ReadStatus(options.Home).StoppedAt == nil {
		t.Errorf("after the end: %v, status %+v", err, ReadStatus(options.Home))
	}
}

func TestWatcherEndsWithItsHome(t *testing.T) {
	self, err := claim(t.TempDir())
	must.Do(err)
	defer self.release()
	if err := os.RemoveAll(self.home); err != nil {
		t.Skip("this system does not let a locked file be deleted")
	}
	if err := self.outlived(t.Context(), time.Millisecond); !errors.Is(err, errHomeGone) {
		t.Errorf("error = %v", err)
	}
}

func TestStatusIsWholeAsSoonAsTheWatcherRuns(t *testing.T) {
	home := t.TempDir()
	write(t, file(home, statusName), `{"memory_paths": 28}`)
	report := newReporter(home, nil)
	defer report.close()
	report.degraded(errors.New("no events")) // A save, after which the next has to wait.
	w := newWatcher(Options{Home: home, Work: &fakeWork{stores: []Store{{Path: "store"}}}}, report, newMonitor(nil, nil))
	var status Status
	seen := errors.New("seen")
	if err := w.run(t.Context(), func() error { status = ReadStatus(home); return seen }); !errors.Is(err, seen) {
		t.Fatal(err)
	}
	if len(status.Stores) != 1 || status.MemoryPaths != 28 {
		t.Errorf("status = %+v", status)
	}
}
