package mcp

import (
	"context"
	"slices"

	"hansard/internal/query"
	"hansard/internal/terminal"
)

type listInput struct {
	period
	paging
}

func (c *caller) list(ctx context.Context, in listInput, out *answer) error {
	filter, err := in.filter()
	if err != nil {
		return err
	}
	filter.TopLevel = true
	return c.each(ctx, filter, in.paging, out, func(found query.Conversation) error {
		out.linef("revision %d, %s", found.Revisions, terminal.Plural(found.Messages, "message"))
		return nil
	})
}

// each writes a page of the conversations that pass a filter: for each its heading, then what describe adds.
func (c *caller) each(ctx context.Context, filter query.Filter, p paging, out *answer, describe func(query.Conversation) error) error {
	found, err := c.Archive.List(ctx, filter, query.Page{})
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(one query.Conversation) bool { return c.is(one) || c.isAsk(one) })
	everywhere := len(found)
	if found = slices.DeleteFunc(found, func(one query.Conversation) bool { return !c.sees(one) }); len(found) == 0 {
		out.linef("No earlier session fits. The search tool also finds what was only mentioned or printed.")
	}
	err = page(found, p, out, func(one query.Conversation) error {
		out.heading(one)
		return describe(one)
	})
	writeElsewhere(min(everywhere-len(found), maxCounted), out)
	return err
}
