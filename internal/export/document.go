package export

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

// page is the look of a document. It must keep every text that it is given inert.
type page interface {
	// open begins a conversation, and close ends the file.
	open(id, title string, facts []fact)
	close()
	// speaker begins a run of messages.
	speaker(name, details, state string, isPerson bool)
	prose(text string)
	note(text string)
	// fold labels what body writes, and hides it at first if it can.
	fold(label, gist string, failed bool, body func())
	code(label, text, language string)
	diff(before, after, path string)
	// embed holds a file. An image of a type that cannot run is shown.
	embed(label, name, mediaType, base64 string, isImage bool)
}

const (
	reasoningLabel  = "Thinking"
	attachmentLabel = "Attachment"
	gistWidth       = 120
)

// fact is a line of the overview. A link is the id of a conversation in the same file.
type fact struct{ label, value, link string }

// document decides what Markdown and HTML both say.
type document struct {
	page
	Options
	// heading is the last one, which a run of like messages shares.
	heading string
	// tools names the calls that await a result.
	tools map[string]string
}

func (d *document) begin(t *query.Transcript) error {
	d.heading, d.tools = "", map[string]string{}
	d.open(t.ID, terminal.Title(t.Title), slices.DeleteFunc(d.facts(t), func(f fact) bool { return f.value == "" }))
	return nil
}

func (d *document) end() error { return nil }

func (d *document) facts(t *query.Transcript) []fact {
	facts := []fact{
		{label: "Id", value: fmt.Sprintf("%s (%s %s, %s), revision %d of %d", t.ID, t.Source, t.SourceID, t.Kind, t.Revision, t.Revisions)},
		{label: "Folder", value: t.Folder},
		{label: "Time", value: terminal.Time(t.StartedAt) + " to " + terminal.Time(t.LastActiveAt) + t.LastActiveAt.Local().Format(" MST")},
		{label: "Models", value: strings.Join(t.Models, ", ")},
		{label: "Usage", value: describeUsage(t.Usage)},
		{label: "Damage", value: t.Damage},
	}
	if t.RemovedAtSource {
		facts = append(facts, fact{label: "Removed in Goose", value: terminal.Time(t.RemovedAt)})
	}
	if t.Settings != nil && t.Settings.Recipe != nil {
		facts = append(facts, fact{label: "Recipe", value: t.Settings.Recipe.Title})
	}
	for _, commit := range t.Commits {
		facts = append(facts, fact{label: "Commit", value: commit.Hash + " " + commit.Subject})
	}
	if t.Parent != nil {
		facts = append(facts, fact{label: "Parent", value: t.Parent.ID + " " + terminal.Title(t.Parent.Title)})
	}
	for _, child := range t.Children {
		if facts = append(facts, fact{label: "Child", value: child.ID + " " + terminal.Title(child.Title)}); !d.NoChildren {
			facts[len(facts)-1].link = child.ID
		}
	}
	if !d.Reveal {
		facts = append(facts, fact{label: "Secrets", value: "masked where recognised"})
	}
	return facts
}

func describeUsage(usage conversation.Usage) string {
	var parts []string
	if usage.Input.Known || usage.Output.Known {
		parts = append(parts, terminal.Count(usage.Input)+" tokens in", terminal.Count(usage.Output)+" out")
	}
	if usage.Cost.Known {
		parts = append(parts, terminal.Money(usage.Cost))
	}
	return strings.Join(parts, ", ")
}

func (d *document) message(message query.Message) error {
	if message.Injected || len(message.Blocks) == 0 {
		return nil
	}
	name, state := terminal.Speaker(message.Message), terminal.State(message)
	if heading := name + "\n" + state; heading != d.heading || message.IsPrompt() {
		d.heading = heading
		details := strings.TrimPrefix(terminal.Time(message.Time), terminal.Unknown) + " " + message.Model()
		d.speaker(name, strings.TrimSpace(details), state, message.IsPrompt())
	}
	for _, block := range message.Blocks {
		d.block(block)
	}
	if message.CutShort {
		d.note("Cut short by the output limit.")
	}
	return nil
}

