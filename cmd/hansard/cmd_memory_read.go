package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/memory"
)

// versionFlags choose a machine's file and one of its versions.
type versionFlags struct {
	at, machine string
	number      int
	asJSON      bool
}

func (f *versionFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.machine, "machine", "", "the files of this `machine`")
	addJSONFlag(command, &f.asJSON)
}

func (f *versionFlags) addWithMoment(command *cobra.Command) {
	f.add(command)
	command.Flags().StringVar(&f.at, "at", "", "the version in force at this `time`: a span back (12h, 30d), a date or a time")
	command.Flags().Var(atLeast{1, &f.number}, "version", "version `N`, counted from 1")
	command.MarkFlagsMutuallyExclusive("at", "version")
}

func (f versionFlags) moment() (memory.Moment, error) {
	at, err := query.ParseUntil(f.at, time.Now())
	if err != nil {
		return memory.Moment{}, usageError{err}
	}
	return memory.Moment{Number: f.number, At: at}, nil
}

func (f versionFlags) find(ctx context.Context, a *app, name string) (memory.Record, memory.Moment, error) {
	moment, err := f.moment()
	if err != nil {
		return memory.Record{}, moment, err
	}
	records, err := a.keeper().List(ctx, query.Filter{Machine: f.machine})
	if err != nil {
		return memory.Record{}, moment, err
	}
	record, err := memory.One(records, name)
	return record, moment, err
}

const memoryNameHelp = "\nPATH is the file's path, the end of it, or its id in `hansard memory list`."

func newMemoryShowCommand(a *app) *cobra.Command {
	var flags versionFlags
	command := &cobra.Command{
		Use: "show PATH", Args: cobra.ExactArgs(1), Short: "Print a version of an instruction file",
		Long:    "Print a version of an instruction file, by default the latest." + memoryNameHelp,
		Example: "  hansard memory show AGENTS.md\n  hansard memory show ~/.config/goose/.goosehints --at 2026-06-01",
		RunE:    a.brief(func(ctx context.Context, args []string) error { return runMemoryShow(ctx, a, args[0], flags) }),
	}
	flags.addWithMoment(command)
	return command
}

func runMemoryShow(ctx context.Context, a *app, name string, flags versionFlags) error {
	record, moment, err := flags.find(ctx, a, name)
	if err != nil {
		return err
	}
	version, err := a.keeper().Version(ctx, record, moment)
	if err != nil {
		return err
	}
	if flags.asJSON {
		return terminal.JSON(a.out, struct {
			memory.Record
			memory.Version
			Blanked bool   `json:"blanked"`
			Content string `json:"content"`
		}{record, version, version.Blanked, string(version.Content)})
	}
	a.out.Printf("%s", a.fileText(string(version.Content)))
	if moment == (memory.Moment{}) && version.Number < record.Versions {
		a.notef("warning: this is version %d; the later ones are damaged.", version.Number)
	}
	if record.Deleted {
		a.notef("The file has been deleted; `hansard memory restore %s` puts it back.", record.ID)
	}
	return nil
}

// fileText is exact in a pipe, and inert on a terminal.
func (a *app) fileText(text string) string {
	if a.out.IsTerminal {
		return terminal.Clean(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return text
}

func newMemoryHistoryCommand(a *app) *cobra.Command {
	var flags versionFlags
	command := &cobra.Command{
		Use: "history PATH", Args: cobra.ExactArgs(1), Short: "List the versions of an instruction file",
		Long: "List the versions of an instruction file." + memoryNameHelp, Example: "  hansard memory history AGENTS.md",
		RunE: a.brief(func(ctx context.Context, args []string) error { return runMemoryHistory(ctx, a, args[0], flags) }),
	}
	flags.add(command)
	return command
}

func runMemoryHistory(ctx context.Context, a *app, name string, flags versionFlags) error {
	record, _, err := flags.find(ctx, a, name)
	if err != nil {
		return err
	}
	versions, err := a.keeper().Versions(ctx, record)
	if err != nil {
		return err
	}
	if flags.asJSON {
		return terminal.JSON(a.out, struct {
			memory.Record
			History []memory.Version `json:"history"`
		}{record, versions})
	}
	var rows [][]string
	for _, version := range versions {
		size := terminal.Bytes(int64(len(version.Content)))
		if version.Lost {
			size = "damaged"
		}
		rows = append(rows, []string{strconv.Itoa(version.Number), version.At.Local().Format(time.DateTime), size})
	}
	if record.Deleted {
		rows = append(rows, []string{"", record.DeletedAt.Local().Format(time.DateTime), "deleted"})
	}
	a.heading(record.ID, record.Path)
	a.out.Table([]terminal.Column{{Title: "VERSION", Right: true}, {Title: "ARCHIVED"}, {Title: "SIZE", Right: true}}, rows)
	return nil
}

func newMemoryDiffCommand(a *app) *cobra.Command {
	var flags versionFlags
	var to int
	command := &cobra.Command{
		Use: "diff PATH", Args: cobra.ExactArgs(1), Short: "Show what changed in an instruction file",
		Long: "Show what changed in an instruction file: by default its last change, which may be one that is not backed up yet." + memoryNameHelp,
		Example: `  hansard memory diff AGENTS.md
  hansard memory diff AGENTS.md --at 7d              # a week ago against now
  hansard memory diff AGENTS.md --version 1 --to 3`,
		RunE: a.brief(func(ctx context.Context, args []string) error { return runMemoryDiff(ctx, a, args[0], flags, to) }),
	}
	flags.addWithMoment(command)
	command.Flags().Var(atLeast{1, &to}, "to", "compare with version `N` instead of the present")
	return command
}

func runMemoryDiff(ctx context.Context, a *app, name string, flags versionFlags, to int) error {
	record, moment, err := flags.find(ctx, a, name)
	if err != nil {
		return err
	}
	before, after, err := a.keeper().Compare(ctx, record, moment, to)
	if err != nil {
		return err
	}
	diff := udiff.Unified(diffLabel(before), diffLabel(after), string(before.Content), string(after.Content))
	if flags.asJSON {
		return terminal.JSON(a.out, struct {
			Path string `json:"path"`
			From int    `json:"from"`
			To   int    `json:"to"`
			Diff string `json:"diff"`
		}{record.Path, before.Number, after.Number, diff})
	}
	if diff == "" {
		a.notef("No difference. `hansard memory history %s` lists the versions.", record.ID)
	}
	styles := map[byte]terminal.Style{'-': terminal.Red, '+': terminal.Green, '@': terminal.Cyan}
	for line := range strings.Lines(a.fileText(diff)) {
		a.out.Printf("%s\n", a.out.Paint(styles[line[0]], strings.TrimSuffix(line, "\n")))
	}
	return nil
}

func diffLabel(version memory.Version) string {
	if version.Number == 0 {
		return version.Path + "\tnow"
	}
	return fmt.Sprintf("%s\tversion %d, %s", version.Path, version.Number, terminal.Time(version.At))
}
