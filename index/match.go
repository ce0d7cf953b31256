package index

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"hansard/internal/raw"
)

// maxOccurrences bounds the work on a text that repeats a word without end.
const maxOccurrences = 200

// matcher finds terms in one text at a time. It serves one goroutine.
type matcher struct {
	splitter
	text string
	// squashed is the text folded, without separators. Most texts are ruled out by it.
	squashed []byte
	// tokens are the parts of the text's words, made when first needed. Their folded forms tile squashed.
	tokens []token
}

type token struct {
	extent
	// folded is where the part ends in squashed.
	folded     int
	startsWord bool
}

// squashBytes maps ASCII to its folded form, and a separator to 0.
var squashBytes = func() (table [utf8.RuneSelf]byte) {
	for c := range table {
		if folded := appendFolded(nil, string(rune(c))); wordBytes[c] && len(folded) == 1 {
			table[c] = folded[0]
		}
	}
	return table
}()

func (m *matcher) reset(text string) {
	m.text, m.tokens = text, m.tokens[:0]
	if cap(m.squashed) < len(text)+1 {
		m.squashed = make([]byte, len(text)+1)
	}
	squashed, n := m.squashed[:len(text)+1], 0
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			m.tokenize()
			return
		}
		folded := squashBytes[text[i]]
		squashed[n] = folded
		n += int(min(folded, 1))
	}
	m.squashed = squashed[:n]
}

func (m *matcher) tokenize() {
	m.squashed = m.squashed[:0]
	for start, end, kind := nextWord(m.text, 0); start < len(m.text); start, end, kind = nextWord(m.text, end) {
		m.split(m.text[start:end], kind)
		folded := 0
		for i, part := range m.parts {
			if m.ends[i] > folded { // folding can leave nothing of a part
				m.tokens = append(m.tokens, token{extent{start + part.start, start + part.end}, len(m.squashed) + m.ends[i], folded == 0})
			}
			folded = m.ends[i]
		}
		m.squashed = append(m.squashed, m.folded...)
	}
}

// find returns where the term occurs in the text.
func (m *matcher) find(t *term) (found []extent) {
	next := 0
	for from := 0; len(found) < maxOccurrences; from++ {
		offset := bytes.Index(m.squashed[min(from, len(m.squashed)):], raw.Bytes(t.anchor()))
		if offset < 0 {
			break
		}
		if len(m.tokens) == 0 {
			m.tokenize()
		}
		for from += offset; next < len(m.tokens) && m.foldedStart(next) < from; {
			next++
		}
		if next == len(m.tokens) {
			break
		}
		if m.foldedStart(next) == from {
			if at, matches := m.matchAt(t, next); matches {
				found = append(found, at)
			}
		}
	}
	return found
}

// anchor is what a match must begin with in squashed text. A hash may go on before the next word.
func (t *term) anchor() string {
	length := 0
	for _, w := range t.words {
		if length += len(w.text); w.hash {
			break
		}
	}
	return t.squashed[:length]
}

func (m *matcher) foldedStart(token int) int {
	if token == 0 {
		return 0
	}
	return m.tokens[token-1].folded
}

func (m *matcher) atBoundary(token int) bool {
	return token == len(m.tokens) || m.tokens[token].startsWord
}

// matchAt lets each word of the term take one or more parts of one word of the text. In a phrase
// only the outer ends may lie within a word, as for cart.go in shopping_cart.go.
func (m *matcher) matchAt(t *term, first int) (extent, bool) {
	next := first
	for i := range t.words {
		w, start := &t.words[i], next
		for next < len(m.tokens) && m.foldedStart(next)-m.foldedStart(start) < len(w.text) && (next == start || !m.tokens[next].startsWord) {
			next++
		}
		if !w.accepts(raw.String(m.squashed[m.foldedStart(start):m.foldedStart(next)])) {
			return extent{}, false
		}
		short := len(t.words) > 1 && len(w.text) < edgeBytes && !w.prefix
		if (i > 0 || short) && !m.atBoundary(start) || short && !m.atBoundary(next) {
			return extent{}, false
		}
	}
	at := extent{m.tokens[first].start, m.tokens[next-1].end}
	if t.dashes == "" {
		return at, true
	}
	before, dashed := strings.CutSuffix(m.text[:at.start], t.dashes)
	return extent{len(before), at.end}, dashed && (before == "" || before[len(before)-1] != '-' && !wordBytes[before[len(before)-1]])
}
