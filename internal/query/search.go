package query

import (
	"context"
	"sync"
	"time"

	"hansard/archive/catalog"
	"hansard/importer"
	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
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

// corpus serves one search.
type corpus struct {
	archive Archive
	request SearchRequest
	mutex   sync.Mutex
	view    *catalog.View
	logs    map[int64]*logView
}

type logView struct {
	Conversation
	passages []logtext.Passage
}

func (c *corpus) Candidates(logs []int64) ([]index.Candidate, error) {
	found, err := c.view.Candidates(c.request.Filter, c.request.InFolder, logs)
	candidates := make([]index.Candidate, len(found))
	for i, candidate := range found {
		candidates[i] = index.Candidate{Log: candidate.Row, Conversation: candidate.Winner, LastActive: candidate.LastActive, Name: candidate.Name}
	}
	return candidates, err
}

func (c *corpus) log(row int64) (*logView, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if log := c.logs[row]; log != nil {
		return log, nil
	}
	summary, err := c.view.ByRow(row)
	if err != nil {
		return nil, err
	}
	outline, err := c.view.Outline(row)
	c.logs[row] = &logView{summary, logtext.Passages(outline)}
	return c.logs[row], err
}

func (c *corpus) Open(row int64) (index.Texts, error) {
	log, err := c.log(row)
	if err != nil {
		return nil, err
	}
	return &texts{logView: log, Reader: c.archive.reader(log.Conversation), request: &c.request}, nil
}

type texts struct {
	*logView
	*logtext.Reader
	request *SearchRequest
}

func (t *texts) Each(span index.Span, places conversation.Place, visit func(index.Passage) bool) {
	if mask, plain := t.request.Mask, visit; mask != nil {
		visit = func(passage index.Passage) bool {
			passage.Text = mask(passage.Text)
			return plain(passage)
		}
	}
	lost, more := t.Conversation.Row != t.Winner, true
	ignores := func(entry *conversation.Entry, message *conversation.Message) bool {
		return t.request.Ignore != nil && t.request.Ignore(t.Conversation, entry, message)
	}
	for _, passage := range logtext.Range(t.passages, span.First, span.End) {
		if title := passage.Title; title != nil && places&conversation.InTitle != 0 && !ignores(nil, nil) {
			more = visit(index.Passage{Number: title.Passage, Place: conversation.InTitle, Text: title.Text, Superseded: lost || title.Text != t.Title})
		} else if entry := passage.Entry; entry != nil && places&entry.Places != 0 {
			if message := t.Message(*entry); !ignores(entry, message) {
				message.EachText(func(place conversation.Place, text string) {
					more = more && (place&places == 0 || visit(index.Passage{Number: entry.Passage, Place: place, Text: text, Superseded: lost || entry.Erased}))
				})
			}
		}
		if !more {
			return
		}
	}
}

func (c *corpus) describe(found index.Hit) (Hit, error) {
	log, err := c.log(found.Log)
	if err != nil {
		return Hit{}, err
	}
	winner, err := c.log(found.Conversation)
	if err != nil {
		return Hit{}, err
	}
	hit := Hit{
		ID: winner.ID, SourceID: winner.SourceID, Title: winner.Title, Folder: winner.Folder, LastActiveAt: winner.LastActiveAt,
		Removed: winner.RemovedAtSource, Machine: winner.Machine, Conversation: winner.Conversation,
		In: found.Passage.Place.String(), Revision: log.Revisions, Superseded: found.Passage.Superseded,
		Snippet: found.Snippet.Text, Matches: found.Snippet.Matches,
	}
	if log != winner {
		hit.Copy = CopyID(log.Conversation)
	}
	for _, passage := range logtext.Range(log.passages, found.Passage.Number, found.Passage.Number+1) {
		if passage.Title != nil {
			hit.Revision = int(passage.Title.Revision)
		} else if passage.Entry != nil {
			hit.Revision, hit.Message = int(passage.Entry.Revision), int(passage.Entry.Number)
		}
	}
	return hit, nil
}
