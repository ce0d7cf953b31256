package terminal

import (
	"bufio"
	"strings"
	"testing"
)

func TestATableFitsANarrowTerminal(t *testing.T) {
	columns := []Column{{Title: "ID"}, {Title: "N", Right: true, Optional: true}, {Title: "TITLE", Shrinks: true}, {Title: "FOLDER", Optional: true}}
	for width, want := range map[int]string{
		80: "ab  1000  a title of some length  /home/dev",
		34: "ab  1000  a title of s…  /home/dev",
		32: "ab  1000  a title of some length",
		20: "ab  a title of some…",
	} {
		var printed strings.Builder
		out := &Output{Writer: bufio.NewWriter(&printed), IsTerminal: true, Width: width}
		out.Table(columns, [][]string{{"ab", "1000", "a title of some length", "/home/dev"}})
		_ = out.Flush()
		if got := strings.Split(printed.String(), "\n")[1]; got != want {
			t.Errorf("width %d: got %q, want %q", width, got, want)
		}
	}
}
