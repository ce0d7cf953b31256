package index

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzQuery(f *testing.F) {
	f.Add(`"parse config" OR --force -skip pre*`, "Run parseConfig --force on the prefix")
	f.Add("東京 crème c655f50", "東京都の CRÈME in c655f50ab\n")
	f.Add("“a/b.go”* AND OR -", "see src/a/b.go:12 \xff\x1b")
	f.Fuzz(func(t *testing.T, typed, text string) {
		query, err := Parse(typed)
		if err != nil {
			if !errors.Is(err, ErrBadQuery) || len(typed) <= maxQueryWords {
				t.Fatalf("%q: %v", typed, err)
			}
			return
		}
		for _, text := range []string{text, typed, text + " " + typed} {
			found, groups := (&finder{query: query}).scan(text)
			if groups == 0 {
				continue
			}
			focus, _ := tightest(found, groups)
			snippet := newSnippet(text, found, focus)
			end := 0
			for _, match := range snippet.Matches {
				if match[0] < end || match[1] <= match[0] || match[1] > len(snippet.Text) {
					t.Fatalf("%q in %q: matches %v of %q", typed, text, snippet.Matches, snippet.Text)
				}
				end = match[1]
			}
			if utf8.ValidString(text) && !utf8.ValidString(snippet.Text) {
				t.Fatalf("%q in %q: the snippet %q splits a character", typed, text, snippet.Text)
			}
		}
		// Whatever is pasted between quotes finds the text that it came from.
		if phrase, err := Parse(`"` + text + `"`); err == nil && !phrase.Empty() && !strings.ContainsFunc(text, isQuote) {
			if _, groups := (&finder{query: phrase}).scan(text); groups == 0 {
				t.Fatalf("%q does not find itself", text)
			}
		}
	})
}
