package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"hansard/internal/query"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newStatusCommand) }

func newStatusCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "status", GroupID: groupKeep, Args: cobra.NoArgs,
		Short: "Say what the archive holds, and whether it is current", Example: "  hansard status",
		RunE: a.brief(func(ctx context.Context, _ []string) error {
			status, err := a.archive.Status(ctx, a.followed())
			if err != nil {
				return err
			} else if asJSON {
				return terminal.JSON(a.out, status)
			}
			printArchiveStatus(a.out, status)
			printStoreStatus(a.out, status)
			return nil
		}),
	}
	addJSONFlag(command, &asJSON)
	return command
}

func printArchiveStatus(out *terminal.Output, status query.Status) {
	out.Printf("Archive  %s\n", terminal.Line(status.Home))
	out.Printf("  %s, %s, %s, %s\n", terminal.Plural(status.Conversations, "conversation"), terminal.Plural(status.Messages, "message"),
		terminal.Plural(status.Revisions, "revision"), terminal.Plural(status.MemoryFiles, "memory file"))
	if !status.Last.IsZero() {
		out.Printf("  active from %s to %s\n", terminal.Time(status.First), terminal.Time(status.Last))
	}
	out.Printf("  logs %s, catalog %s, index %s\n", terminal.Bytes(status.LogBytes), terminal.Bytes(status.CatalogBytes), terminal.Bytes(status.IndexBytes))
	if status.Removed > 0 {
		out.Printf("  %s removed in Goose and kept here\n", terminal.Plural(status.Removed, "conversation"))
	}
	if status.UnknownBlocks > 0 {
		out.Printf("  %s of unknown type, kept in the logs\n", terminal.Plural(status.UnknownBlocks, "block"))
	}
	if status.Damaged > 0 {
		out.Printf("  %s\n", out.Paint(terminal.Yellow, terminal.Plural(status.Damaged, "conversation")+" with damage; `hansard list` marks them"))
	}
}

func printStoreStatus(out *terminal.Output, status query.Status) {
	for _, store := range status.Stores {
		out.Printf("Store    %s (%s)\n", terminal.Line(store.Path), store.Source)
		if !store.ImportedAt.IsZero() {
			out.Printf("  imported %s; %s, %d skipped\n", terminal.Time(store.ImportedAt), terminal.Plural(store.Snapshots, "snapshot"), len(store.Skipped))
		}
		if store.Error != "" {
			out.Printf("  %s\n", out.Paint(terminal.Red, terminal.Line(store.Error)))
		}
		if store.Behind {
			out.Printf("  %s\n", out.Paint(terminal.Yellow, "newer than the archive; run `hansard import`"))
		} else if !store.Exists {
			out.Printf("  no longer there; what was archived is kept\n")
		}
	}
	if len(status.Stores) == 0 && len(status.Searched) == 0 {
		out.Printf("%s\n", noSources)
	} else if len(status.Stores) == 0 {
		out.Printf("No store found. Looked in:\n")
		for _, path := range status.Searched {
			out.Printf("  %s\n", terminal.Line(filepath.Dir(path)))
		}
	}
}
