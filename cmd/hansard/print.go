package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/sources"
)

// notef prints a line for the person on stderr, after the data so far. Archived text in it stays text.
func (a *app) notef(format string, args ...any) {
	_ = a.out.Flush()
	fmt.Fprintln(os.Stderr, terminal.Clean(fmt.Sprintf(format, args...)))
}

// noteIfBehind says on a terminal that an answer may lack Goose's latest turns.
func (a *app) noteIfBehind(ctx context.Context) {
	if !a.out.IsTerminal {
		return
	}
	if behind, err := a.archive.Behind(ctx, a.followed()); err == nil && behind {
		a.notef("Goose's store is newer than the archive. Run `hansard import`, or `hansard watcher install` to keep up.")
	}
}

// field prints values under one label, a line each.
func (a *app) field(label string, values ...string) {
	for _, value := range values {
		a.out.Printf("%s %s\n", a.out.Paint(terminal.Dim, fmt.Sprintf("%-12s", label)), terminal.Line(value))
		label = ""
	}
}

func (a *app) heading(id, title string) {
	a.out.Printf("%s  %s\n", a.out.Paint(terminal.Cyan, id), a.out.Paint(terminal.Bold, terminal.Line(title)))
}

// labelledTitle starts with what sets a conversation apart, so that it is never cut off.
func labelledTitle(c query.Conversation) string {
	var labels []string
	if c.Class != conversation.Interactive {
		labels = append(labels, string(c.Class))
	}
	if c.RemovedAtSource {
		labels = append(labels, "removed")
	}
	if c.Damage != "" {
		labels = append(labels, "damaged")
	}
	if len(labels) == 0 {
		return terminal.Title(c.Title)
	}
	return "[" + strings.Join(labels, ", ") + "] " + terminal.Title(c.Title)
}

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
