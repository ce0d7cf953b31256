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
	found, elsewhere, err := c.visible(ctx, filter, p.number()*pageSize+1)
	if err != nil {
		return err
	} else if len(found) == 0 {
		out.linef("No earlier session fits. The search tool also finds what was only mentioned or printed.")
	}
	err = page(found, p, out, func(one query.Conversation) error {
		out.heading(one)
		return describe(one)
	})
	writeElsewhere(min(elsewhere, maxCounted), out)
	return err
}

// firstListed is enough for most pages. A list of everything takes a tenth of a second in a large archive.
const firstListed = 200

// visible returns at least the latest wanted conversations that the caller may see, if there are so many, and counts others.
func (c *caller) visible(ctx context.Context, filter query.Filter, wanted int) (found []query.Conversation, elsewhere int, err error) {
	for limit := firstListed; ; limit *= 10 {
		found, err = c.Archive.List(ctx, filter, query.Page{Limit: limit})
		whole := len(found) < limit
		found = slices.DeleteFunc(found, func(one query.Conversation) bool { return c.is(one) || c.isAsk(one) })
		everywhere := len(found)
		found = slices.DeleteFunc(found, func(one query.Conversation) bool { return !c.sees(one) })
		if elsewhere = everywhere - len(found); err != nil || whole || len(found) >= wanted && (c.All || elsewhere >= maxCounted) {
			return found, elsewhere, err
		}
	}
}
