package query

import (
	"sync"

	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
)

// corpus serves one search.
type corpus struct {
	archive Archive
	request SearchRequest
	mutex   sync.Mutex
	view    *catalog.View
	logs    map[int64]*logView
}

const keptLogs = 256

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
	// A phrase can have thousands of logs read, and only the hits are asked for again.
	if len(c.logs) == keptLogs {
		clear(c.logs)
	}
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
	if log.Row != winner.Row {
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
