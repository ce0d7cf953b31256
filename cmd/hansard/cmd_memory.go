package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/memory"
)

func init() { verbs = append(verbs, newMemoryCommand) }

func (a *app) keeper() memory.Keeper { return memory.Keeper{Archive: a.archive, Settings: a.config} }

func newMemoryCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "memory", GroupID: groupKeep, Short: "Keep versions of Goose's hints, memories, skills and recipes",
		Example: `  hansard memory backup
  hansard memory list
  hansard memory diff .goosehints
  hansard memory restore .goosehints --at 2d
  hansard search --in memory tabs`,
	}
	command.AddCommand(newMemoryBackupCommand(a), newMemoryListCommand(a), newMemoryShowCommand(a),
		newMemoryHistoryCommand(a), newMemoryDiffCommand(a), newMemoryRestoreCommand(a))
	return command
}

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
		_, err = config.Remember(a.home, seen)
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

func newMemoryListCommand(a *app) *cobra.Command {
	var filters filterFlags
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Args: cobra.NoArgs, Short: "List the archived instruction files",
		Example: "  hansard memory list\n  hansard memory list --kind skill --folder .",
		RunE:    a.brief(func(ctx context.Context, _ []string) error { return runMemoryList(ctx, a, filters, asJSON) }),
	}
	command.Flags().StringVar(&filters.Kind, "kind", "", "only this `kind`: "+memoryKinds)
	command.Flags().StringVar(&filters.Folder, "folder", "", "only those of projects in this `folder` or below it")
	command.Flags().StringVar(&filters.Machine, "machine", "", "only those of this `machine`")
	addJSONFlag(command, &asJSON)
	return command
}

const memoryKinds = "hints, import, memory, moim, skill, agent, recipe, prompt, nest"

func runMemoryList(ctx context.Context, a *app, filters filterFlags, asJSON bool) error {
	filter, err := filters.parse()
	if err != nil {
		return err
	}
	if filter.Kind != "" && !slices.Contains(strings.Split(memoryKinds, ", "), filter.Kind) {
		return usagef("unknown kind %q: use %s", filter.Kind, memoryKinds)
	}
	records, err := a.keeper().List(ctx, filter)
	switch {
	case err != nil:
		return err
	case asJSON:
		return terminal.JSON(a.out, records)
	case len(records) == 0 && filter != (query.Filter{}):
		a.notef("No instruction file matches. `hansard memory list` shows them all.")
		return nil
	case len(records) == 0:
		a.notef("No instruction files are archived. Run `hansard memory backup`.")
		return nil
	}
	var rows [][]string
	for _, r := range records {
		rows = append(rows, []string{r.ID, string(r.Kind), r.Scope, strconv.Itoa(r.Versions), terminal.Time(r.UpdatedAt), describeRecord(r)})
	}
	a.out.Table([]terminal.Column{
		{Title: "ID", Style: terminal.Cyan}, {Title: "KIND"}, {Title: "SCOPE"}, {Title: "VERSIONS", Right: true}, {Title: "CHANGED"}, {Title: "PATH"},
	}, rows)
	return nil
}

func describeRecord(record memory.Record) string {
	text := record.Path
	if !record.Local {
		text = record.Machine + ":" + text
	}
	if record.Deleted {
		text += " (deleted)"
	}
	return text
}

func showInstructions(ctx context.Context, a *app, c query.Conversation, asJSON bool) error {
	known, err := a.keeper().KnownDuring(ctx, c)
	switch {
	case err != nil:
		return err
	case asJSON:
		return terminal.JSON(a.out, known)
	case len(known) == 0:
		a.notef("No instruction file had been backed up by the time of %s. `hansard watcher install` keeps them from now on.", c.ID)
		return nil
	}
	var rows [][]string
	for _, k := range known {
		rows = append(rows, []string{k.ID, string(k.Kind), fmt.Sprintf("%d of %d", k.Version, k.Versions), terminal.Time(k.ArchivedAt), k.Path})
	}
	a.out.Table([]terminal.Column{{Title: "ID", Style: terminal.Cyan}, {Title: "KIND"}, {Title: "VERSION"}, {Title: "ARCHIVED"}, {Title: "PATH"}}, rows)
	a.notef("Read one with `hansard memory show %s --version %d`.", known[0].ID, known[0].Version)
	return nil
}
