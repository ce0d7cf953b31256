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
	"hansard/sources"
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
	}
	command.RunE = a.brief(func(ctx context.Context, args []string) error {
		if command.Flags().Changed("revision") && options.version.Revision < 1 {
			return usagef("revisions count from 1")
		}
		return runShow(ctx, a, args[0], options)
	})
	flags := command.Flags()
	flags.IntVar(&options.version.Revision, "revision", 0, "show only what revision `N` held")
	flags.StringVar(&options.version.Copy, "copy", "", "show this `copy` of a conversation that was met twice")
	flags.StringVar(&options.messages, "messages", "", "show this `range` of messages: 12, 12-20, 12- or -20")
	flags.IntVar(&options.last, "last", 0, "show the last `N` messages")
	flags.BoolVar(&options.full, "full", false, "unfold tool calls and reasoning, and add what Goose wrote for the model")
	flags.BoolVar(&options.instructions, "instructions", false, "list the versions of the instruction files known at its time instead")
	flags.BoolVar(&options.noPager, "no-pager", false, "do not use a pager")
	command.MarkFlagsMutuallyExclusive("messages", "last")
	addJSONFlag(command, &options.asJSON)
	return command
}

func runShow(ctx context.Context, a *app, id string, options showOptions) error {
	first, last, err := parseRange(options.messages)
	if err != nil || options.last < 0 {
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

// shortList is how many files, commits or children the overview names unless it is full.
const shortList = 8

func printOverview(out *terminal.Output, t *query.Transcript, full bool) {
	out.Printf("%s\n", out.Paint(terminal.Bold, terminal.Line(labels(t.Conversation)+terminal.Title(t.Title))))
	line := func(label string, values ...string) {
		values = slices.DeleteFunc(values, func(value string) bool { return value == "" })
		if extra := len(values) - shortList; extra > 0 && !full {
			values = append(values[:shortList:shortList], fmt.Sprintf("and %d more", extra))
		}
		if len(values) > 0 {
			out.Printf("%s %s\n", out.Paint(terminal.Dim, fmt.Sprintf("%-10s", label)), terminal.Line(strings.Join(values, ", ")))
		}
	}
	line("id", fmt.Sprintf("%s (%s %s, %s), revision %d of %d", t.ID, t.Source, t.SourceID, t.Kind, t.Revision, t.Revisions))
	line("folder", t.Folder)
	line("time", terminal.Time(t.StartedAt)+" to "+terminal.Time(t.LastActiveAt))
	line("models", slices.Clone(t.Models)...)
	if t.Tokens().Known {
		line("usage", terminal.Count(t.Input)+" in", terminal.Count(t.Output)+" out", describeCost(t.Cost))
	}
	if settings := t.Settings; settings != nil {
		if line("schedule", settings.Schedule); settings.Recipe != nil {
			line("recipe", settings.Recipe.Title)
		}
		if full {
			line("provider", settings.Provider)
			line("mode", settings.Mode)
			line("extensions", describeEach(settings.Extensions, func(e conversation.Extension) string { return e.Name })...)
		}
	}
	named := func(c query.Conversation) string { return c.ID + " " + c.Title }
	if t.Parent != nil {
		line("parent", named(*t.Parent))
	}
	line("children", describeEach(t.Children, named)...)
	line("copies", describeEach(t.Copies, describeCopy)...)
	line("changed", describeEach(t.Files, func(file conversation.FileUse) string {
		if file.Action == conversation.FileRead {
			return ""
		}
		return file.Path
	})...)
	line("commits", describeEach(t.Commits, func(c conversation.Commit) string { return c.Hash + " " + c.Subject })...)
	if t.UnknownBlocks > 0 {
		line("unknown", terminal.Plural(t.UnknownBlocks, "block")+" of a type that this hansard cannot show, kept in the log")
	}
	line("damage", t.Damage)
	line("warning", t.Warnings)
}

func describeCost(cost conversation.Money) string {
	if !cost.Known {
		return "no cost recorded"
	}
	return "cost " + terminal.Money(cost)
}

func describeCopy(c query.Conversation) string { return query.CopyID(c) + " from " + whereMet(c) }

// whereMet tells a session's own file from the database that names its store.
func whereMet(c query.Conversation) string {
	if c.Key.Form == sources.File {
		return "its file beside " + c.Store + " on " + c.Machine
	}
	return c.Store + " on " + c.Machine
}

func describeEach[T any](items []T, describe func(T) string) []string {
	described := make([]string, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}
