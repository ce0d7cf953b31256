package query

import (
	"context"
	"time"

	"hansard/archive/catalog"
	"hansard/importer"
	"hansard/index"
	"hansard/internal/conversation"
)

// SearchRequest is a query in the language of docs/search.md.
type SearchRequest struct {
	Query  string
	Filter Filter
	// Places 0 is anywhere.
	Places conversation.Place
	// Limit 0 is no limit.
	Limit int
	// Ignore, if set, hides messages from the search, and with a nil entry and message, titles.
	// It is called from several goroutines, and may take blocks out of a message to hide just those.
	Ignore func(Conversation, *conversation.Entry, *conversation.Message) bool
	// Mask, if set, rewrites each text before it is matched and cut into a snippet.
	Mask func(string) string
	// InFolder, if set, keeps the conversations and memory files whose folder it accepts.
	InFolder func(string) bool
}

// Hit is a conversation or memory file that matches.
type Hit struct {
	ID       string `json:"id"`
	SourceID string `json:"source_id"`
	Title    string `json:"title"`
	In       string `json:"in"`
	// Message is the number of the match in Revision, or 0 for a title.
	Revision int    `json:"revision"`
	Message  int    `json:"message"`
	Snippet  string `json:"snippet"`
	// Superseded text is no longer in the harness. If Copy is set, Revision and Message are that copy's.
	Superseded   bool      `json:"superseded"`
	Copy         string    `json:"copy,omitempty"`
	Folder       string    `json:"folder"`
	LastActiveAt time.Time `json:"last_active_at"`
	Removed      bool      `json:"removed_at_source"`
	Machine      string    `json:"machine"`
	// Matches are ranges of bytes in Snippet.
	Matches      [][2]int     `json:"-"`
	Conversation Conversation `json:"-"`
}

// SearchResult is the best hits, best first.
type SearchResult struct {
	Hits []Hit `json:"hits"`
	// Total counts all matches. Unless TotalExact it is an upper bound.
	Total      int  `json:"total"`
	TotalExact bool `json:"total_exact"`
	// Suggestion is a query with a near spelling, when nothing matched.
	Suggestion string `json:"suggestion,omitempty"`
}

// Search returns an error that wraps index.ErrBadQuery for a query past a limit.
func (a Archive) Search(ctx context.Context, request SearchRequest) (SearchResult, error) {
	query, err := index.Parse(request.Query)
	if err != nil || query.Empty() {
		return SearchResult{Hits: []Hit{}, TotalExact: true}, err
	}
	if request.Places == 0 {
		request.Places = conversation.Anywhere
	}
	return Get(ctx, a, func(view *catalog.View) (SearchResult, error) {
		shards, err := importer.Shards(view)
		if err != nil {
			return SearchResult{}, err
		}
		opened, err := index.Open(a.Archive.Home, shards)
		if err != nil {
			return SearchResult{}, err
		}
		defer opened.Close()
		c := &corpus{archive: a, view: view, request: request, logs: map[int64]*logView{}}
		found, err := opened.Search(ctx, index.Request{Query: query, Places: request.Places, Limit: request.Limit, Strict: request.Ignore != nil || request.Mask != nil}, c)
		result := SearchResult{Hits: make([]Hit, len(found.Hits)), Total: found.Total, TotalExact: found.Exact}
		for i := 0; i < len(found.Hits) && err == nil; i++ {
			result.Hits[i], err = c.describe(found.Hits[i])
		}
		if err == nil && len(found.Hits) == 0 {
			result.Suggestion, err = opened.Suggest(request.Query, query)
		}
		return result, err
	})
}
