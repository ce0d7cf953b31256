// Package index finds text: analysis, Bleve shards, the query language, ranking and snippets.
// It stores no text, and reads what it must show or check through a Corpus.
package index

import (
	"unicode"
	"unicode/utf8"
)

const (
	// maxTerm is the longest term in bytes. A longer one is cut, and checked against the text.
	maxTerm = 64
	// A word of more parts than noisyParts, which average under noisyLength bytes, is taken for base64 and kept whole.
	noisyParts, noisyLength = 8, 3
)

type class uint8

const (
	separator class = iota
	letter
	// dense scripts put no spaces between words, so each character is a part.
	dense
	// A symbol, such as an emoji, is a word by itself.
	symbol
	mark
)

var wordBytes = func() (table [256]bool) {
	for c := range utf8.RuneSelf {
		table[c] = c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	return table
}()

var denseScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf:
		if wordBytes[r] {
			return letter
		}
		return separator
	case 0x4E00 <= r && r <= 0x9FFF, 0x3041 <= r && r <= 0x3096, 0x30A1 <= r && r <= 0x30FA, 0xAC00 <= r && r <= 0xD7A3, r == 'ー', r == 'ｰ':
		return dense
	case unicode.IsMark(r), r == 'ﾞ', r == 'ﾟ', 0x1160 <= r && r <= 0x11FF: // the last are vowels and finals of decomposed Hangul
		return mark
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		if r >= 0xE00 && unicode.In(r, denseScripts...) {
			return dense
		}
		return letter
	case r >= 0x2600 && r != utf8.RuneError && unicode.Is(unicode.So, r):
		return symbol
	}
	return separator
}

// nextWord finds the first word at or after from. At the end of the text, start is its length.
func nextWord(text string, from int) (start, end int, kind class) {
	for start = from; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		if kind = classOf(r); kind != separator && kind != mark {
			end = start + size
			break
		}
		start += size
	}
	if start >= len(text) {
		return len(text), len(text), separator
	}
	for end < len(text) && kind != symbol {
		r, size := utf8.DecodeRuneInString(text[end:])
		if next := classOf(r); next != kind && next != mark {
			break
		}
		end += size
	}
	return start, end, kind
}

// extent is a range of bytes.
type extent struct{ start, end int }

// splitter takes a word apart. Its zero value is ready, and it serves one goroutine.
type splitter struct {
	// parts are ranges of the word. folded is all of them folded and joined, and ends says where each ends in it.
	parts  []extent
	folded []byte
	ends   []int
}

func (s *splitter) split(word string, kind class) {
	s.parts, s.folded, s.ends = s.parts[:0], s.folded[:0], s.ends[:0]
	if kind == letter {
		s.splitIdentifier(word)
	} else {
		s.splitCharacters(word)
	}
	for _, part := range s.parts {
		if kind == dense {
			s.folded = appendComposed(s.folded, word[part.start:part.end])
		} else {
			s.folded = appendFolded(s.folded, word[part.start:part.end])
		}
		s.ends = append(s.ends, len(s.folded))
	}
}

// joined returns parts first to last, folded.
func (s *splitter) joined(first, last int) []byte {
	if first == 0 {
		return s.folded[:s.ends[last]]
	}
	return s.folded[s.ends[first-1]:s.ends[last]]
}

func (s *splitter) splitCharacters(word string) {
	for i, r := range word {
		if i > 0 && classOf(r) == mark {
			continue
		}
		if i > 0 {
			s.parts[len(s.parts)-1].end = i
		}
		s.parts = append(s.parts, extent{i, len(word)})
	}
}

// splitIdentifier cuts at underscores and at the humps of camelCase and HTTPServer, but not at digits.
func (s *splitter) splitIdentifier(word string) {
	start, underscores := 0, 0
	cut := func(end, next int) {
		if end > start {
			s.parts = append(s.parts, extent{start, end})
		}
		start = next
	}
	var previous rune
	for i, r := range word {
		if r == '_' {
			cut(i, i+1)
			underscores++
		} else if i > start && unicode.IsUpper(r) {
			next, _ := utf8.DecodeRuneInString(word[i+utf8.RuneLen(r):])
			if unicode.IsLower(previous) || unicode.IsLower(next) && !isPlural(word[i+utf8.RuneLen(r):]) {
				cut(i, i)
			}
		}
		previous = r
	}
	cut(len(word), len(word))
	if n := len(s.parts); n > noisyParts && len(word) < n*noisyLength && underscores < 2 {
		s.parts = append(s.parts[:0], extent{0, len(word)})
	}
}

// isPlural keeps URLs and IDs in one piece.
func isPlural(rest string) bool {
	return rest[0] == 's' && (len(rest) == 1 || rest[1] < 'a')
}

// eachTerm visits what is indexed for the word last split: its parts, each two neighbours, and the whole.
// So config, parseConfig and parse_config_file are each one look-up away from parseConfigFile.
func (s *splitter) eachTerm(kind class, visit func(term []byte)) {
	emit := func(term []byte) {
		if len(term) > 0 { // folding can leave nothing of a part
			visit(cutTerm(term))
		}
	}
	for i := range s.parts {
		if emit(s.joined(i, i)); i > 0 {
			emit(s.joined(i-1, i))
		}
	}
	if len(s.parts) > 2 && kind != dense {
		emit(s.folded)
	}
}

func cutTerm(term []byte) []byte { return term[:min(len(term), maxTerm)] }
