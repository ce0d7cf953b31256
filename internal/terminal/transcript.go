package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/query"
)

// Transcript prints messages one after another. Unless Full, tool calls and reasoning take a line each
// and what the harness wrote for the model is left out.
type Transcript struct {
	*Output
	Full bool
	// Injected adds the context that the harness injects, as Full does.
	Injected bool
	// Delegated says that the prompts came from a parent conversation.
	Delegated bool
	// speaker and state are those of the last heading, which a run of like messages shares.
	speaker, state string
	// awaited are the ids of calls that were printed with their result.
	awaited map[string]bool
}

func (t *Transcript) Print(message query.Message) {
	if message.Injected && !t.Full && !t.Injected {
		return
	}
	var blocks []conversation.Block
	for _, block := range message.Blocks {
		if block.Result != nil && t.awaited[block.Result.CallID] {
			delete(t.awaited, block.Result.CallID)
		} else {
			blocks = append(blocks, block)
		}
	}
	if len(blocks) == 0 {
		return
	}
	t.heading(message)
	label := fmt.Sprintf("%4d ", message.Number)
	for _, block := range blocks {
		t.Printf("%s", t.Paint(Dim, label))
		label = strings.Repeat(" ", len(label))
		t.block(block, message.Hidden, label)
	}
	if message.CutShort {
		t.Printf("%s%s\n", label, t.Paint(Yellow, "(cut short by the output limit)"))
	}
}

func (t *Transcript) heading(message query.Message) {
	speaker, state := Speaker(message.Message), State(message)
	if t.Delegated && message.IsPrompt() {
		speaker = "Parent"
	}
	if speaker == t.speaker && state == t.state && !message.IsPrompt() {
		return
	}
	t.speaker, t.state = speaker, state
	style := Green
	if message.IsPrompt() {
		style = Cyan
	}
	details := strings.TrimSpace(strings.TrimPrefix(Time(message.Time), Unknown) + "  " + Line(message.Model()))
	t.Printf("\n%s  %s", t.Paint(Bold+";"+style, speaker), t.Paint(Dim, details))
	if state != "" {
		t.Printf("  %s", t.Paint(Yellow, "["+state+"]"))
	}
	t.Printf("\n")
}

func (t *Transcript) block(block conversation.Block, hidden bool, indent string) {
	switch block.Kind {
	case conversation.BlockReasoning:
		t.text(Dim, t.folded("(thinking) "+block.Text, indent), indent)
	case conversation.BlockCall:
		t.call(block.Call, indent)
	case conversation.BlockResult:
		t.verbatim(Dim, t.folded("← "+block.Result.Text, indent), indent)
		t.attachments(block.Result, indent)
	case conversation.BlockAttachment:
		t.attachment(block.Attachment, indent)
	case conversation.BlockNotice:
		t.text(Dim, block.Text, indent)
	case conversation.BlockError:
		t.text(Red, "error: "+block.Text, indent)
	case conversation.BlockUnknown:
		t.text(Yellow, "(a block of the unknown type "+Line(block.Text)+")", indent)
	case conversation.BlockUnreadable:
		t.text(Red, "(unreadable: "+block.Text+")", indent)
	default:
		if hidden {
			t.text(Dim, t.folded(block.Text, indent), indent)
		} else {
			t.text(Plain, block.Text, indent)
		}
	}
}

// verbatim continues the current line. It is for what tools took and gave, whose lines may matter.
func (t *Transcript) verbatim(style Style, text, indent string) {
	t.lines(style, text, indent, func(line string) []string { return []string{line} })
}

// text is verbatim, wrapped to fit a terminal.
func (t *Transcript) text(style Style, text, indent string) {
	t.lines(style, text, indent, (&prose{Output: t.Output, margin: len(indent)}).wrap)
}

func (t *Transcript) lines(style Style, text, indent string, wrap func(string) []string) {
	lead := ""
	for whole := range strings.SplitSeq(strings.TrimRight(Clean(text), "\n"), "\n") {
		for _, line := range wrap(whole) {
			if line != "" {
				_, _ = t.WriteString(lead + t.Paint(style, line))
			}
			_ = t.WriteByte('\n')
			lead = indent
		}
	}
}

func (t *Transcript) folded(text, indent string) string {
	if t.Full {
		return text
	}
	return Fit(text, t.Width-len(indent)-1)
}

func (t *Transcript) call(call *conversation.Call, indent string) {
	name, outcome, style := Fit(cmp.Or(call.Name, "(malformed call)"), 60), "", Dim
	if call.Result != nil {
		if t.awaited == nil {
			t.awaited = map[string]bool{}
		}
		t.awaited[call.ID] = true
	}
	switch {
	case call.Failed():
		outcome, style = "failed: "+call.Error, Red
		if call.Result != nil {
			outcome += call.Result.Text
		}
	case call.Result == nil:
		outcome = "no result"
	case len(call.Result.Commits) > 0 && call.Command != "":
		outcome = "commit " + call.Result.Commits[0].Hash
	case strings.Contains(strings.TrimSpace(call.Result.Text), "\n"):
		outcome = Plural(strings.Count(strings.TrimSpace(call.Result.Text), "\n")+1, "line")
	default:
		outcome = cmp.Or(strings.TrimSpace(call.Result.Text), "done")
	}
	t.Printf("%s", t.Paint(Yellow, "▸ "+name))
	if t.Full {
		t.callInFull(call, indent+"  ")
		return
	}
	room := max(20, t.Width-len(indent)-Width(name)-8)
	outcome = Fit(outcome, room/3)
	t.Printf(" %s %s\n", Fit(Gist(call), room-Width(outcome)), t.Paint(style, "→ "+outcome))
}

func (t *Transcript) callInFull(call *conversation.Call, indent string) {
	if call.Extension != "" {
		t.Printf("%s", t.Paint(Dim, " ("+Line(call.Extension)+")"))
	}
	if call.Failed() {
		t.Printf(" %s", t.Paint(Red, strings.TrimSpace("failed "+Line(call.Error))))
	}
	t.Printf("\n")
	t.fields(call.Fields, indent)
	if call.Result != nil {
		t.Printf("%s%s", indent, t.Paint(Dim, "→ "))
		t.verbatim(Plain, call.Result.Text, indent+"  ")
		t.fields(call.Result.Structured, indent+"  ")
		t.attachments(call.Result, indent+"  ")
	}
}

func (t *Transcript) fields(fields []conversation.Field, indent string) {
	for _, field := range fields {
		t.Printf("%s%s ", indent, t.Paint(Dim, Line(field.Name)+":"))
		t.verbatim(Plain, field.Value, indent+"  ")
	}
}

func (t *Transcript) attachments(result *conversation.Result, indent string) {
	for i := range result.Attachments {
		t.Printf("%s", indent)
		t.attachment(&result.Attachments[i], indent)
	}
}

func (t *Transcript) attachment(a *conversation.Attachment, indent string) {
	about := strings.Join([]string{a.Kind, a.Name, a.URI[:min(len(a.URI), 500)], a.MediaType}, " ")
	if a.Data != "" {
		about += ", " + Bytes(int64(len(a.Data)/4*3))
	}
	t.verbatim(Dim, t.folded(strings.TrimSpace("["+Line(about)+"]\n"+a.Text), indent), indent)
}
