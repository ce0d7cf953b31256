package web

import (
	"cmp"
	"html/template"
	"io"
	"slices"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/markup"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

// longestShown keeps a page light. All of a longer text is a link away.
const longestShown = 200 << 10

func clipped(text string, at address, render func(string) template.HTML) template.HTML {
	if len(text) <= longestShown {
		return render(text)
	}
	return render(text[:longestShown]) + wholeTextLink(len(text), at)
}

func wholeTextLink(size int, at address) template.HTML {
	link := template.HTMLEscapeString(at.At(at.Path, "/text").String())
	return template.HTML(`<p class="note">This is too long to show here. <a href="` + link + `" target="_blank">Open all ` + terminal.Bytes(int64(size)) + " as text</a></p>")
}

// block returns the block that a request names, and its address.
func (t *transcript) block(here address) (conversation.Block, address, error) {
	entry, entryErr := here.number("entry")
	number, blockErr := here.number("block")
	at := t.Base.With("entry", entry).With("block", number)
	if err := cmp.Or(entryErr, blockErr); err != nil {
		return conversation.Block{}, at, err
	}
	if messages, start := t.read(entry / chunkSize); entry-start < len(messages) && number < len(messages[entry-start].Blocks) {
		return messages[entry-start].Blocks[number], at, nil
	}
	return conversation.Block{}, at, notFound("The conversation has no such part.")
}

func resultOf(block conversation.Block) *conversation.Result {
	if block.Call != nil {
		return block.Call.Result
	}
	return block.Result
}

// section is a labelled piece of what a line opens to.
type section struct {
	Label string
	HTML  template.HTML
}

type body struct {
	Sections    []section
	Attachments []*attachment
	Child       *query.Conversation
	at          address
}

func (b *body) add(label, text, language string) {
	b.Sections = append(b.Sections, section{label, clipped(strings.TrimRight(text, "\n"), b.at, func(text string) template.HTML { return markup.Code(text, language) })})
}

func blockBody(r *request, t *transcript) error {
	block, at, err := t.block(r.here)
	if err != nil {
		return err
	}
	b, language := &body{at: at}, ""
	if block.Text != "" {
		b.Sections = []section{{HTML: clipped(block.Text, at, markup.Markdown)}}
	}
	if call := block.Call; call != nil {
		if b.addCall(call); call.File != nil && call.File.Action == conversation.FileRead && !call.Failed() {
			language = call.File.Path
		}
	}
	if result := resultOf(block); result != nil {
		b.addResult(result, language)
		if i := slices.IndexFunc(t.Children, func(c query.Conversation) bool { return c.SourceID == result.Child }); i >= 0 {
			b.Child = &t.Children[i]
		}
	}
	return r.render("block-body", b)
}

func (b *body) addCall(call *conversation.Call) {
	shown := []string{call.Command}
	if call.Command != "" {
		b.add("Command", call.Command, "bash")
	}
	if file := call.File; file != nil && file.Action != conversation.FileRead && len(file.Before)+len(file.After) <= longestShown {
		shown = append(shown, file.Before, file.After)
		if file.Before+file.After != "" {
			shown = append(shown, file.Path)
			b.Sections = append(b.Sections, section{"Change", markup.Diff(file.Before, file.After, file.Path)})
		}
	}
	b.addFields("Arguments", slices.DeleteFunc(slices.Clone(call.Fields), func(f conversation.Field) bool { return f.Value != "" && slices.Contains(shown, f.Value) }))
	if call.Error != "" {
		b.add("Error", call.Error, "")
	}
}

func (b *body) addFields(label string, fields []conversation.Field) {
	var text strings.Builder
	for _, field := range fields {
		text.WriteString(field.Name + ": " + strings.ReplaceAll(field.Value, "\n", "\n  ") + "\n")
	}
	if text.Len() > 0 {
		b.add(label, text.String(), "")
	}
}

func (b *body) addResult(result *conversation.Result, language string) {
	label := "Result"
	if result.Failure != "" {
		label = "Failure"
	}
	if result.Text != "" || len(result.Attachments)+len(result.Structured) == 0 {
		b.add(label, cmp.Or(result.Text, "(empty)"), language)
	}
	b.addFields("Data", result.Structured)
	for i := range result.Attachments {
		b.Attachments = append(b.Attachments, describeAttachment(&result.Attachments[i], b.at.With("attachment", i)))
	}
}

// blockText gives every text of a block and its result, however long.
func blockText(r *request, t *transcript) error {
	block, _, err := t.block(r.here)
	if err != nil {
		return err
	}
	whole := conversation.Message{Blocks: []conversation.Block{block}}
	if block.Call != nil && block.Call.Result != nil {
		whole.Blocks = append(whole.Blocks, conversation.Block{Kind: conversation.BlockResult, Result: block.Call.Result})
	}
	r.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	whole.EachText(func(_ conversation.Place, text string) { _, _ = io.WriteString(r.w, text+"\n") })
	return nil
}
