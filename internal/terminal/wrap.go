package terminal

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Wrap cuts a clean line into pieces that fit the terminal, the first after first columns and the others after rest.
// Joined, they are the line. Off a terminal it stays whole, and so does a word that is too long, which may be a path to copy.
func (o *Output) Wrap(line string, first, rest int) (pieces []string) {
	if !o.IsTerminal {
		return []string{line}
	}
	start, used := 0, first
	for at := 0; at < len(line); {
		word := firstWord(line[at:])
		if used+Width(strings.TrimRight(word, " ")) > o.Width && strings.TrimSpace(line[start:at]) != "" {
			pieces, start, used = append(pieces, line[start:at]), at, rest
		}
		at, used = at+len(word), used+Width(word)
	}
	return append(pieces, line[start:])
}

// firstWord ends after spaces, or where Unicode lets a script without them break. So a/b and --no-verify stay whole.
func firstWord(text string) string {
	for at, state := 0, -1; ; {
		var segment string
		segment, _, _, state = uniseg.FirstLineSegmentInString(text[at:], state)
		if space := strings.IndexByte(segment, ' '); space >= 0 {
			return text[:len(text)-len(strings.TrimLeft(text[at+space:], " "))]
		}
		if at += len(segment); at == len(text) || text[at-1] >= utf8.RuneSelf {
			return text[:at]
		}
	}
}

var listMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *([-*+]|\d{1,3}[.)]) +`) })

// prose wraps Markdown a line at a time. Code and tables stay as they are, so that they can be copied.
type prose struct {
	*Output
	margin int
	fenced bool
}

func (p *prose) wrap(line string) []string {
	text := strings.TrimLeft(line, " ")
	if strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
		p.fenced = !p.fenced
	}
	if !p.IsTerminal || p.fenced || p.margin+len(line) <= p.Width || strings.HasPrefix(text, "|") || strings.Contains(line, "\t") {
		return []string{line}
	}
	const codeIndent = 4
	hang := len(listMarker().FindString(line))
	if hang == 0 {
		if hang = len(line) - len(text); hang >= codeIndent {
			return []string{line}
		}
	}
	pieces := p.Wrap(line, p.margin, p.margin+hang)
	for i, piece := range pieces {
		if pieces[i] = strings.TrimRight(piece, " "); i > 0 {
			pieces[i] = strings.Repeat(" ", hang) + pieces[i]
		}
	}
	return pieces
}
