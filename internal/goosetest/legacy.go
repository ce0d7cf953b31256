package goosetest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Legacy is a session file of Goose before 1.10, in the last shape: a header line, then a line a message.
type Legacy struct {
	ID       string // the file's name without .jsonl
	Title    string
	Folder   string
	Start    time.Time // of the first message; 2025-06-02 09:00 UTC if zero
	Messages []Message // their usage is summed into the header
}

type legacyHeader struct {
	Folder   string `json:"working_dir"`
	Title    string `json:"description"`
	Messages int    `json:"message_count"`
	Total    int64  `json:"accumulated_total_tokens,omitempty"`
	Input    int64  `json:"accumulated_input_tokens,omitempty"`
	Output   int64  `json:"accumulated_output_tokens,omitempty"`
}

// WriteLegacy writes or replaces the session's file in the sessions folder dir, and returns its path.
func WriteLegacy(t T, dir string, session Legacy) string {
	t.Helper()
	at := cmp.Or(session.Start, time.Date(2025, time.June, 2, 9, 0, 0, 0, time.UTC))
	var lines strings.Builder
	lines.WriteString(encode(session.header()) + "\n")
	for _, m := range session.Messages {
		fmt.Fprintf(&lines, `{"role":%s,"created":%d,"content":%s}`+"\n", encode(m.Role), cmp.Or(m.At, at).Unix(), list(m.Blocks))
		at = at.Add(time.Second)
	}
	path := filepath.Join(dir, session.ID+".jsonl")
	check(t, os.MkdirAll(dir, 0o700))
	check(t, os.WriteFile(path, []byte(lines.String()), 0o600))
	return path
}

func (l Legacy) header() legacyHeader {
	header := legacyHeader{Folder: cmp.Or(l.Folder, DefaultFolder), Title: l.Title, Messages: len(l.Messages)}
	for _, m := range l.Messages {
		header.Input += m.Usage.Input
		header.Output += m.Usage.Output
	}
	header.Total = header.Input + header.Output
	return header
}
