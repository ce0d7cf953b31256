package main

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/memory"
)

type memoryRestoreOptions struct {
	versionFlags
	to                   string
	deleted, yes, dryRun bool
}

func newMemoryRestoreCommand(a *app) *cobra.Command {
	var options memoryRestoreOptions
	command := &cobra.Command{
		Use: "restore [PATH…]", Short: "Put instruction files back",
		Long: "Put instruction files back, by default all that are not marked deleted.\n" +
			"What would be replaced is backed up first." + memoryNameHelp + " A folder means the files in it.",
		Example: `  hansard memory restore .goosehints --version 2
  hansard memory restore ~/.config/goose --at 2026-06-01
  hansard memory restore --to ./recovered
  hansard memory restore --machine old-laptop`,
		RunE: a.brief(func(ctx context.Context, names []string) error { return runMemoryRestore(ctx, a, names, options) }),
	}
	options.addWithMoment(command)
	flags := command.Flags()
	flags.StringVar(&options.to, "to", "", "write below this `folder`, under the files' whole paths")
	flags.BoolVar(&options.deleted, "deleted", false, "without PATH, also the files that are marked deleted")
	flags.BoolVarP(&options.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&options.dryRun, "dry-run", false, "say what would be written, and write nothing")
	return command
}

func runMemoryRestore(ctx context.Context, a *app, names []string, options memoryRestoreOptions) error {
	files, err := filesToRestore(ctx, a, names, options)
	if err == nil && options.to != "" {
		options.to, err = config.Absolute(options.to)
	}
	if err != nil {
		return err
	}
	places, err := a.keeper().Places(ctx)
	if err != nil {
		return err
	}
	steps := memory.PlanRestore(places, files, options.to)
	if !options.asJSON {
		printSteps(a, steps)
	}
	if !options.dryRun {
		if err := carryOutRestore(ctx, a, places, steps, options); err != nil {
			return err
		}
	}
	if options.asJSON {
		err = terminal.JSON(a.out, steps)
	}
	if err == nil && slices.ContainsFunc(steps, func(step memory.Step) bool { return step.Action == memory.Refuse }) {
		return errors.New("some files were refused; restore them with --to DIR and merge them by hand")
	}
	return err
}

func filesToRestore(ctx context.Context, a *app, names []string, options memoryRestoreOptions) ([]memory.File, error) {
	moment, err := options.moment()
	if err != nil {
		return nil, err
	}
	records, err := recordsToRestore(ctx, a, names, options, moment)
	if err != nil {
		return nil, err
	}
	if moment.Number != 0 && len(records) > 1 {
		return nil, usagef("--version is for one file; use --at for several")
	}
	var files []memory.File
	for _, record := range records {
		version, err := a.keeper().Version(ctx, record, moment)
		switch {
		case err == nil:
			files = append(files, version.File)
		case len(records) == 1 || ctx.Err() != nil:
			return nil, err
		default:
			a.notef("left out: %v", err)
		}
	}
	if len(files) == 0 {
		a.notef("Nothing to restore. `hansard memory history PATH` lists a file's versions.")
	}
	return files, nil
}

func recordsToRestore(ctx context.Context, a *app, names []string, options memoryRestoreOptions, moment memory.Moment) ([]memory.Record, error) {
	all, err := a.keeper().List(ctx, query.Filter{Machine: options.machine})
	if err != nil {
		return nil, err
	}
	whose := "this machine"
	if options.machine == "" {
		all = slices.DeleteFunc(all, func(r memory.Record) bool { return !r.Local })
	} else {
		all, whose = memory.Inherited(all), strconv.Quote(options.machine)
	}
	if len(all) == 0 {
		return nil, errors.New("no instruction files of " + whose + " are archived; `hansard memory list` shows what is, and --machine chooses another's")
	}
	if len(names) > 0 {
		return memory.Several(all, names)
	}
	all = slices.CompactFunc(all, func(a, b memory.Record) bool { return a.Path == b.Path })
	count := len(all)
	all = slices.DeleteFunc(all, func(r memory.Record) bool {
		return r.Deleted && !options.deleted && (moment.At.IsZero() || r.DeletedAt.Before(moment.At))
	})
	if count > len(all) {
		a.notef("Left out: %s marked deleted. Add --deleted to restore them too.", terminal.Plural(count-len(all), "file"))
	}
	return all, nil
}

func printSteps(a *app, steps []memory.Step) {
	unchanged := 0
	for _, step := range steps {
		switch {
		case step.Action == memory.Unchanged:
			unchanged++
		case step.Reason != "":
			a.out.Printf("%-8s %s: %s\n", step.Action, terminal.Line(step.Path), terminal.Line(step.Reason))
		case step.Blanked:
			a.out.Printf("%-8s %s (its extension credentials are blank)\n", step.Action, terminal.Line(step.Path))
		default:
			a.out.Printf("%-8s %s\n", step.Action, terminal.Line(step.Path))
		}
	}
	if unchanged > 0 {
		a.out.Printf("%s already as archived\n", terminal.Plural(unchanged, "file"))
	}
}

func carryOutRestore(ctx context.Context, a *app, places memory.Places, steps []memory.Step, options memoryRestoreOptions) error {
	writes := slices.DeleteFunc(slices.Clone(steps), func(step memory.Step) bool { return !step.Writes() })
	if len(writes) == 0 {
		return nil
	}
	count := terminal.Plural(len(writes), "file")
	// New files in a folder that was named for them can harm nothing.
	harmless := options.to != "" && !slices.ContainsFunc(writes, func(step memory.Step) bool { return step.Action == memory.Replace })
	if !options.yes && !harmless {
		if err := a.questions(ctx).require("Write " + count + "? What is replaced is backed up first."); err != nil {
			return err
		}
	}
	err := memory.Restore(writes, func(files []memory.File) error { return a.keeper().Preserve(ctx, places, files) })
	if err == nil {
		a.notef("Restored %s.", count)
	}
	return err
}
