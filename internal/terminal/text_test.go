package terminal

import (
	"strings"
	"testing"
)

func TestArchivedTextStaysText(t *testing.T) {
	var encoded strings.Builder
	_, _ = inertJSON{&encoded}.Write([]byte("\"a\u009b2J\u202eé\x7f\""))
	for got, want := range map[string]string{
		Clean("a\x1b[2J\u009b\u202e\xff\r\nb\tc"):  "a\uFFFD[2J\uFFFD\uFFFD\uFFFD\nb\tc",
		Line(" one\n two\x07"):                     "one two\uFFFD",
		Fit("東京の天気", 7):                            "東京の…",
		Clean("\x1b[1;31mred\x1b[m\x1b[\x1b[0m2J"): "red\uFFFD[2J",
		Cell("=cmd()"):                             "'=cmd()",
		encoded.String():                           `"a\u009b2J\u202eé\u007f"`,
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
