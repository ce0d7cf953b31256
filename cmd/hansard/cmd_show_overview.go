package main

import (
	"fmt"
	"slices"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

// shortList is how many files, commits or children the overview names unless it is full.
const shortList = 8

func printOverview(out *terminal.Output, t *query.Transcript, full bool) {
	out.Printf("%s\n", out.Paint(terminal.Bold, terminal.Line(labelledTitle(t.Conversation))))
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
