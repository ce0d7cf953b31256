package query

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hansard/archive/catalog"
)

// ErrNotFound marks an id or revision that the archive does not have.
var ErrNotFound = errors.New("not in the archive")

// AmbiguousError is an id that several conversations answer to.
type AmbiguousError struct {
	ID         string
	Candidates []Conversation
}

func (e *AmbiguousError) Error() string {
	const shown = 10
	var text strings.Builder
	fmt.Fprintf(&text, "%q could be any of %d conversations; use one of these ids:", e.ID, len(e.Candidates))
	for _, c := range e.Candidates[:min(len(e.Candidates), shown)] {
		fmt.Fprintf(&text, "\n  %s  %s  %q", c.ID, c.StartedAt.Local().Format("2006-01-02 15:04"), c.Title)
	}
	return text.String()
}

// Find returns the conversation with hansard's id, a unique prefix of it, the harness's id, or "last".
func (a Archive) Find(ctx context.Context, id string) (Conversation, error) {
	return Get(ctx, a, func(view *catalog.View) (Conversation, error) { return find(view, id) })
}

func find(view *catalog.View, id string) (Conversation, error) {
	var found []Conversation
	var err error
	if id == "last" {
		if found, err = view.List(Filter{TopLevel: true}, Page{Limit: 1}); err == nil && len(found) == 0 {
			found, err = view.List(Filter{}, Page{Limit: 1})
		}
	} else if found, err = view.BySourceID(id); err == nil && len(found) == 0 && id != "" {
		found, err = view.ByPrefix(strings.ToLower(id))
	}
	switch {
	case err != nil:
		return Conversation{}, err
	case len(found) == 0:
		return Conversation{}, fmt.Errorf("conversation %q is %w; `hansard list` shows what is", id, ErrNotFound)
	case len(found) > 1:
		return Conversation{}, &AmbiguousError{ID: id, Candidates: found}
	}
	return found[0], nil
}
