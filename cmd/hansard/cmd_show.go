package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/memory"
)

func init() { verbs = append(verbs, newShowCommand) }

type showOptions struct {
	version               query.Version
	messages              string
	last                  int
	full, noPager, asJSON bool
	instructions          bool
}

func newShowCommand(a *app) *cobra.Command {
	var options showOptions
	command := &cobra.Command{
		Use: "show ID", GroupID: groupRead, Args: cobra.ExactArgs(1),
		Short: "Read a conversation, with the turns that Goose erased",
		Long:  "Read a conversation, with the turns that Goose erased.\nID is hansard's id or the start of it, Goose's id, or \"last\".",
		Example: `  hansard show last
  hansard show 3fa9 --messages 12-20 --full
  hansard show 20260630_2 --revision 1`,
		RunE: a.brief(func(ctx context.Context, args []string) error { return runShow(ctx, a, args[0], options) }),
	}
	flags := command.Flags()
	flags.Var(atLeast{1, &options.version.Revision}, "revision", "show only what revision `N` held")
	flags.StringVar(&options.version.Copy, "copy", "", "show this `copy` of a conversation that was met twice")
	flags.StringVar(&options.messages, "messages", "", "show this `range` of messages: 12, 12-20, 12- or -20")
	flags.Var(atLeast{0, &options.last}, "last", "show the last `N` messages")
	flags.BoolVar(&options.full, "full", false, "unfold tool calls and reasoning, and add what Goose wrote for the model")
	flags.BoolVar(&options.instructions, "instructions", false, "list the versions of the instruction files known at its time instead")
	flags.BoolVar(&options.noPager, "no-pager", false, "do not use a pager")
	command.MarkFlagsMutuallyExclusive("messages", "last")
	addJSONFlag(command, &options.asJSON)
	return command
}

func runShow(ctx context.Context, a *app, id string, options showOptions) error {
	first, last, err := parseRange(options.messages)
	if err != nil {
		return usagef("give messages as --messages 12, 12-20, 12- or -20, or as --last 10")
	}
	t, err := a.archive.Open(ctx, id, options.version)
	if err != nil {
		return err
	}
	defer t.Close()
	if t.Source == memory.SourceName && !options.asJSON {
		return runMemoryShow(ctx, a, t.ID, versionFlags{number: options.version.Revision})
	}
	if options.instructions {
		return showInstructions(ctx, a, t.Conversation, options.asJSON)
	}
	from, to := t.Range(first, last)
	if options.last > 0 {
		from = max(0, to-options.last)
	}
	if from >= to && options.messages != "" {
		return fmt.Errorf("revision %d of %s has %s", t.Revision, t.ID, terminal.Plural(t.Messages, "message"))
	}
	if options.asJSON {
		return terminal.JSON(a.out, struct {
			*query.Transcript
			Messages []query.Message `json:"transcript"`
		}{t, slices.AppendSeq([]query.Message{}, t.Each(from, to))})
	}
	if a.noteIfBehind(ctx); !options.noPager {
		a.out.Page()
	}
	printOverview(a.out, t, options.full)
	printer := &terminal.Transcript{Output: a.out, Full: options.full, Delegated: t.Kind == conversation.KindSubAgent}
	// A message that was asked for by itself is shown even if Goose injected it.
	printer.Injected = options.messages != "" && first == last
	for message := range t.Each(from, to) {
		if printer.Print(message); a.out.Closed() || ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

func parseRange(text string) (first, last int, err error) {
	from, to, isRange := strings.Cut(strings.Replace(text, ":", "-", 1), "-")
	if !isRange {
		to = from
	}
	first, last = 1, math.MaxInt32
	if from != "" {
		first, err = strconv.Atoi(from)
	}
	if to != "" && err == nil {
		last, err = strconv.Atoi(to)
	}
	if err == nil && (first < 1 || last < first) {
		err = strconv.ErrRange
	}
	return first, last, err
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
