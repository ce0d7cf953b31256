package blank

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hansard/internal/raw"
)

// The functions here need byte positions and must take text that is only partly JSON, which no decoder offers.

// firstUnit returns the character that text begins with, escaped or not, and the bytes that spell it.
// What is neither an escape nor UTF-8 is one byte, given as -1.
func firstUnit(text string) (character rune, width int) {
	if text[0] != '\\' || len(text) == 1 {
		if character, width = utf8.DecodeRuneInString(text); character == utf8.RuneError && width == 1 {
			return -1, 1
		}
		return character, width
	}
	if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	const escapeWidth = len(`\u0000`)
	code := func(text string) rune {
		if len(text) >= escapeWidth && strings.HasPrefix(text, `\u`) {
			if number, err := strconv.ParseUint(text[2:escapeWidth], 16, 16); err == nil {
				return rune(number)
			}
		}
		return -1
	}
	switch character = code(text); {
	case character < 0:
		return '\\', 1
	case !utf16.IsSurrogate(character):
		return character, escapeWidth
	}
	if pair := utf16.DecodeRune(character, code(text[escapeWidth:])); pair != utf8.RuneError {
		return pair, 2 * escapeWidth
	}
	return utf8.RuneError, escapeWidth
}

// unescape undoes one layer of escapes, wherever they stand.
func unescape(text string) string {
	plain := make([]byte, 0, len(text))
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			return raw.String(append(plain, text...))
		}
		character, width := firstUnit(text[i:])
		plain, text = utf8.AppendRune(append(plain, text[:i]...), character), text[i+width:]
	}
}

// locate turns ordered spans of unescape(text) into spans of text.
func locate(text string, spans []span) []span {
	at, plainAt := 0, 0
	advance := func(target int) int {
		for plainAt < target {
			character, width := firstUnit(text[at:])
			at, plainAt = at+width, plainAt+max(1, utf8.RuneLen(character))
		}
		return at
	}
	for i, match := range spans {
		spans[i].from, spans[i].to = advance(match.from), advance(match.to)
	}
	return spans
}

// scalars yields the inside of each JSON string, and each number.
func scalars(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for at := 0; at < len(text); at++ {
			var token span
			switch c := text[at]; {
			case c == '"':
				token = span{from: at + 1, to: closingQuote(text, at+1)}
				at = token.to
			case c == '-' || '0' <= c && c <= '9':
				token = span{from: at, to: len(text) - len(strings.TrimLeft(text[at:], "+-.0123456789Ee")), bare: true}
				at = token.to - 1
			default:
				continue
			}
			if !yield(token) {
				return
			}
		}
	}
}

func closingQuote(text string, from int) int {
	for at := from; ; at++ {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return len(text)
		}
		at += i
		escaped := false
		for before := at - 1; before >= from && text[before] == '\\'; before-- {
			escaped = !escaped
		}
		if !escaped {
			return at
		}
	}
}

// valuesByKey returns the strings of a JSON text under the key that last came before each.
func valuesByKey(text string) map[string][]span {
	values, key := map[string][]span{}, ""
	for token := range scalars(text) {
		if token.bare {
			continue
		} else if isKey(text, token) {
			key = text[token.from:token.to]
		} else {
			values[key] = append(values[key], token)
		}
	}
	return values
}

func isKey(text string, token span) bool {
	return strings.HasPrefix(strings.TrimLeft(text[min(len(text), token.to+1):], " \t\r\n"), ":")
}

// fitJSON narrows ordered spans to strings and numbers, and widens them to whole escapes.
func fitJSON(text string, spans []span) (fitted []span) {
	for token := range scalars(text) {
		for len(spans) > 0 && spans[0].to <= token.from {
			spans = spans[1:]
		}
		at := token.from
		for _, cut := range spans {
			if cut.from >= token.to || token.from == token.to {
				break
			} else if token.bare {
				fitted = append(fitted, token)
				break
			}
			from := at
			for at < min(cut.to, token.to) {
				if at <= cut.from {
					from = at
				}
				_, width := firstUnit(text[at:token.to])
				at += width
			}
			if from < at {
				fitted = append(fitted, span{from: from, to: at, sequel: cut.sequel})
			}
		}
	}
	return fitted
}
