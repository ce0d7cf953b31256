package web

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/http"
	"path"
	"slices"

	"hansard/internal/conversation"
	"hansard/internal/markup"
	"hansard/internal/terminal"
)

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
		shown.Text = clipped(a.Text, at, func(text string) template.HTML { return markup.Code(text, "") })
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
		return notFound("The conversation has no such attachment.")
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
