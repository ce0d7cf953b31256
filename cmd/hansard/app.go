package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/config"
	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/memory"
	"hansard/sources"
	"hansard/sources/goose"
)

// app is what the verbs share.
type app struct {
	out *terminal.Output
	// started is set once a verb has begun its work.
	started bool

	// The rest is set by load.
	home    string
	config  config.Config
	archive query.Archive
}

// harnesses is the wiring: every source of sessions.
// remembered are stores to offer besides those that the environment gives.
func harnesses(remembered ...string) []sources.Source {
	return []sources.Source{goose.Source{Known: remembered}}
}

// load finds the home and reads its settings. It opens nothing else.
func (a *app) load() (err error) {
	if a.home, err = config.Home(); err != nil {
		return err
	}
	if a.config, err = config.Load(a.home); err != nil {
		return err
	}
	a.archive = query.Archive{Importer: &importer.Importer{Archive: archive.Archive{Home: a.home}, Sources: append(harnesses(), memory.Source{}), Exclude: a.config.Exclude}}
	return nil
}

// brief makes the RunE of a verb that does one job on the archive and ends.
func (a *app) brief(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		collectSeldom()
		if err := a.load(); err != nil {
			return err
		}
		if dryRun, _ := command.Flags().GetBool("dry-run"); !dryRun {
			_ = a.remember() // A home that cannot be written can still be read.
		}
		// No verb may show or write back what an unfinished forget has yet to remove.
		if a.archive.Archive.Forgetting() {
			if err := a.archive.CatchUp(command.Context()); err != nil {
				return err
			}
		}
		return run(command.Context(), args)
	}
}

// followed returns the harnesses that the settings follow.
func (a *app) followed(remembered ...string) []sources.Source {
	return slices.DeleteFunc(harnesses(remembered...), func(source sources.Source) bool { return !a.config.SourceEnabled(source.Name()) })
}

func harnessNames() (names []string) {
	for _, source := range harnesses() {
		names = append(names, source.Name())
	}
	return names
}

func (a *app) checkSources() error { return a.config.CheckSources(a.home, harnessNames()) }

// seen returns the remembered places, or the mistake in the settings that would leave them unread.
func (a *app) seen() (config.Seen, error) {
	if err := a.checkSources(); err != nil {
		return config.Seen{}, err
	}
	return config.LoadSeen(a.home)
}

// remember records the places that this command's environment leads to, for a watcher that has none.
func (a *app) remember() error {
	known, err := config.LoadSeen(a.home)
	if err != nil {
		return err
	}
	seen := config.Environment()
	for _, source := range a.followed() {
		for _, store := range source.Stores() {
			// A store that was named and is missing is a slip of the finger.
			if !slices.Contains(known.Stores, store.Path()) && (!store.Named() || store.Stat().Exists) {
				seen.Stores = append(seen.Stores, store.Path())
			}
		}
	}
	return config.Remember(a.home, seen)
}

func (a *app) keeper() memory.Keeper { return memory.Keeper{Archive: a.archive, Settings: a.config} }

// stableExecutable prefers the name on PATH, which a package manager keeps when it moves the binary to a new version.
func stableExecutable() string {
	self, _ := os.Executable()
	onPath, _ := exec.LookPath("hansard")
	selfInfo, _ := os.Stat(self)
	if info, err := os.Stat(onPath); err == nil && filepath.IsAbs(onPath) && os.SameFile(info, selfInfo) {
		return onPath
	}
	return self
}
