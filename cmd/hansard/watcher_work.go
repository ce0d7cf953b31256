package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"hansard/importer"
	"hansard/internal/config"
	"hansard/internal/links"
	"hansard/internal/remote"
	"hansard/internal/terminal"
	"hansard/memory"
	"hansard/memory/nest"
	"hansard/sources"
	"hansard/watcher"
)

// recentConversations is how many are checked for new folders after a probe. The exact pass checks all.
const recentConversations = 16

// watcherWork joins the watcher to the importer and to memory.
type watcherWork struct {
	settings atomic.Pointer[watched]
	// folders are those that memory has been told of.
	folders sync.Map
	// reading is held for each look at a store, since two stores can be links to one database.
	reading sync.Mutex
}

// watched is one reading of the settings.
type watched struct {
	*app
	stores map[string]oneStore
	// probed is what was visible of each store when its last probe began.
	probed map[string]string
}

// oneStore narrows a source to one of its stores.
type oneStore struct {
	sources.Source
	store sources.Store
}

func (s oneStore) Stores() []sources.Store { return []sources.Store{s.store} }

func settingsFiles(home string) []string {
	return slices.Compact([]string{config.Path(home), links.Resolve(config.Path(home)), config.SeenPath(home), nest.RegistryPath(home), remote.DuePath(home)})
}

func (w *watcherWork) Reload() ([]watcher.Store, error) {
	next := &watched{&app{}, map[string]oneStore{}, map[string]string{}}
	if err := next.load(); err != nil {
		return nil, err
	}
	seen, err := next.seen()
	if err != nil {
		return nil, err
	}
	var stores []watcher.Store
	for _, source := range next.followed(seen.Stores...) {
		for _, store := range source.Stores() {
			paths := watcher.Paths{Files: []string{store.Path()}}
			if watchable, ok := store.(sources.Watchable); ok {
				paths.Files, paths.Folders, paths.Suffix = watchable.Watched()
			}
			next.stores[store.Path()] = oneStore{source, store}
			stores = append(stores, watcher.Store{Source: source.Name(), Path: store.Path(), Paths: paths})
		}
	}
	w.settings.Store(next)
	return stores, nil
}

// Probe is forced, because a commit can become visible without its files changing again.
func (w *watcherWork) Probe(ctx context.Context, store watcher.Store) (watcher.Outcome, error) {
	w.reading.Lock()
	defer w.reading.Unlock()
	now, visible := w.settings.Load(), ""
	if watchable, ok := now.stores[store.Path].store.(sources.Watchable); ok {
		if visible = watchable.Visible(); visible == now.probed[store.Path] {
			return watcher.Outcome{}, nil
		}
	}
	outcome, err := w.read(ctx, store, importer.Options{Probe: true, Force: true}, recentConversations)
	if err == nil {
		now.probed[store.Path] = visible
	}
	return outcome, err
}

func (w *watcherWork) Import(ctx context.Context, store watcher.Store) (watcher.Outcome, error) {
	w.reading.Lock()
	defer w.reading.Unlock()
	return w.read(ctx, store, importer.Options{}, 0)
}

func (w *watcherWork) read(ctx context.Context, store watcher.Store, options importer.Options, latest int) (watcher.Outcome, error) {
	now := w.settings.Load()
	source, followed := now.stores[store.Path]
	if !followed {
		return watcher.Outcome{}, nil
	}
	options.Sources = []sources.Source{source}
	report, err := now.archive.Import(ctx, options)
	if err != nil || len(report.Stores) == 0 {
		return watcher.Outcome{}, err
	}
	projects, err := now.keeper().Projects(ctx, latest)
	return watcher.Outcome{Changed: report.Added + report.Updated + report.Removed, NewFolders: w.learn(projects), Problem: importProblem(report)}, err
}

// importProblem leaves out why sessions were skipped, since a reason can quote a damaged row.
func importProblem(report *importer.Report) error {
	if fault := report.Stores[0].Error; fault != "" {
		return errors.New(fault)
	}
	if report.NewDamage {
		return fmt.Errorf("new damage, and %s skipped; `hansard import --explain-skips` says why", terminal.Plural(len(report.Skipped), "session"))
	}
	return nil
}

func (w *watcherWork) learn(projects []memory.Project) (anyNew bool) {
	for _, project := range projects {
		for _, folder := range append(project.Touched, "") {
			_, known := w.folders.LoadOrStore([2]string{project.Folder, folder}, true)
			anyNew = anyNew || !known
		}
	}
	return anyNew
}

func (w *watcherWork) BackUpMemory(ctx context.Context) (watcher.Paths, watcher.Outcome, error) {
	now := w.settings.Load()
	if len(now.stores) == 0 {
		return watcher.Paths{}, watcher.Outcome{}, nil // The files are those of a harness, and none is followed.
	}
	places, err := now.keeper().Places(ctx)
	if err != nil {
		return watcher.Paths{}, watcher.Outcome{}, err
	}
	var problems []error
	for _, dir := range places.Nests {
		_, err := nest.Catalog(dir)
		problems = append(problems, err)
	}
	found := memory.Find(places)
	report, err := now.keeper().BackUp(ctx, places, found, false)
	if i := slices.IndexFunc(report.Skipped, func(skip memory.Skip) bool { return skip.Failed }); i >= 0 {
		problems = append(problems, fmt.Errorf("%s: %s", report.Skipped[i].Path, report.Skipped[i].Reason))
	}
	return watcher.Paths{Files: found.Tried, Folders: found.Listed},
		watcher.Outcome{Changed: report.Added + report.Updated + report.Deleted, Problem: errors.Join(problems...)}, err
}
