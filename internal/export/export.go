// Package export writes conversations as Markdown, HTML, JSON or JSON Lines, one message at a time.
// docs/restore-and-export.md describes the formats.
package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"hansard/internal/logtext"
	"hansard/internal/query"
)

// Format is a kind of file.
type Format string

const (
	Markdown  Format = "markdown"
	HTML      Format = "html"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
)

// ParseFormat takes a format's name or its extension.
func ParseFormat(name string) (Format, error) {
	for _, format := range []Format{Markdown, HTML, JSON, JSONLines} {
		if strings.EqualFold(name, string(format)) || strings.EqualFold("."+strings.TrimPrefix(name, "."), format.Extension()) {
			return format, nil
		}
	}
	return "", fmt.Errorf("unknown format %q: use markdown, html, json or jsonl", name)
}

// Extension includes its dot.
func (f Format) Extension() string {
	if f == Markdown {
		return ".md"
	}
	return "." + string(f)
}

func (f Format) MediaType() string {
	return map[Format]string{
		Markdown: "text/markdown; charset=utf-8", HTML: "text/html; charset=utf-8", JSON: "application/json", JSONLines: "application/jsonl",
	}[f]
}

// FileName is made of no archived text, so it is safe in a path or a header and gives nothing away.
func (f Format) FileName(c query.Conversation) string {
	return c.StartedAt.Local().Format("2006-01-02") + "-" + c.ID + f.Extension()
}

// Options say how to write. With only Format set, secrets are masked and children are included.
type Options struct {
	Format Format
	Reveal bool
	// Version applies to the conversations asked for, and not to their children.
	Version    query.Version
	NoChildren bool
	// NoData makes Markdown and HTML describe a binary attachment without embedding it.
	NoData bool
}

// Totals count what was written.
type Totals struct {
	Conversations int `json:"conversations"`
	Messages      int `json:"messages"`
	// Masked counts the texts in which something was masked.
	Masked int `json:"masked_texts"`
	// Lost counts the messages that damage to the archive has made unreadable.
	Lost int `json:"lost_messages,omitempty"`
}

// writer is a format. Its writes go to a buffer, which keeps the first error.
type writer interface {
	begin(*query.Transcript) error
	message(query.Message) error
	end() error
	// close ends the file, which may hold no conversation.
	close()
}

type exporter struct {
	Options
	archive query.Archive
	out     *bufio.Writer
	writer  writer
	masker  masker
	written map[string]bool
	totals  Totals
}

// Write writes the conversations as one file, each followed by its descendants and none twice.
// The ids are those that query.Archive.Open takes. If the first cannot be opened, nothing is written.
func Write(ctx context.Context, to io.Writer, archive query.Archive, options Options, ids ...string) (Totals, error) {
	e := &exporter{
		Options: options, archive: archive, out: bufio.NewWriterSize(to, 64<<10),
		masker: masker{reveal: options.Reveal}, written: map[string]bool{},
	}
	switch options.Format {
	case Markdown:
		e.writer = &document{page: markdownPage{e.out}, Options: options}
	case HTML:
		e.writer = &document{page: &htmlPage{out: e.out}, Options: options}
	case JSON:
		e.writer = &jsonWriter{out: e.out, masked: !options.Reveal}
	case JSONLines:
		e.writer = newLinesWriter(e.out, !options.Reveal)
	default:
		return Totals{}, fmt.Errorf("unknown format %q", options.Format)
	}
	for _, id := range ids {
		if err := e.family(ctx, id, options.Version); err != nil {
			return e.totals, err
		}
	}
	e.writer.close()
	e.totals.Masked = e.masker.masked
	return e.totals, e.out.Flush()
}

func (e *exporter) family(ctx context.Context, id string, version query.Version) error {
	children, err := e.conversation(ctx, id, version)
	for i := 0; i < len(children) && err == nil && !e.NoChildren; i++ {
		err = e.family(ctx, children[i].ID, query.Version{})
	}
	return err
}

func (e *exporter) conversation(ctx context.Context, id string, version query.Version) (children []query.Conversation, err error) {
	t, err := e.archive.Open(ctx, id, version)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if e.written[t.ID] {
		return nil, nil
	}
	e.written[t.ID] = true
	e.totals.Conversations++
	e.masker.overview(t)
	if err := e.writer.begin(t); err != nil {
		return nil, err
	}
	for i := range t.Entries {
		if err := e.message(ctx, t.At(i)); err != nil {
			return nil, err
		}
	}
	return t.Children, e.writer.end()
}

func (e *exporter) message(ctx context.Context, message query.Message) error {
	e.totals.Messages++
	if logtext.IsStandIn(message.Message) {
		e.totals.Lost++
	}
	e.masker.message(message.Message)
	if err := e.writer.message(message); err != nil {
		return err
	}
	if _, err := e.out.Write(nil); err != nil {
		return err
	}
	return ctx.Err()
}

// Roots drops the conversations that Write would reach from another of the list.
func Roots(list []query.Conversation) (roots []query.Conversation) {
	parents := map[string]*string{}
	for _, c := range list {
		parents[c.ID] = c.ParentID
	}
	for _, c := range list {
		// The walk ends at the top of the list, or after as many steps as only a circle of parents has.
		steps := 0
		for parent := c.ParentID; parent != nil && steps <= len(list); steps++ {
			next, listed := parents[*parent]
			if !listed {
				break
			}
			parent = next
		}
		if steps == 0 || steps > len(list) {
			roots = append(roots, c)
		}
	}
	return roots
}
