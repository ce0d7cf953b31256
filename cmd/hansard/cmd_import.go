package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hansard/importer"
	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/sources"
)

func init() { verbs = append(verbs, newImportCommand) }

type importOptions struct {
	source, since                string
	dryRun, explainSkips, asJSON bool
}

func newImportCommand(a *app) *cobra.Command {
	var options importOptions
	command := &cobra.Command{
		Use: "import", GroupID: groupKeep, Args: cobra.NoArgs,
		Short: "Archive and index what is new in Goose's sessions",
		Example: `  hansard import
  hansard import --source goose --since 30d
  hansard import --dry-run --explain-skips`,
		RunE: a.brief(func(ctx context.Context, _ []string) error { return runImport(ctx, a, options) }),
	}
	flags := command.Flags()
	flags.StringVar(&options.source, "source", "", "import this `harness`, even if the settings do not follow it")
	flags.StringVar(&options.since, "since", "all", "only sessions active from this `time`: all, a span (12h, 30d) or a date")
	flags.BoolVar(&options.dryRun, "dry-run", false, "say what would be imported, and archive nothing")
	flags.BoolVar(&options.explainSkips, "explain-skips", false, "list each skipped session with the reason")
	addJSONFlag(command, &options.asJSON)
	return command
}

func runImport(ctx context.Context, a *app, options importOptions) error {
	start := time.Now()
	since, err := query.ParseSince(options.since, start)
	if err = cmp.Or(err, checkSource(options.source)); err != nil {
		return usageError{err}
	}
	if err := a.checkSources(); err != nil {
		return err
	}
	chosen := a.followed()
	if options.source != "" {
		chosen = slices.DeleteFunc(harnesses(), func(source sources.Source) bool { return source.Name() != options.source })
	}
	progress, finish := terminal.Progress("Importing")
	report, err := a.archive.Import(ctx, importer.Options{Sources: chosen, Since: since, DryRun: options.dryRun, Progress: progress})
	if finish(); err != nil {
		return err
	}
	if options.asJSON {
		err = terminal.JSON(a.out, report)
	} else if len(report.Stores) > 0 && (report.Failure() == nil || len(report.Skipped) > 0) {
		printImport(a, report, options, time.Since(start))
	}
	noteStores(a, report, len(chosen))
	if err = cmp.Or(err, report.Failure()); err == nil && report.Partial() {
		return errPartial
	}
	return err
}

func printImport(a *app, report *importer.Report, options importOptions, took time.Duration) {
	counts := []string{fmt.Sprintf("%d added, %d updated, %d unchanged, %d skipped", report.Added, report.Updated, report.Unchanged, len(report.Skipped))}
	if report.LeftOut > 0 {
		counts = append(counts, fmt.Sprintf("%d left out", report.LeftOut))
	}
	if report.Removed > 0 {
		counts = append(counts, fmt.Sprintf("%d removed in Goose and kept here", report.Removed))
	}
	if options.dryRun {
		a.out.Printf("Dry run: %s\n", strings.Join(counts, ", "))
	} else {
		a.out.Printf("%s (%.1f s)\n", strings.Join(counts, ", "), took.Seconds())
	}
	if options.explainSkips {
		for _, skip := range report.Skipped {
			a.out.Printf("  %s: %s\n", terminal.Line(skip.SourceID), terminal.Line(skip.Reason))
		}
	} else if len(report.Skipped) > 0 {
		a.notef("`hansard import --explain-skips` says why.")
	}
}

const noSources = "No source is enabled. Run `hansard config sources auto` to follow every harness."

func noteStores(a *app, report *importer.Report, sourceCount int) {
	switch {
	case sourceCount == 0:
		a.notef(noSources)
	case len(report.Stores) == 0:
		a.notef("No Goose history found. Looked in:")
		for _, path := range report.Searched {
			a.notef("  %s", filepath.Dir(path))
		}
		a.notef("If it is elsewhere, set HANSARD_GOOSE_DIR to its sessions folder.")
	}
	for _, store := range report.Stores {
		if store.Error != "" && report.Failure() == nil {
			a.notef("warning: %s: %s", store.Path, store.Error)
		} else if store.Error == "" && store.Sessions == 0 {
			a.notef("%s holds no sessions.", filepath.Dir(store.Path))
		}
	}
}
