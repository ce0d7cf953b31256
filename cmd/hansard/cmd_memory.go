package main

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/memory"
)

func init() { verbs = append(verbs, newMemoryCommand) }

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
