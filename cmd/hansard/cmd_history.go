package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newHistoryCommand) }

func newHistoryCommand(a *app) *cobra.Command {
	var asJSON bool
	var version query.Version
	command := &cobra.Command{
		Use: "history ID", GroupID: groupRead, Args: cobra.ExactArgs(1),
		Short:   "List a conversation's revisions, and what each changed",
		Example: "  hansard history last\n  hansard show last --revision 1",
		RunE:    a.brief(func(ctx context.Context, args []string) error { return runHistory(ctx, a, args[0], version, asJSON) }),
	}
	command.Flags().StringVar(&version.Copy, "copy", "", "list this `copy` of a conversation that was met twice")
	addJSONFlag(command, &asJSON)
	return command
}

func runHistory(ctx context.Context, a *app, id string, version query.Version, asJSON bool) error {
	t, err := a.archive.Open(ctx, id, version)
	if err != nil {
		return err
	}
	defer t.Close()
	if asJSON {
		return terminal.JSON(a.out, struct {
			query.Conversation
			History []conversation.Revision `json:"history"`
		}{t.Conversation, t.History})
	}
	var rows [][]string
	for _, r := range t.History {
		rows = append(rows, []string{
			strconv.Itoa(r.Number), terminal.Time(r.At), string(r.Change), strconv.Itoa(r.Messages), strconv.Itoa(r.Added), strconv.Itoa(r.Erased),
		})
	}
	if t.RemovedAtSource {
		rows = append(rows, []string{"", terminal.Time(t.RemovedAt), "removed in Goose"})
	}
	a.heading(t.ID, terminal.Title(t.Title))
	a.out.Table([]terminal.Column{
		{Title: "REVISION", Right: true}, {Title: "ARCHIVED"}, {Title: "CHANGE"},
		{Title: "MESSAGES", Right: true}, {Title: "ADDED", Right: true}, {Title: "ERASED", Right: true},
	}, rows)
	for _, other := range t.Copies {
		a.notef("Also met in %s: hansard history %s --copy %s", whereMet(other), t.ID, query.CopyID(other))
	}
	return nil
}
