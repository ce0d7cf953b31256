package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A snippet has about this many bytes before its first match and in all.
const snippetLead, snippetLength = 40, 200

// Snippet is one line of text around a match.
type Snippet struct {
	Text string
	// Matches are ranges of bytes in Text, in order and apart.
	Matches [][2]int
}

// occurrence is a match of one group of the query.
type occurrence struct {
	extent
	group int
}

// tightest returns the shortest stretch of sorted occurrences that has as many groups as the text does.
func tightest(found []occurrence, groups int) (best extent, slack int) {
	counts, covered, first := map[int]int{}, 0, 0
	best = extent{0, 1 << 40}
	for last, o := range found {
		if counts[o.group]++; counts[o.group] == 1 {
			covered++
		}
		for ; counts[found[first].group] > 1; first++ {
			counts[found[first].group]--
		}
		if start := found[first].start; covered == groups && o.end-start < best.end-best.start {
			best, slack = extent{start, o.end}, o.end-start
			for _, inside := range found[first : last+1] {
				slack -= inside.end - inside.start
			}
		}
	}
	return best, max(0, slack)
}

func sortOccurrences(found []occurrence) {
	slices.SortFunc(found, func(a, b occurrence) int { return cmp.Or(a.start-b.start, b.end-a.end) })
}

func newSnippet(text string, found []occurrence, focus extent) Snippet {
	start := wordBoundary(text, max(0, focus.start-snippetLead), focus.start)
	end := min(len(text), start+snippetLength)
	for _, o := range found {
		if o.start >= start && o.start < end {
			end = max(end, min(o.end, start+3*snippetLength))
		}
	}
	end = wordBoundary(text, end, min(len(text), end+snippetLead/2))
	var line oneLine
	var matches [][2]int
	if start > 0 {
		line.WriteString("…")
	}
	for _, o := range found {
		if o.start >= start && o.start < end {
			line.add(text[start:o.start])
			line.endSpace()
			from := line.Len()
			start = min(o.end, end)
			line.add(text[o.start:start])
			matches = append(matches, [2]int{from, line.Len()})
		}
	}
	if line.add(text[start:end]); end < len(text) {
		line.WriteString("…")
	}
	return Snippet{Text: line.String(), Matches: matches}
}

// wordBoundary moves from on to a space before limit, or else to the start of a character.
func wordBoundary(text string, from, limit int) int {
	if from == 0 || from == len(text) {
		return from
	}
	if space := strings.IndexAny(text[from:limit], " \n\t"); space >= 0 && space < snippetLead/2 {
		return from + space
	}
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return from
}

// oneLine turns each run of white space into one space, and other control characters into U+FFFD.
type oneLine struct {
	strings.Builder
	space bool
}

func (l *oneLine) add(text string) {
	for _, r := range text {
		if unicode.IsSpace(r) {
			l.space = true
			continue
		}
		if l.endSpace(); unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			r = utf8.RuneError
		}
		l.WriteRune(r)
	}
}

func (l *oneLine) endSpace() {
	if l.space && l.Len() > 0 && l.String() != "…" {
		l.WriteByte(' ')
	}
	l.space = false
}
