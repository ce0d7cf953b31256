package goosetest

import (
	"fmt"
	"strings"
	"time"
)

const bigCase = "19-big"

// WriteBigCase writes the case that is too big to keep in testdata/ into the sessions folder dir:
//
//   - 20250610_090000.jsonl: 4 messages, one of them an 8 MiB line with an image and "tamarind"
//   - 20260724_1: 5,000 messages, the last with "tomato"
//   - 20260724_2, only if large: 34,000 messages and 185 MB, the last with "turnip"
func WriteBigCase(t T, dir string, large bool) {
	t.Helper()
	writeLongLine(t, dir)
	s := Create(t, dir)
	defer s.Close()
	s.Now = time.Date(2026, time.July, 24, 9, 0, 0, 0, time.UTC)
	s.longSession(5_000, 4, "tomato")
	if large {
		s.longSession(34_000, 450, "turnip")
	}
}

func writeLongLine(t T, dir string) {
	t.Helper()
	picture := make([]byte, 6<<20)
	for i := range picture {
		picture[i] = byte(i)
	}
	WriteLegacy(t, dir, Legacy{
		ID: "20250610_090000", Title: "One long line", Start: time.Date(2025, time.June, 10, 9, 0, 0, 0, time.UTC),
		Messages: []Message{
			User(Text("Take a screenshot.")),
			Assistant(Call("c1", "developer__screen_capture", Args{})),
			User(response("c1", `"success","value":`+list([]Block{Image(picture), Text("tamarind")}))),
			Assistant(Text("Taken.")),
		},
	})
}

func (s *Store) longSession(messages, repeats int, lastWord string) {
	s.t.Helper()
	filler := strings.Repeat("plain words ", repeats)
	s.Batch(func() {
		id := s.NewSession(Session{Title: "Many messages"})
		for n := range messages {
			text := fmt.Sprint(n, " ", filler)
			if n == messages-1 {
				text += lastWord
			}
			s.insert(id, Message{Role: [...]string{"user", "assistant"}[n%2], Blocks: []Block{Text(text)}})
		}
		s.Touch(id)
	})
}