func (d *document) block(block conversation.Block) {
	switch block.Kind {
	case conversation.BlockReasoning:
		d.fold(reasoningLabel, "", false, func() { d.prose(block.Text) })
	case conversation.BlockCall:
		d.call(block.Call)
	case conversation.BlockResult:
		d.result(block.Result)
	case conversation.BlockAttachment:
		d.attachment(*block.Attachment)
	case conversation.BlockNotice:
		d.note(block.Text)
	case conversation.BlockError:
		d.note("Error: " + block.Text)
	case conversation.BlockUnknown:
		d.note("A block of the unknown type " + block.Text + ".")
	case conversation.BlockUnreadable:
		d.note("Unreadable: " + block.Text)
	default:
		d.prose(block.Text)
	}
}

func (d *document) call(call *conversation.Call) {
	name, arguments := cmp.Or(call.Name, "(malformed call)"), members(call.Arguments)
	d.tools[call.ID] = name
	file := cmp.Or(call.File, &conversation.FileAccess{})
	gist := terminal.Gist(&conversation.Call{File: call.File, Fields: arguments})
	if len(arguments) == 1 {
		gist = arguments[0].Value
	}
	d.fold(name, terminal.Fit(gist, gistWidth), call.Error != "", func() {
		if call.Error != "" {
			d.note("Error: " + call.Error)
		}
		isEdit := file.Action == conversation.FileEdit && file.Before != "" && file.Before != file.After
		for _, argument := range arguments {
			if !isEdit || argument.Value != file.Before && argument.Value != file.After {
				d.code(argument.Name, argument.Value, languageOf(argument, file))
			}
		}
		if isEdit {
			d.diff(file.Before, file.After, file.Path)
		}
	})
}

func languageOf(argument conversation.Field, file *conversation.FileAccess) string {
	switch {
	case argument.Name == "command" && file.Path == "":
		return "bash"
	case argument.Value == file.After:
		return file.Path
	}
	return ""
}

// members lists a JSON object's members, strings as they read and the rest as JSON. Anything else is one nameless member.
func members(source string) (fields []conversation.Field) {
	err := jx.DecodeStr(source).Obj(func(d *jx.Decoder, key string) error {
		if d.Next() == jx.String {
			text, err := d.Str()
			fields = append(fields, conversation.Field{Name: key, Value: text})
			return err
		}
		value, err := d.Raw()
		fields = append(fields, conversation.Field{Name: key, Value: value.String()})
		return err
	})
	if err != nil && source != "" {
		return []conversation.Field{{Value: source}}
	}
	return fields
}

func (d *document) result(result *conversation.Result) {
	label := "Result of " + cmp.Or(d.tools[result.CallID], "a call")
	delete(d.tools, result.CallID)
	d.fold(label, terminal.Fit(result.Text, gistWidth), result.Failure != "", func() {
		if result.Text != "" || len(result.Structured)+len(result.Attachments) == 0 {
			d.code("", cmp.Or(result.Text, "(no output)"), "")
		}
		for _, field := range result.Structured {
			d.code(field.Name, field.Value, "")
		}
	})
	for _, attachment := range result.Attachments {
		d.attachment(attachment)
	}
}

// shownImages are the types that no viewer runs anything in, which rules out SVG.
var shownImages = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func (d *document) attachment(a conversation.Attachment) {
	about := terminal.Line(strings.Join([]string{a.Kind, a.Name, a.URI, a.MediaType}, " "))
	size, err := io.Copy(io.Discard, base64.NewDecoder(base64.StdEncoding, strings.NewReader(a.Data)))
	if size > 0 {
		about += ", " + terminal.Bytes(size)
	}
	data := strings.NewReplacer("\r", "", "\n", "").Replace(a.Data)
	switch {
	case a.Text != "":
		d.fold(attachmentLabel, about, false, func() { d.code("", a.Text, cmp.Or(a.Name, a.URI)) })
	case err != nil:
		d.note("Attachment: " + about + ", with data that is not base64")
	case size == 0 || d.NoData:
		d.note("Attachment: " + about)
	case slices.Contains(shownImages, a.MediaType):
		d.embed(about, a.Name, a.MediaType, data, true)
	default:
		d.embed(about, cmp.Or(a.Name, a.Kind), "application/octet-stream", data, false)
	}
}
