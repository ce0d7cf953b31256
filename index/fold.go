package index

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Letters that people type without their stroke, and that Unicode does not decompose.
var plainLetters = map[rune]string{'ß': "ss", 'ø': "o", 'ł': "l", 'đ': "d", 'æ': "ae", 'œ': "oe", 'ı': "i", 'ς': "σ"}

// appendFolded drops case, accents and underscores.
func appendFolded(to []byte, text string) []byte {
	for i := range len(text) {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			return appendFoldedUnicode(to, text[i:])
		case 'A' <= c && c <= 'Z':
			to = append(to, c+'a'-'A')
		case c != '_':
			to = append(to, c)
		}
	}
	return to
}

func appendFoldedUnicode(to []byte, text string) []byte {
	for _, r := range norm.NFKD.String(text) {
		r = unicode.ToLower(r)
		if plain, has := plainLetters[r]; has {
			to = append(to, plain...)
		} else if r != '_' && (r < 0x300 || r > 0x36F) && !unicode.Is(unicode.Variation_Selector, r) {
			to = utf8.AppendRune(to, r)
		}
	}
	return to
}

// appendComposed keeps marks, which in these scripts make another letter, and joins half-width and decomposed forms.
func appendComposed(to []byte, character string) []byte {
	if r, size := utf8.DecodeRuneInString(character); size == len(character) && r < 0xF900 && r > 0x3300 {
		return append(to, character...)
	}
	return append(to, norm.NFKC.String(character)...)
}
