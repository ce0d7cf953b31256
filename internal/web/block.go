package web

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"mime"
	"net/http"
	"path"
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
	return conversation.Block{}, at, fmt.Errorf("that part of %s is %w", t.ID, query.ErrNotFound)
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

// attachment is an attachment as shown. Its URI is only ever text.
type attachment struct {
	Name, About string
	// File is where its bytes are, if the archive has any.
	File    string
	Picture bool
	Text    template.HTML
}

// pictures are the types that hold no script. Anything else is only downloaded.
var pictures = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func describeAttachment(a *conversation.Attachment, at address) *attachment {
	shown := &attachment{Name: terminal.Fit(cmp.Or(a.Name, a.URI, a.Kind), gistWidth), About: a.MediaType}
	if a.Name != "" {
		shown.About = terminal.Fit(a.URI+" "+a.MediaType, gistWidth)
	}
	if a.Data != "" {
		const enoughToTell = 64
		start, _ := base64.StdEncoding.DecodeString(a.Data[:min(len(a.Data), enoughToTell)])
		shown.File, shown.Picture = at.At(at.Path, "/attachment").String(), slices.Contains(pictures, http.DetectContentType(start))
		shown.About += " " + terminal.Bytes(int64(len(a.Data)/4*3))
	}
	if a.Text != "" {
		shown.Text = clipped(a.Text, at, markup.Plain)
	}
	return shown
}

func attachmentFile(r *request, t *transcript) error {
	block, _, blockErr := t.block(r.here)
	number, numberErr := r.here.number("attachment")
	if err := cmp.Or(blockErr, numberErr); err != nil {
		return err
	}
	found := block.Attachment
	if result := resultOf(block); result != nil && number < len(result.Attachments) {
		found = &result.Attachments[number]
	}
	if found == nil {
		return fmt.Errorf("that attachment is %w", query.ErrNotFound)
	}
	data, err := base64.StdEncoding.DecodeString(found.Data)
	if err != nil {
		return fmt.Errorf("the attachment was stored damaged: %w", err)
	}
	kind := http.DetectContentType(data)
	if !slices.Contains(pictures, kind) {
		kind = "application/octet-stream"
		r.download(path.Base(cmp.Or(found.Name, found.URI, "attachment")))
	}
	r.w.Header().Set("Content-Type", kind)
	r.w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	_, _ = r.w.Write(data)
	return nil
}

func (r *request) download(name string) {
	r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// findInTranscript lists the entries that hold a text, in any case, folded away or not.
func findInTranscript(r *request, t *transcript) error {
	wanted, entries, entry := strings.ToLower(r.here.Get("text")), []int{}, 0
	for message := range t.Each(0, len(t.Entries)) {
		if err := r.Context().Err(); err != nil {
			return err
		}
		holds := false
		message.EachText(func(_ conversation.Place, text string) {
			holds = holds || strings.Contains(strings.ToLower(text), wanted)
		})
		if holds {
			entries = append(entries, entry)
		}
		entry++
	}
	return r.json(entries)
}

func (r *request) json(value any) error {
	r.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(r.w).Encode(value)
}
