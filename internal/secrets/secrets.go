// Package secrets masks keys, tokens and passwords in text.
//
// It applies the rules of gitleaks and a few of its own. They are read at the first call. An expression is compiled
// when one of its keywords first occurs, and runs only on the text around that keyword.
package secrets

import (
	"cmp"
	"slices"
	"strings"

	"hansard/internal/conversation"
)

// Placeholder stands where a secret was.
const Placeholder = "[masked]"

const (
	defaultReach = 96
	// A longer run of a key's alphabet is an encoded file.
	longestKey = 16 << 10
)

type span struct{ start, end int }

// Mask returns text with each secret replaced by Placeholder. It is safe for concurrent use.
// Mask before cutting a text short or marking it up: part of a key may not be recognised.
func Mask(text string) string {
	// A colour code can stand inside a key or its name, so a text with a secret loses its colours.
	plain := conversation.WithoutColour(text)
	found := find(blankEscapes(plain))
	if len(found) == 0 {
		return text
	}
	text = plain
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, secret := range found {
		if i == 0 || secret.start > done {
			out.WriteString(text[done:secret.start])
			out.WriteString(Placeholder)
		}
		done = max(done, secret.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

// blankEscapes lets the rules see into JSON strings, such as tool arguments. It moves no byte.
func blankEscapes(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	blanked := []byte(text)
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		switch i++; text[i] {
		case 'n', 'r', 't':
			blanked[i-1], blanked[i] = ' ', '\n'
		case '"':
			blanked[i-1] = '"'
		}
	}
	return string(blanked)
}

func find(text string) (found []span) {
	set := loadRules()
	for i, windows := range set.windows(text) {
		for _, window := range windows {
			found = append(found, set.rules[i].find(text, window)...)
		}
	}
	return found
}

// windows returns, for each rule, the stretches of text around its keywords.
func (s *ruleSet) windows(text string) map[int][]span {
	windows := map[int][]span{}
	var word, tail span // the last words measured, so that a long one is walked once
	for _, hit := range s.keywords.FindAllOverlapping(lowerASCII(text)) {
		if word = wordAt(text, hit.Start, word); word.end-word.start > longestKey {
			continue
		}
		for _, i := range s.byKeyword[hit.PatternID] {
			reach := max(hit.End, word.end) + cmp.Or(reaches[s.rules[i].ID], defaultReach)
			tail = wordAt(text, min(reach, len(text)), tail)
			windows[i] = extend(windows[i], span{leadIn(text, word.start), min(tail.end, reach+longestKey)})
		}
	}
	return windows
}

// leadIn takes in the sign before a word, such as the ? of a query, and the scheme before a URL's host.
func leadIn(text string, start int) int {
	from := max(0, start-defaultReach)
	return from + strings.LastIndexAny(text[from:start], " \n\t") + 1
}

func extend(windows []span, next span) []span {
	if n := len(windows); n > 0 && next.start <= windows[n-1].end {
		windows[n-1] = span{min(windows[n-1].start, next.start), max(windows[n-1].end, next.end)}
		return windows
	}
	return append(windows, next)
}

func wordAt(text string, i int, last span) span {
	if last.start <= i && i < last.end {
		return last
	}
	word := span{wordStart(text, i), i}
	for word.end < len(text) && inKey(text[word.end]) {
		word.end++
	}
	return word
}

func wordStart(text string, i int) int {
	for i > 0 && inKey(text[i-1]) {
		i--
	}
	return i
}

func inKey(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
		c == '_' || c == '-' || c == '.' || c == '+' || c == '/' || c == '=' || c == '~'
}

// hasRandomWord reports whether text has a word of ten signs with a digit, or sixteen with many capitals.
func hasRandomWord(text string) bool {
	length, digits, capitals := 0, 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case !inKey(c):
			length, digits, capitals = 0, 0, 0
			continue
		case '0' <= c && c <= '9':
			digits++
		case 'A' <= c && c <= 'Z':
			capitals++
		}
		if length++; length >= 10 && digits > 0 || length >= 16 && capitals >= 6 || length >= 40 {
			return true
		}
	}
	return false
}

// lowerASCII, unlike strings.ToLower, keeps every offset.
func lowerASCII(text string) []byte {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}
