package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/restore"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newSnapshotCommand) }

type snapshotOptions struct {
	restore.Options
	store  string
	limit  int
	asJSON bool
}

func newSnapshotCommand(a *app) *cobra.Command {
	var options snapshotOptions
	command := &cobra.Command{
		Use: "snapshot", GroupID: groupKeep,
		Short:   "List the states of Goose's store that were archived, and write one back",
		Example: "  hansard snapshot list\n  hansard snapshot restore --to ./restored",
	}
	list := &cobra.Command{
		Use: "list", Args: cobra.NoArgs,
		Short:   "List each store's snapshots, latest first",
		Example: "  hansard snapshot list\n  hansard snapshot list --store laptop --limit 0",
		RunE:    a.brief(func(ctx context.Context, _ []string) error { return runSnapshotList(ctx, a, options) }),
	}
	addLimitFlag(list, &options.limit, 50)
	write := &cobra.Command{
		Use: "restore [SNAPSHOT] --to DIR", Args: cobra.MaximumNArgs(1),
		Short: "Write sessions.db and the legacy files as they were, by default at the latest complete snapshot",
		Example: `  hansard snapshot restore --to ./restored
  hansard snapshot restore 12 --to ./before-the-clear
  hansard snapshot restore --with-removed --to ./everything`,
		RunE: a.brief(func(ctx context.Context, args []string) error { return runSnapshotRestore(ctx, a, args, options) }),
	}
	write.Flags().StringVar(&options.To, "to", "", "the `folder` to write into; no file is ever overwritten")
	write.Flags().BoolVar(&options.WithRemoved, "with-removed", false, "also put back the sessions that Goose has lost")
	for _, child := range []*cobra.Command{list, write} {
		child.Flags().StringVar(&options.store, "store", "", "the `store`: its id, path, folder or machine")
		addJSONFlag(child, &options.asJSON)
		command.AddCommand(child)
	}
	return command
}

const noSnapshots = "the archive has no snapshots yet: run `hansard import`"

func findStores(ctx context.Context, a *app, name string) ([]restore.Store, error) {
	all, err := restore.Stores(ctx, a.archive.Archive, a.archive.Sources)
	if err != nil && len(all) > 0 && ctx.Err() == nil {
		a.notef("warning: %v", err)
		err = nil
	}
	matching := restore.Matching(all, name)
	if err == nil && len(matching) == 0 && len(all) > 0 {
		err = fmt.Errorf("the archive has no store %q; it has:%s", name, describeStores(all))
	}
	return matching, err
}

func describeStore(store restore.Store) string {
	return terminal.Line(fmt.Sprintf("%s %s on %s", store.Name(), store.Header.Store, store.Header.Machine))
}

func describeStores(stores []restore.Store) string {
	return "\n  " + strings.Join(describeEach(stores, func(store restore.Store) string {
		// A machine that was set up anew has two stores of one path.
		if snapshots := store.List(); len(snapshots) > 0 {
			return describeStore(store) + ", latest snapshot " + terminal.Time(snapshots[len(snapshots)-1].Time)
		}
		return describeStore(store)
	}), "\n  ")
}

func runSnapshotList(ctx context.Context, a *app, options snapshotOptions) error {
	stores, err := findStores(ctx, a, options.store)
	if err != nil {
		return err
	}
	all := []restore.Snapshot{}
	for _, store := range stores {
		snapshots := store.List()
		if slices.Reverse(snapshots); options.limit > 0 {
			snapshots = snapshots[:min(len(snapshots), options.limit)]
		}
		if all = append(all, snapshots...); !options.asJSON {
			printSnapshots(a, store, snapshots)
		}
	}
	if options.asJSON {
		return terminal.JSON(a.out, all)
	} else if len(stores) == 0 {
		a.notef("note: %s", noSnapshots)
	}
	return nil
}

func printSnapshots(a *app, store restore.Store, snapshots []restore.Snapshot) {
	rows := make([][]string, len(snapshots))
	for i, s := range snapshots {
		state := "complete"
		if s.Partial {
			state = "partial"
		}
		rows[i] = []string{strconv.Itoa(s.Number), terminal.Time(s.Time), strconv.Itoa(s.Sessions), strconv.Itoa(s.Changed), strconv.Itoa(s.Removed), state}
	}
	a.out.Printf("%s\n", a.out.Paint(terminal.Bold, "Store "+describeStore(store)))
	a.out.Table([]terminal.Column{
		{Title: "SNAPSHOT", Right: true}, {Title: "TAKEN"}, {Title: "SESSIONS", Right: true},
		{Title: "CHANGED", Right: true}, {Title: "REMOVED", Right: true}, {Title: "STATE"},
	}, rows)
	if len(snapshots) < len(store.Snapshots) {
		a.notef("The latest %d of %d are shown; --limit 0 shows all.", len(snapshots), len(store.Snapshots))
	}
}

func runSnapshotRestore(ctx context.Context, a *app, args []string, options snapshotOptions) (err error) {
	if len(args) > 0 {
		if options.Snapshot, err = strconv.Atoi(args[0]); err != nil || options.Snapshot < 1 {
			return usagef("%q is not the number of a snapshot; `hansard snapshot list` shows them", args[0])
		}
	}
	if options.To == "" {
		return usagef("name the folder to write into with --to")
	}
	stores, err := findStores(ctx, a, options.store)
	switch {
	case err != nil:
		return err
	case len(stores) == 0:
		return errors.New(noSnapshots)
	case len(stores) > 1:
		return usagef("choose one of these stores with --store:%s", describeStores(stores))
	}
	var finish func()
	options.Progress, finish = terminal.Progress("Restoring")
	report, err := stores[0].Restore(ctx, options.Options)
	if finish(); err != nil {
		return err
	}
	if options.asJSON {
		err = terminal.JSON(a.out, report)
	} else {
		printRestored(a, report)
	}
	if noteRestored(a, report, options.Snapshot == 0); err == nil && len(report.Missing) > 0 {
		return errPartial
	}
	return err
}

func printRestored(a *app, report *restore.Report) {
	a.out.Printf("Restored snapshot %d of %s to %s: %s in %s", report.Snapshot.Number, terminal.Time(report.Snapshot.Time),
		terminal.Line(report.Folder), terminal.Plural(report.Sessions, "session"), terminal.Plural(len(report.Files), "file"))
	if report.PutBack > 0 {
		a.out.Printf(", with %d that Goose had lost", report.PutBack)
	}
	a.out.Printf(".\n")
	for _, renamed := range report.Renamed {
		a.out.Printf("%s\n", terminal.Line(fmt.Sprintf("%s was %s and is now %s", renamed.ID, renamed.SourceID, renamed.NewID)))
	}
}

func noteRestored(a *app, report *restore.Report, byDefault bool) {
	for _, loss := range slices.Concat(report.Dropped, report.Missing) {
		if loss.ID != "" {
			loss.Reason = fmt.Sprintf("%s (%s): %s", loss.ID, loss.SourceID, loss.Reason)
		}
		a.notef("warning: %s", terminal.Line(loss.Reason))
	}
	if len(report.Missing) > 0 {
		a.notef("`hansard verify --repair` mends what Goose still has.")
	}
	if report.Snapshot.Partial {
		a.notef("This snapshot is partial: sessions that it did not read are as an earlier import saw them.")
	} else if byDefault && report.Later != 0 {
		a.notef("Snapshot %d is newer, but partial. To use it, run this again with its number and another --to.", report.Later)
	}
	if report.Removed > 0 {
		a.notef("--with-removed would add %s that Goose has lost.", terminal.Plural(report.Removed, "session"))
	}
}
