package terminal

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestProseWrapsAndCodeDoesNot(t *testing.T) {
	for text, want := range map[string]string{
		"one two three four five six":       "one two three\nfour five six",
		"- one two three four five":         "- one two three\n  four five",
		"    12. one two three":             "    12. one two\n        three",
		"run it with --no-verify":           "run it with\n--no-verify",
		"see /home/dev/shop/price.py now":   "see\n/home/dev/shop/price.py\nnow",
		"東京の天気は晴れです。明日は":                    "東京の天気は晴\nれです。明日は",
		"```\none two three four\n```":      "```\none two three four\n```",
		"```\n```\none two three four":      "```\n```\none two three\nfour",
		"````\n```\none two three four":     "````\n```\none two three four",
		"```\n~~~\none two three four":      "```\n~~~\none two three four",
		"```ls``` does\none two three four": "```ls``` does\none two three\nfour",
		". . . . . . . .   . .":             ". . . . . . . .\n. .",
		"    one two three four":            "    one two three four",
		"| one | two | three | four | ten":  "| one | two | three | four | ten",
	} {
		p := prose{Output: &Output{IsTerminal: true, Width: 20}, margin: 5}
		var lines []string
		for line := range strings.SplitSeq(text, "\n") {
			lines = append(lines, p.wrap(line)...)
		}
		if got := strings.Join(lines, "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrappingLosesNothingAndFits(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	words := []string{"a ", "naïve ", "src/cart.go ", "東京", "🛒 ", "e\u0301  ", "x-ray, "}
	for range 500 {
		var line string
		for range random.IntN(40) {
			line += words[random.IntN(len(words))]
		}
		out := &Output{IsTerminal: true, Width: 20 + random.IntN(40)}
		pieces := out.Wrap(line, 3, 3)
		if strings.Join(pieces, "") != line {
			t.Fatalf("%q became %q", line, pieces)
		}
		for _, piece := range pieces {
			if 3+Width(strings.TrimRight(piece, " ")) > out.Width {
				t.Fatalf("%q does not fit %d columns", piece, out.Width)
			}
		}
	}
}
