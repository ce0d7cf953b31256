package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"hansard/importer"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newIndexCommand) }

func newIndexCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "index", GroupID: groupKeep, Short: "Rebuild or shrink the catalog and the search index",
		Example: "  hansard index rebuild\n  hansard index optimize",
	}
	add := func(use, short string, options importer.RebuildOptions) {
		var asJSON bool
		child := &cobra.Command{
			Use: use, Short: short, Args: cobra.NoArgs, Example: "  hansard index " + use,
			RunE: a.brief(func(ctx context.Context, _ []string) error { return runRebuild(ctx, a, options, asJSON) }),
		}
		addJSONFlag(child, &asJSON)
		command.AddCommand(child)
	}
	add("rebuild", "Make catalog and index again from the logs alone", importer.RebuildOptions{})
	add("optimize", "Merge the index into its smallest and quickest form", importer.RebuildOptions{Merged: true})
	return command
}

func runRebuild(ctx context.Context, a *app, options importer.RebuildOptions, asJSON bool) error {
	start := time.Now()
	progress, finish := terminal.Progress("Indexing")
	options.Progress = progress
	err := a.archive.Rebuild(ctx, options)
	if finish(); err != nil {
		return err
	}
	status, err := a.archive.Status(ctx, nil)
	if err != nil {
		return err
	} else if asJSON {
		return terminal.JSON(a.out, status)
	}
	a.out.Printf("Indexed %s in %s (%.1f s)\n", terminal.Plural(status.Conversations, "conversation"), terminal.Bytes(status.IndexBytes), time.Since(start).Seconds())
	return nil
}
