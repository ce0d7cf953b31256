package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"hansard/internal/conversation"
	"hansard/internal/export"
	"hansard/internal/query"
	"hansard/internal/secrets"
	"hansard/internal/terminal"
)

// Sizes are in bytes of text.
const (
	answerSize   = 8000
	excerptSize  = 2000 // of each message, when several are read
	findLead     = 300
	defaultCount = 10
	maxErasures  = 10
)

type readInput struct {
	ID       string `json:"id" jsonschema:"the id of a conversation or memory file, from another tool's answer"`
	Revision uint32 `json:"revision,omitempty" jsonschema:"the revision that a match names; by default the latest"`
	Copy     string `json:"copy,omitempty" jsonschema:"the copy that a match names, if it names one"`
	Message  uint32 `json:"message,omitempty" jsonschema:"the number of the first message to read, from 1"`
	Count    uint8  `json:"count,omitempty" jsonschema:"how many messages; 10 by default, and 1 gives more of a long one"`
	Offset   uint32 `json:"offset,omitempty" jsonschema:"where to go on in a message that was cut"`
	Find     string `json:"find,omitempty" jsonschema:"a word at which to open a long message"`
}

func (c *caller) read(ctx context.Context, in readInput, out *answer) error {
	transcript, err := c.open(ctx, in)
	if err != nil {
		return err
	}
	defer transcript.Close()
	transcript.DropErased()
	out.heading(transcript.Conversation)
	out.linef("revision %d of %d, %s", transcript.Revision, transcript.Revisions, terminal.Plural(len(transcript.Entries), "message"))
	writeErasures(transcript.History, out)
	count, size := cmp.Or(int(in.Count), defaultCount), excerptSize
	if count == 1 || in.Offset > 0 || len(transcript.Entries) == 1 {
		count, size = 1, answerSize
	}
	for i := transcript.IndexOf(int(in.Message)); i < len(transcript.Entries); i++ {
		if count == 0 || out.Len() > answerSize-excerptSize {
			out.linef("\nThere is more: read on from message %d.", transcript.Entries[i].Number)
			break
		}
		if writeMessage(transcript.Read(i, i+1)[0], transcript.ParentID != nil, in, size, out) {
			count--
		}
	}
	return nil
}

// open says nothing of a conversation that the caller may not see, not even in an error.
func (c *caller) open(ctx context.Context, in readInput) (*query.Transcript, error) {
	found, err := c.Archive.Find(ctx, in.ID)
	if ambiguous, ok := errors.AsType[*query.AmbiguousError](err); ok {
		visible := slices.DeleteFunc(ambiguous.Candidates, func(one query.Conversation) bool { return !c.sees(one) })
		if len(visible) != 1 {
			return nil, fmt.Errorf("%q is not one conversation: give the whole id from a search or a list", in.ID)
		}
		found, err = visible[0], nil
	}
	if errors.Is(err, query.ErrNotFound) {
		return nil, fmt.Errorf("%q is not in the archive: give an id from a search or a list", in.ID)
	}
	if err != nil {
		return nil, err
	}
	if !c.sees(found) {
		return nil, fmt.Errorf("%q belongs to another project; the person can read it with `hansard show`", in.ID)
	}
	return c.Archive.Open(ctx, found.ID, query.Version{Revision: int(in.Revision), Copy: in.Copy})
}

func writeErasures(history []conversation.Revision, out *answer) {
	var holders []string
	for i, revision := range history {
		if revision.Erased > 0 && i > 0 {
			holders = append(holders, fmt.Sprint(history[i-1].Number))
		}
	}
	if len(holders) > 0 {
		out.linef("Messages that were erased later are in revision %s.", strings.Join(holders[max(0, len(holders)-maxErasures):], ", "))
	}
}

// writeMessage reports whether the message had anything to show.
func writeMessage(message query.Message, delegated bool, in readInput, size int, out *answer) bool {
	speaker := speakerOf(message.Message, delegated)
	dropOwnBlocks(message.Message)
	export.MaskNamed(message.Message)
	text := secrets.Mask(textOf(message.Message))
	if message.Injected || text == "" {
		return false
	}
	start := runeStart(text, in.start(text, size))
	end := runeStart(text, start+size)
	if start > 0 {
		speaker += fmt.Sprintf(", from offset %d", start)
	}
	out.linef("\nmessage %d, %s:", message.Number, speaker)
	out.quote(text[start:end])
	if end < len(text) {
		out.linef("Cut at %d of %d bytes: read message %d with offset %[1]d for more.", end, len(text), message.Number)
	}
	return true
}

// speakerOf names authors for a model, which would take "You" for itself, and a tool's output for Goose's word.
func speakerOf(message *conversation.Message, delegated bool) string {
	switch {
	case message.IsPrompt() && delegated:
		return "the parent agent"
	case message.IsPrompt():
		return "the person"
	case slices.ContainsFunc(message.Blocks, func(block conversation.Block) bool { return block.Result != nil }):
		return "a tool"
	}
	return "the agent"
}

func (in readInput) start(text string, size int) int {
	if in.Offset > 0 || in.Find == "" || len(text) <= size {
		return int(in.Offset)
	}
	if word, err := regexp.Compile("(?i)" + regexp.QuoteMeta(in.Find)); err == nil {
		if at := word.FindStringIndex(text); at != nil {
			return max(0, at[0]-findLead)
		}
	}
	return 0
}

func runeStart(text string, i int) int {
	for i = min(i, len(text)); i < len(text) && !utf8.RuneStart(text[i]); {
		i++
	}
	return i
}

func textOf(message *conversation.Message) string {
	var parts []string
	for _, block := range message.Blocks {
		switch block.Kind {
		case conversation.BlockText, conversation.BlockFile:
			parts = append(parts, block.Text)
		case conversation.BlockCall:
			parts = append(parts, "[call "+block.Call.Name+"] "+block.Call.Arguments+block.Call.Error)
		case conversation.BlockResult:
			parts = append(parts, resultText(block.Result))
		case conversation.BlockAttachment:
			parts = append(parts, attachmentText(*block.Attachment))
		default:
			parts = append(parts, "["+string(block.Kind)+"] "+block.Text)
		}
	}
	return strings.Join(parts, "\n")
}

func resultText(result *conversation.Result) string {
	parts := []string{"[result] " + result.Text}
	if result.Failure != "" {
		parts[0] = "[failed] " + result.Text
	}
	for _, field := range result.Structured {
		parts = append(parts, fmt.Sprintf("%q: %q", field.Name, field.Value))
	}
	for _, attachment := range result.Attachments {
		parts = append(parts, attachmentText(attachment))
	}
	return strings.Join(parts, "\n")
}

func attachmentText(attachment conversation.Attachment) string {
	if strings.HasPrefix(attachment.URI, "data:") {
		attachment.URI = ""
	}
	return "[" + attachment.Kind + "] " + strings.TrimSpace(cmp.Or(attachment.Name, attachment.URI)+"\n"+attachment.Text)
}
