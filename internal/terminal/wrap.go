package terminal

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"hansard/internal/lazy"
)

// Wrap cuts a clean line into pieces that fit the terminal, the first after first columns and the others after rest.
// Joined, they are the line. Off a terminal it stays whole, and so does a word that is too long, which may be a path to copy.
func (o *Output) Wrap(line string, first, rest int) (pieces []string) {
	if !o.IsTerminal {
		return []string{line}
	}
	start, at, used := 0, 0, first
	// Spaces are found first, since to Unicode a whole line of ". . ." is one segment, and would be read again for each word.
	for text := range strings.SplitAfterSeq(line, " ") {
		for text != "" {
			word := firstWord(text)
			if word != " " && used+Width(strings.TrimSuffix(word, " ")) > o.Width && strings.TrimSpace(line[start:at]) != "" {
				pieces, start, used = append(pieces, line[start:at]), at, rest
			}
			text, at, used = text[len(word):], at+len(word), used+Width(word)
		}
	}
	return append(pieces, line[start:])
}

// firstWord ends early only where Unicode lets a script without spaces break. So a/b and --no-verify stay whole.
func firstWord(text string) string {
	for at, state := 0, -1; ; {
		var segment string
		segment, _, _, state = uniseg.FirstLineSegmentInString(text[at:], state)
		if at += len(segment); at == len(text) || text[at-1] >= utf8.RuneSelf {
			return text[:at]
		}
	}
}

var listMarker = lazy.Regexp(`^ *([-*+]|\d{1,3}[.)]) +`)

// prose wraps Markdown a line at a time. Code and tables stay as they are, so that they can be copied.
type prose struct {
	*Output
	margin int
	// fence is the run of signs that opened the present block of code, if any.
	fence string
}

// followFences takes a line without its indent. A block ends only at a fence of its own sign that is no shorter.
func (p *prose) followFences(text string) {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return
	}
	info := strings.TrimLeft(text, text[:1])
	if p.fence == "" && !strings.Contains(info, "`") {
		p.fence = strings.TrimSuffix(text, info)
	} else if strings.HasPrefix(text, p.fence) && strings.TrimSpace(info) == "" {
		p.fence = ""
	}
}

func (p *prose) wrap(line string) []string {
	text := strings.TrimLeft(line, " ")
	p.followFences(text)
	if !p.IsTerminal || p.fence != "" || p.margin+len(line) <= p.Width || strings.HasPrefix(text, "|") || strings.Contains(line, "\t") {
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
