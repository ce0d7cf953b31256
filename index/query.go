package index

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// maxQueryWords bounds the work that one query can ask for.
const maxQueryWords = 200

// ErrBadQuery marks a query that cannot be answered as it stands. Punctuation is never the cause.
var ErrBadQuery = errors.New("cannot search")

// Query is a parsed search. A conversation matches if it has a term of every group and none of excluded.
type Query struct {
	groups   [][]*term
	excluded []*term
}

// term is words in a row: one word, a quoted phrase, or something like a path that punctuation divides.
type term struct {
	typed string
	words []word
	// squashed is the words joined, which any text that matches must contain once its separators are dropped.
	squashed string
	// dashes must precede the match, as for --force.
	dashes string
}

type word struct {
	text string
	// pairs are the word's neighbouring parts, if it has more than two. They find it inside a longer identifier.
	pairs []string
	// whole is false if the word is indexed only by its pairs.
	whole  bool
	prefix bool
	// hash marks the start of a commit hash, which is a prefix of other hashes alone.
	hash bool
}

// Empty reports whether the query has nothing to look for.
func (q *Query) Empty() bool { return len(q.groups) == 0 }

// ExcludedFlags returns the excluded words that are so short that they may have been meant as flags, as in rm -rf.
func (q *Query) ExcludedFlags() (flags []string) {
	const longestFlag = 2
	for _, t := range q.excluded {
		if len(t.typed) <= longestFlag {
			flags = append(flags, t.typed)
		}
	}
	return flags
}

// Parse reads a query. Anything that is not syntax is text to find.
func Parse(text string) (*Query, error) {
	q, words, alternative := &Query{}, 0, false
	var negated []*term
	pieces := splitQuery(text)
	for i, piece := range pieces {
		if !piece.quoted && piece.text == "OR" && len(q.groups) > 0 && i+1 < len(pieces) {
			alternative = true
			continue
		}
		if !piece.quoted && piece.text == "AND" && len(pieces) > 1 {
			continue
		}
		t := newTerm(piece.text)
		words += len(t.words)
		switch {
		case len(t.words) == 0:
			continue
		case piece.negated:
			q.excluded, negated = append(q.excluded, t.withShortHashes()...), append(negated, newTerm("-"+piece.text))
		case alternative:
			q.groups[len(q.groups)-1] = append(q.groups[len(q.groups)-1], t.withShortHashes()...)
		default:
			q.groups = append(q.groups, t.withShortHashes())
		}
		alternative = false
	}
	if words > maxQueryWords {
		return nil, fmt.Errorf("%w: the query has more than the limit of %d words", ErrBadQuery, maxQueryWords)
	}
	// With nothing to exclude from, -rf can only mean the flag.
	if q.Empty() {
		for _, t := range negated {
			q.groups = append(q.groups, []*term{t})
		}
		q.excluded = nil
	}
	return q, nil
}

type piece struct {
	text            string
	quoted, negated bool
}

func isQuote(r rune) bool { return r == '"' || r == '“' || r == '”' }

// splitQuery cuts at spaces and quotes. A quote that is not closed runs to the end.
func splitQuery(text string) (pieces []piece) {
	for {
		if text = strings.TrimLeftFunc(text, unicode.IsSpace); text == "" {
			return pieces
		}
		var next piece
		if rest, dashed := strings.CutPrefix(text, "-"); dashed && rest != "" && rest[0] != '-' && !unicode.IsSpace(rune(rest[0])) && !unicode.IsDigit(rune(rest[0])) {
			next.negated, text = true, rest
		}
		ends := unicode.IsSpace
		if strings.IndexFunc(text, isQuote) == 0 {
			next.quoted, ends, text = true, isQuote, dropRune(text)
		}
		end := strings.IndexFunc(text, ends)
		if end < 0 {
			end = len(text)
		}
		next.text, text = text[:end], dropRune(text[end:])
		if next.quoted && strings.HasPrefix(text, "*") {
			next.text, text = next.text+"*", text[1:]
		}
		pieces = append(pieces, next)
	}
}

func dropRune(text string) string {
	for i := range text {
		if i > 0 {
			return text[i:]
		}
	}
	return ""
}

func newTerm(typed string) *term {
	t := &term{typed: strings.TrimSuffix(typed, "*")}
	var s splitter
	for start, end, kind := nextWord(typed, 0); start < len(typed); start, end, kind = nextWord(typed, end) {
		if s.split(typed[start:end], kind); len(s.folded) == 0 {
			continue
		}
		if before := typed[:start]; before == "-" || before == "--" {
			t.dashes = before
		}
		w := word{text: string(s.folded), whole: kind != dense || len(s.parts) <= 2, prefix: kind == letter && typed[end:] == "*"}
		for i := 1; i < len(s.parts) && len(s.parts) > 2 && !w.prefix; i++ {
			w.pairs = append(w.pairs, string(cutTerm(s.joined(i-1, i))))
		}
		w.hash = !w.prefix && len(w.text) >= shortestHash && len(w.text) < maxTerm && isHex(w.text) && strings.ContainsAny(w.text, "0123456789")
		t.words, t.squashed = append(t.words, w), t.squashed+w.text
	}
	return t
}

// Git shortens a hash to between these lengths.
const shortestHash, longestShortHash, fullHash = 7, 12, 40

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// withShortHashes lets a whole commit hash find the short form that git prints.
func (t *term) withShortHashes() []*term {
	terms := []*term{t}
	for length := shortestHash; len(t.words) == 1 && len(t.squashed) == fullHash && t.words[0].hash && length <= longestShortHash; length++ {
		short := t.squashed[:length]
		terms = append(terms, &term{typed: short, squashed: short, words: []word{{text: short, whole: true}}})
	}
	return terms
}

// accepts reports whether a folded word of the text is this one.
func (w *word) accepts(text string) bool {
	switch {
	case !strings.HasPrefix(text, w.text):
		return false
	case len(text) == len(w.text) || w.prefix:
		return true
	}
	// A number is not the start of a longer number, unless that is a whole hash.
	return w.hash && isHex(text) && (len(text) >= fullHash || strings.ContainsAny(w.text, "abcdef"))
}
