package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/query"
)

// filterFlags are the flags that narrow list, search, usage and export alike.
type filterFlags struct {
	query.Filter
	since, until string
}

func (f *filterFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.Source, "source", "", "only this `harness`")
	flags.StringVar(&f.since, "since", "", "active from this `time`: all, a span (12h, 30d) or a date")
	flags.StringVar(&f.until, "until", "", "active up to this `time`; a date includes its day")
	flags.StringVar(&f.Folder, "folder", "", "in this `folder` or below it; . is the current one")
	flags.StringVar(&f.Model, "model", "", "that used this `model`")
	flags.StringVar(&f.Kind, "kind", "", "of this session `type` (user, sub_agent, scheduled, …) or class (interactive, delegated, job)")
	flags.StringVar(&f.Tool, "tool", "", "that called this `tool` or extension")
	flags.StringVar(&f.File, "file", "", "that touched this `file`: a whole path, or its end")
	flags.StringVar(&f.Commit, "commit", "", "that made the commit with this `hash`")
	flags.StringVar(&f.Machine, "machine", "", "archived on this `machine`")
}

func (f *filterFlags) parse() (query.Filter, error) {
	filter := f.Filter
	var spanErr, folderErr, fileErr error
	filter.Since, filter.Until, spanErr = query.ParseSpan(f.since, f.until, time.Now())
	// A path from another operating system is already whole.
	if folder := filter.Folder; folder != "" && !strings.HasPrefix(folder, "/") && !strings.Contains(folder, `:\`) {
		filter.Folder, folderErr = config.Absolute(folder)
	}
	if file := filepath.ToSlash(filter.File); strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		filter.File, fileErr = config.Absolute(filter.File)
	}
	if err := cmp.Or(spanErr, folderErr, fileErr, checkSource(filter.Source)); err != nil {
		return filter, usageError{err}
	}
	return filter, nil
}

// checkSource lets an empty name pass, which means every harness.
func checkSource(name string) error {
	if name == "" {
		return nil
	}
	return checkHarness(name)
}

func checkHarness(name string) error {
	if !slices.Contains(harnessNames(), name) {
		return usagef("unknown source %q: use %s", name, strings.Join(harnessNames(), ", "))
	}
	return nil
}

// atLeast is a flag's number, with the lowest that may be given. Its default may be lower, to mean none.
type atLeast struct {
	lowest int
	number *int
}

func (f atLeast) Type() string   { return "int" }
func (f atLeast) String() string { return strconv.Itoa(*f.number) }

func (f atLeast) Set(text string) (err error) {
	if *f.number, err = strconv.Atoi(text); err != nil || *f.number < f.lowest {
		return fmt.Errorf("give a whole number from %d up", f.lowest)
	}
	return nil
}

func addLimitFlag(command *cobra.Command, limit *int, usual int) {
	*limit = usual
	command.Flags().Var(atLeast{0, limit}, "limit", "show at most `N`; 0 is no limit")
}

func addJSONFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print JSON")
}
