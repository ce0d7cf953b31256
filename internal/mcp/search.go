package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/secrets"
	"hansard/internal/terminal"
)

// Matches in other projects are counted up to this many.
const maxCounted = 50

type period struct {
	Since string `json:"since,omitempty" jsonschema:"only sessions active since then: a span such as 12h or 30d, or a date"`
	Until string `json:"until,omitempty" jsonschema:"only sessions active up to then"`
}

func (p period) filter() (filter query.Filter, err error) {
	filter.Since, filter.Until, err = query.ParseSpan(p.Since, p.Until, time.Now())
	return filter, err
}

type words struct {
	Query string `json:"query" jsonschema:"words that must all occur; also \"a phrase\", a OR b, -excluded and prefix*"`
	paging
}

type searchInput struct {
	words
	period
	In string `json:"in,omitempty" jsonschema:"only these places, with commas: title, prompt, reply, reasoning, arguments, result"`
}

func (c *caller) search(ctx context.Context, in searchInput, out *answer) error {
	filter, err := in.filter()
	places, placesErr := conversation.ParsePlaces(in.In)
	if err = cmp.Or(err, placesErr); err != nil {
		return err
	}
	if places == conversation.InMemory {
		return c.searchMemory(ctx, in.words, out)
	}
	return c.find(ctx, in.words, query.SearchRequest{Filter: filter, Places: places, Ignore: c.ignores, InFolder: c.seesFolder}, out)
}

func (c *caller) searchMemory(ctx context.Context, in words, out *answer) error {
	return c.find(ctx, in, query.SearchRequest{Places: conversation.InMemory, InFolder: c.seesMemoryOf}, out)
}

// find never passes on the index's spelling suggestion, which may be a word of another project.
func (c *caller) find(ctx context.Context, in words, request query.SearchRequest, out *answer) error {
	if strings.TrimSpace(in.Query) == "" {
		return errors.New("give a query; the list tool shows the latest sessions")
	}
	request.Query, request.Mask, request.Limit = in.Query, secrets.Mask, in.number()*pageSize+1
	result, err := c.Archive.Search(ctx, request)
	if err != nil {
		return err
	}
	if len(result.Hits) == 0 {
		out.linef("No match. Try fewer or other words, or a prefix such as conf*.")
	}
	if err := page(result.Hits, in.paging, out, func(hit query.Hit) error { c.writeHit(hit, out); return nil }); err != nil || c.All {
		return err
	}
	inside := request.InFolder
	request.InFolder, request.Limit = func(folder string) bool { return !inside(folder) }, maxCounted
	result, err = c.Archive.Search(ctx, request)
	writeElsewhere(min(len(result.Hits), maxCounted), out)
	return err
}

func (c *caller) writeHit(hit query.Hit, out *answer) {
	out.heading(hit.Conversation)
	where := fmt.Sprintf("revision %d, message %d, %s", hit.Revision, max(1, hit.Message), hit.In)
	if hit.Copy != "" {
		where = "copy " + hit.Copy + ", " + where
	}
	if c.is(hit.Conversation) {
		where += " (this session, no longer in your context)"
	} else if hit.Superseded {
		where += " (erased since)"
	}
	out.linef("%s:", where)
	out.quote(hit.Snippet)
}

func writeElsewhere(count int, out *answer) {
	if count == 0 {
		return
	}
	amount := terminal.Plural(count, "result")
	if count == maxCounted {
		amount = "At least " + amount
	}
	out.linef("\n%s in other projects, not shown. The person can see those with `hansard search`, or open them to you with `hansard setup goose --recall all`.", amount)
}
