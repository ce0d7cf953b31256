package web

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"hansard/archive/catalog"
	"hansard/importer"
	"hansard/internal/config"
	"hansard/internal/query"
	"hansard/sources"
	"hansard/watcher"
)

// job is an import that the person asked for.
type job struct {
	Running bool
	// First is set if it began on the first-run page, which stays until it ends.
	First       bool
	Done, Total int
	Ended       time.Time
	Report      *importer.Report
	Err         error
}

// imports runs the app's own imports.
type imports struct {
	ctx   context.Context
	group sync.WaitGroup
	// following is held while new turns are fetched for an open page.
	following sync.Mutex
	// followed are the stores' states when that was last tried, so that a store that fails is not read again and again.
	followed string
	// lookAgain is set after a probe, because SQLite shows a commit to readers only some time after writing it.
	lookAgain bool

	mutex sync.Mutex
	job   job
}

func (i *imports) latest() job {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.job
}

func (i *imports) update(change func(*job)) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	change(&i.job)
}

func (s Setup) followed() []sources.Source {
	return slices.DeleteFunc(slices.Clone(s.Harnesses), func(source sources.Source) bool { return !s.Config.SourceEnabled(source.Name()) })
}

func (s Setup) home() string { return s.Archive.Archive.Home }

// start does nothing if an import is running.
func (i *imports) start(setup Setup, first bool) {
	i.update(func(current *job) {
		if !current.Running {
			*current = job{Running: true, First: first}
			i.group.Go(func() { i.run(setup) })
		}
	})
}

func (i *imports) run(setup Setup) {
	report, err := setup.Archive.Import(i.ctx, importer.Options{Sources: setup.followed(), Progress: func(done, total int) {
		i.update(func(j *job) { j.Done, j.Total = done, total })
	}})
	if err == nil {
		err = report.Failure()
	}
	i.update(func(j *job) { *j = job{Ended: time.Now(), Report: report, Err: err} })
}

// follow does the watcher's cheap pass while no watcher runs. A store's first import is left to the person.
func (i *imports) follow(setup Setup) {
	if i.latest().Running || watcher.Running(setup.home()) || !i.following.TryLock() {
		return
	}
	i.group.Go(func() {
		defer i.following.Unlock()
		states, again := setup.storeStates(), i.lookAgain
		changed := states != i.followed
		i.followed, i.lookAgain = states, false
		if (changed || again) && i.wantsProbe(setup, again) {
			i.lookAgain = changed
			_, _ = setup.Archive.Import(i.ctx, importer.Options{Sources: setup.followed(), Probe: true, Force: again}) // The settings page shows the store as behind.
		}
	})
}

func (s Setup) storeStates() (tokens string) {
	for _, source := range s.followed() {
		for _, store := range source.Stores() {
			tokens += store.Stat().Token + "\n"
		}
	}
	return tokens
}

func (i *imports) wantsProbe(setup Setup, again bool) bool {
	stores, err := setup.Archive.Stores(i.ctx, setup.followed())
	return err == nil && !slices.ContainsFunc(stores, func(s query.StoreStatus) bool { return s.Exists && s.Snapshots == 0 }) &&
		slices.ContainsFunc(stores, func(s query.StoreStatus) bool { return s.Behind || again })
}

// currentState changes whenever a page might.
func (r *request) currentState() string {
	j := r.app.imports.latest()
	state := fmt.Sprint(j.Running, j.Done, j.Ended.UnixNano(), watcher.Running(r.home()))
	for _, path := range []string{catalog.Path(r.home()), catalog.Path(r.home()) + "-wal", config.Path(r.home())} {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			state += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
		}
	}
	return state
}

// pulse is asked for again and again by a page that can be seen.
func pulse(r *request) error {
	r.app.imports.follow(r.Setup)
	return r.json(r.state)
}

func importNow(r *request) error {
	first := r.PostFormValue("from") == "welcome"
	r.app.imports.start(r.Setup, first)
	next := "/settings"
	if first {
		next = "/"
	}
	http.Redirect(r.w, r.Request, next, http.StatusSeeOther)
	return nil
}
