package goose

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"hansard/internal/conversation"
)

func TestOnlyRepeatedOutputIsLeftOutOfAResult(t *testing.T) {
	long := strings.Repeat("a line with \"quotes\" and \x1b é\n", 9)
	for _, c := range []struct{ text, stdout, more, want string }{
		{"ok", "ok\n", "", "[]"},
		{long + "Command exited with code 1", long, "", "[]"},
		{"ran", "forty rows", "", "[{exit_code 0} {stdout forty rows}]"},
		{"first…", "first\nand then the rest", "", "[{exit_code 0} {stdout first\nand then the rest}]"},
		{long + "[cut]" + long, long + long + long, "", "[{exit_code 0} {stdout " + long + long + long + "}]"},
		{"", "ok", "", "[{exit_code 0} {stdout ok}]"},
		{"ok", "ok", `,"report":"slow"`, "[{exit_code 0} {report slow}]"},
	} {
		text, _ := json.Marshal(c.text)
		stdout, _ := json.Marshal(c.stdout)
		source := fmt.Sprintf(`{"structuredContent":{"stdout":%s,"stderr":"","exit_code":0%s},"content":[{"type":"text","text":%s}]}`, stdout, c.more, text)
		var result conversation.Result
		if _, err := scan(source, func(s *scanner) { s.resultValue(&result) }); err != nil || fmt.Sprint(result.Structured) != c.want {
			t.Errorf("%s: got %v (%v), want %s", source, result.Structured, err, c.want)
		}
	}
}
