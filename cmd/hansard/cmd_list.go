package main

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"hansard/internal/query"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newListCommand) }

type listOptions struct {
	filterFlags
	page   query.Page
	asJSON bool
}

func newListCommand(a *app) *cobra.Command {
	var options listOptions
	command := &cobra.Command{
		Use: "list", GroupID: groupRead, Args: cobra.NoArgs,
		Short: "List conversations, latest first",
		Example: `  hansard list --since 7d --folder .
  hansard list --file price.py
  hansard list --commit c655f50
  hansard list --sort cost --limit 10`,
		RunE: a.brief(func(ctx context.Context, _ []string) error { return runList(ctx, a, options) }),
	}
	options.add(command)
	flags := command.Flags()
	flags.BoolVar(&options.page.WithEmpty, "all", false, "add sessions that never had a message")
	addLimitFlag(command, &options.page.Limit, 50)
	flags.StringVar((*string)(&options.page.Order), "sort", "recent", "`order`: recent, oldest, messages, tokens, cost or title")
	addJSONFlag(command, &options.asJSON)
	return command
}

func runList(ctx context.Context, a *app, options listOptions) error {
	filter, err := options.parse()
	if err = cmp.Or(err, options.page.Order.Check()); err != nil {
		return usageError{err}
	}
	found, err := a.archive.List(ctx, filter, options.page)
	if err != nil {
		return err
	}
	defer a.noteIfBehind(ctx)
	switch {
	case options.asJSON:
		return terminal.JSON(a.out, found)
	case len(found) == 0 && filter == query.Filter{}:
		a.notef("The archive has no conversations yet. Run `hansard import`.")
	case len(found) == 0:
		a.notef("No conversation passes these filters. Try fewer.")
	default:
		printConversations(a.out, found)
		if len(found) == options.page.Limit && a.out.IsTerminal {
			a.notef("The first %d are shown; --limit 0 shows all.", len(found))
		}
	}
	return nil
}

func printConversations(out *terminal.Output, found []query.Conversation) {
	rows := make([][]string, len(found))
	for i, c := range found {
		rows[i] = []string{
			c.ID, terminal.Time(c.LastActiveAt), strconv.Itoa(c.Messages), terminal.Count(c.Tokens()), terminal.Money(c.Cost),
			labelledTitle(c), c.Folder,
		}
	}
	out.Table([]terminal.Column{
		{Title: "ID", Style: terminal.Cyan}, {Title: "LAST ACTIVE"}, {Title: "MSGS", Right: true, Optional: true},
		{Title: "TOKENS", Right: true, Optional: true}, {Title: "COST", Right: true, Optional: true},
		{Title: "TITLE", Shrinks: true}, {Title: "FOLDER", Shrinks: true, Optional: true, Style: terminal.Dim},
	}, rows)
}
