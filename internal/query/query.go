// Package query is the one way in which the CLI, the web app and the MCP server read the archive.
package query

import (
	"context"

	"hansard/archive/catalog"
	"hansard/importer"
	"hansard/internal/logtext"
)

type (
	Conversation = catalog.Conversation
	Filter       = catalog.Filter
	Page         = catalog.Page
	Order        = catalog.Order
)

// Archive answers queries. It holds nothing open, and serves any number of goroutines.
type Archive struct{ *importer.Importer }

// Read runs use on a consistent view of the catalog. If catalog or index turns out to be behind
// or damaged it is mended and use runs again, so use must start from nothing each time.
func (a Archive) Read(ctx context.Context, use func(*catalog.View) error) error {
	if err := a.Resume(ctx); err != nil && (ctx.Err() != nil || a.Archive.Forgetting()) {
		return err // on a full disk, say, what was committed can still be read
	}
	// The first retry is for a shard that an import replaced between the view and the search.
	remedies := []func() error{
		ctx.Err,
		func() error { return a.CatchUp(ctx) },
		func() error { return a.Rebuild(ctx, importer.RebuildOptions{}) },
	}
	for {
		view, err := catalog.Read(a.Archive.Home)
		if err == nil {
			err = use(view)
			// A forget moves rows before the catalog knows, and cannot end while an older view is open.
			forgetting := a.Archive.Forgetting()
			if view.Close(); forgetting {
				if err := a.CatchUp(ctx); err != nil {
					return err
				}
				continue
			}
		}
		if !importer.NeedsRebuild(err) || len(remedies) == 0 {
			return err
		}
		if err := remedies[0](); err != nil {
			return err
		}
		remedies = remedies[1:]
	}
}

// Get is Read for a query with one answer.
func Get[T any](ctx context.Context, a Archive, get func(*catalog.View) (T, error)) (answer T, err error) {
	err = a.Read(ctx, func(view *catalog.View) (err error) {
		answer, err = get(view)
		return err
	})
	return answer, err
}

// List returns conversations, by default the latest first.
func (a Archive) List(ctx context.Context, filter Filter, page Page) ([]Conversation, error) {
	return Get(ctx, a, func(view *catalog.View) ([]Conversation, error) { return view.List(filter, page) })
}

func (a Archive) reader(c Conversation) *logtext.Reader {
	return logtext.Open(a.Archive, c.Log, logtext.DecoderFor(a.Sources, c.Source))
}
