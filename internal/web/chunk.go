package web

import (
	"cmp"
	"html/template"
	"strings"
	"time"

	"hansard/internal/conversation"
	"hansard/internal/markup"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

// chunk is a stretch of a transcript. The zero value is one that the browser has yet to load.
type chunk struct {
	Loaded bool
	Items  []item
}

// item is a message as shown.
type item struct {
	query.Message
	Entry int
	// Heading is set where the speaker, model, state or day changes.
	Heading, NewDay bool
	Speaker, State  string
	Gone, Prompt    bool
	// Compaction marks the summary that took the place of all before it.
	Compaction bool
	Parts      []part
	// Answers are the calls whose results this message holds. Those are shown with the call.
	Answers []string
}

// part is a block as shown: either HTML, a line that opens to its body, or an attachment.
type part struct {
	Kind conversation.BlockKind
	HTML template.HTML
	// Body loads what the line opens to.
	Body                string
	Name, Gist, Outcome string
	CallID              string
	Failed              bool
	Attachment          *attachment
}

// lookBehind is enough messages to know who spoke last before a chunk.
const lookBehind = 6

// read returns a chunk's messages with a few around them, and the entry of the first.
// Whatever shows part of a chunk reads through here, and so pairs calls and results alike.
func (t *transcript) read(number int) ([]query.Message, int) {
	start := max(0, number*chunkSize-lookBehind)
	return t.Read(start, (number+1)*chunkSize+1), start
}

func (t *transcript) chunk(number int) chunk {
	messages, start := t.read(number)
	c := chunk{Loaded: true}
	var last item
	var lastTime time.Time
	for i, message := range messages {
		next := t.item(message, start+i)
		if next.speaks() {
			next.NewDay = formatTime(next.Time, time.DateOnly) != formatTime(cmp.Or(lastTime, t.StartedAt), time.DateOnly)
			next.Heading = next.Prompt || next.NewDay || next.Speaker != last.Speaker || next.State != last.State || next.Model() != "" && next.Model() != last.Model()
			last, lastTime = next, next.Time
		}
		if next.Entry/chunkSize == number {
			next.Compaction = i > 0 && i+1 < len(messages) && isSummary(messages[i-1], message, messages[i+1])
			t.addParts(&next)
			c.Items = append(c.Items, next)
		}
	}
	return c
}

func (t *transcript) item(message query.Message, entry int) item {
	next := item{Message: message, Entry: entry, Speaker: terminal.Speaker(message.Message), State: terminal.State(message), Prompt: message.IsPrompt()}
	if next.Gone = t.erased(t.Entries[entry]); next.Gone && !message.Erased {
		next.State = "later erased in Goose"
	}
	return next
}

func isPairedResult(block conversation.Block) bool {
	return block.Result != nil && block.Result.Call != nil
}

func (i item) speaks() bool {
	for _, block := range i.Blocks {
		if !isPairedResult(block) {
			return !i.Hidden
		}
	}
	return false
}

// isSummary knows a compaction by its shape: history out of context, then a hidden summary and a hidden reply to it.
func isSummary(before, message, after query.Message) bool {
	written := func(m query.Message) bool { return m.Hidden && !m.Injected }
	return (before.OutOfContext || before.Erased) && written(message) && written(after) && after.Role == conversation.RoleAssistant
}

func (t *transcript) addParts(i *item) {
	for number, block := range i.Blocks {
		if isPairedResult(block) {
			i.Answers = append(i.Answers, block.Result.CallID)
		} else if !i.Injected {
			i.Parts = append(i.Parts, i.part(block, t.Base.With("entry", i.Entry).With("block", number)))
		}
	}
}

const gistWidth = 240

func (i *item) part(block conversation.Block, at address) part {
	p := part{Kind: block.Kind}
	fold := func(name, gist string) {
		p.Name, p.Gist, p.Body = name, terminal.Fit(gist, gistWidth), at.At(at.Path, "/block").String()
	}
	switch {
	case block.Call != nil:
		fold(cmp.Or(terminal.Fit(block.Call.Name, 60), "malformed call"), terminal.Gist(block.Call))
		p.CallID, p.Failed, p.Outcome = block.Call.ID, block.Call.Failed(), outcome(block.Call)
	case block.Result != nil:
		fold("result", block.Result.Text)
		p.Failed = block.Result.Failure != ""
	case block.Attachment != nil:
		p.Attachment = describeAttachment(block.Attachment, at)
	case block.Kind == conversation.BlockReasoning:
		fold("Reasoning", block.Text)
	case i.Compaction:
		fold("Summary", block.Text)
	case i.Hidden:
		fold("For the model", block.Text)
	case block.Kind == conversation.BlockText:
		p.HTML = clipped(block.Text, at, markup.Markdown)
	default:
		p.HTML = clipped(block.Text, at, func(text string) template.HTML { return template.HTML(template.HTMLEscapeString(terminal.Clean(text))) })
	}
	return p
}

func outcome(call *conversation.Call) string {
	switch {
	case call.Failed():
		return "failed"
	case call.Result == nil:
		return "no result"
	case call.Command != "" && len(call.Result.Commits) > 0:
		return "commit " + call.Result.Commits[0].Hash
	case len(call.Result.Attachments) > 0:
		return terminal.Plural(len(call.Result.Attachments), "attachment")
	case strings.Contains(strings.TrimSpace(call.Result.Text), "\n"):
		return terminal.Plural(strings.Count(strings.TrimSpace(call.Result.Text), "\n")+1, "line")
	}
	return ""
}

func transcriptChunk(r *request, t *transcript) error {
	number, err := r.here.number("chunk")
	if err != nil {
		return err
	}
	return r.render("items", t.chunk(min(number, len(t.Entries))).Items)
}
