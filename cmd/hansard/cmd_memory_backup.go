package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/terminal"
	"hansard/memory"
)

type memoryBackupOptions struct {
	projects       []string
	dryRun, asJSON bool
}

func newMemoryBackupCommand(a *app) *cobra.Command {
	var options memoryBackupOptions
	command := &cobra.Command{
		Use: "backup", Args: cobra.NoArgs, Short: "Archive the instruction files that have changed",
		Example: "  hansard memory backup\n  hansard memory backup --project .",
		RunE:    a.brief(func(ctx context.Context, _ []string) error { return runMemoryBackup(ctx, a, options) }),
	}
	command.Flags().StringArrayVar(&options.projects, "project", nil, "also this `folder`, now and from now on")
	command.Flags().BoolVar(&options.dryRun, "dry-run", false, "say what would be backed up, and archive nothing")
	addJSONFlag(command, &options.asJSON)
	return command
}

func runMemoryBackup(ctx context.Context, a *app, options memoryBackupOptions) error {
	seen, err := seenWithProjects(a, options.projects)
	if err == nil && !options.dryRun {
		err = config.Remember(a.home, seen)
	}
	if err != nil {
		return err
	}
	places, err := a.keeper().Places(ctx)
	if err != nil {
		return err
	}
	places.Seen.Add(seen)
	found := memory.Find(places)
	report, err := a.keeper().BackUp(ctx, places, found, options.dryRun)
	if err != nil {
		return err
	}
	if options.asJSON {
		err = terminal.JSON(a.out, report)
	} else {
		printMemoryBackup(a, report, options.dryRun)
	}
	if len(found.Files) == 0 {
		a.notef("No instruction files found. `hansard import` makes Goose's projects known, and `--project DIR` adds one.")
	}
	if err == nil && slices.ContainsFunc(report.Skipped, func(skip memory.Skip) bool { return skip.Failed }) {
		return errPartial
	}
	return err
}

func seenWithProjects(a *app, projects []string) (config.Seen, error) {
	seen := config.Environment()
	for _, project := range projects {
		folder, err := config.Absolute(project)
		if err != nil {
			return seen, err
		}
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return seen, fmt.Errorf("--project %s is not a folder", folder)
		}
		if a.config.Excludes(folder) {
			return seen, fmt.Errorf("--project %s is excluded in %s", folder, config.Path(a.home))
		}
		seen.Projects = append(seen.Projects, folder)
	}
	return seen, nil
}

func printMemoryBackup(a *app, report memory.Report, dryRun bool) {
	if dryRun {
		a.out.Printf("Dry run: ")
	}
	a.out.Printf("%d added, %d updated, %d unchanged, %d deleted, %d skipped\n", report.Added, report.Updated, report.Unchanged, report.Deleted, len(report.Skipped))
	if report.LeftOut > 0 {
		a.notef("Left out, because forgotten: %s.", terminal.Plural(report.LeftOut, "file"))
	}
	for _, skip := range report.Skipped {
		a.notef("skipped %s: %s", terminal.Line(skip.Path), skip.Reason)
	}
}

// backUpMemory is a backup with no report, for a verb that does it on the side.
func (a *app) backUpMemory(ctx context.Context) error {
	places, err := a.keeper().Places(ctx)
	if err == nil {
		_, err = a.keeper().BackUp(ctx, places, memory.Find(places), false)
	}
	return err
}
