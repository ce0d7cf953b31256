package main

import (
	"context"
	"fmt"
	"os"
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

// notef prints a line for the person on stderr, after the data so far. Archived text in it stays text.
func (a *app) notef(format string, args ...any) {
	_ = a.out.Flush()
	fmt.Fprintln(os.Stderr, terminal.Clean(fmt.Sprintf(format, args...)))
}

// noteIfBehind says on a terminal that an answer may lack Goose's latest turns.
func (a *app) noteIfBehind(ctx context.Context) {
	if !a.out.IsTerminal {
		return
	}
	if behind, err := a.archive.Behind(ctx, a.followed()); err == nil && behind {
		a.notef("Goose's store is newer than the archive. Run `hansard import`, or `hansard watcher install` to keep up.")
	}
}

func addJSONFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print JSON")
}
