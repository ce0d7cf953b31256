package main

import (
	"cmp"
	"path/filepath"
	"slices"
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
	filter, now := f.Filter, time.Now()
	var sinceErr, untilErr, folderErr, fileErr error
	filter.Since, sinceErr = query.ParseSince(f.since, now)
	filter.Until, untilErr = query.ParseUntil(f.until, now)
	// A path from another operating system is already whole.
	if folder := filter.Folder; folder != "" && !strings.HasPrefix(folder, "/") && !strings.Contains(folder, `:\`) {
		filter.Folder, folderErr = config.Absolute(folder)
	}
	if file := filepath.ToSlash(filter.File); strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		filter.File, fileErr = config.Absolute(filter.File)
	}
	if err := cmp.Or(sinceErr, untilErr, folderErr, fileErr, checkSource(filter.Source)); err != nil {
		return filter, usageError{err}
	}
	return filter, nil
}

func checkSource(name string) error {
	if name != "" && !slices.Contains(harnessNames(), name) {
		return usagef("unknown source %q: use %s", name, strings.Join(harnessNames(), ", "))
	}
	return nil
}

func checkLimit(limit int) error {
	if limit < 0 {
		return usagef("--limit cannot be negative; 0 is no limit")
	}
	return nil
}
