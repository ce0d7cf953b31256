package goosetest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hansard/internal/must"
)

func column(s *Store, query string, args ...any) string {
	return strings.Join(s.Strings(query, args...), " ")
}

func TestSchemaIsGooses(t *testing.T) {
	dir := t.TempDir()
	PutStore(t, dir, "basic")
	const query = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name"
	built, real := column(Create(t, t.TempDir()), query), column(Open(t, dir), query)
	if !slices.Equal(strings.Fields(built), strings.Fields(real)) {
		t.Errorf("built:\n%s\nGoose's:\n%s", built, real)
	}
}

func TestOnlyTheDaysNewestIDIsReused(t *testing.T) {
	s := Create(t, t.TempDir())
	for range 10 {
		s.Chat("", "a", "b")
	}
	s.Remove("20260302_1")
	s.Remove("20260302_10")
	must.Equal(t, "ledger rows", s.Int("SELECT count(*) FROM usage_ledger"), 8)
	must.Equal(t, "after removal", s.NewSession(Session{}), "20260302_10")
	must.Equal(t, "next", s.NewSession(Session{}), "20260302_11")
	s.Now = s.Now.AddDate(0, 0, 1)
	must.Equal(t, "next day", s.NewSession(Session{}), "20260303_1")
}

func TestOperations(t *testing.T) {
	for name, c := range map[string]struct {
		do       func(s *Store, id string)
		rowIDs   string
		tokens   int64
		touches  bool
		contains string
	}{
		"turn":     {func(s *Store, id string) { s.Turn(id, "more", "yes") }, "1 2 3 4 5", 200, true, "more"},
		"compact":  {func(s *Store, id string) { s.Compact(id, "gist") }, "4 5 6 7 8", 200, true, "-32603: no tool"},
		"edit":     {func(s *Store, id string) { s.Edit(id, `"fig"`, "kiwi") }, "4 5 6", 100, false, "a kiwi <b>"},
		"in place": {func(s *Store, id string) { s.UpdateInPlace(id, "ripe", "sour") }, "1 2 3", 100, false, "sour"},
		"truncate": {func(s *Store, id string) { s.Truncate(id, 1) }, "1", 100, false, "fig"},
		"clear":    {(*Store).Clear, "", 100, true, ""},
		"rename":   {func(s *Store, id string) { s.Rename(id, "new") }, "1 2 3", 100, true, "fig"},
	} {
		t.Run(name, func(t *testing.T) {
			s := Create(t, t.TempDir())
			id := s.NewSession(Session{}, User(Text(`a "fig" <b>`)), Assistant(Text("ripe")).Spending(100, 10), User(ErrorResult("c", "no tool")))
			before := column(s, "SELECT updated_at FROM sessions")
			c.do(s, id)
			must.Equal(t, "row ids", column(s, "SELECT id FROM messages ORDER BY id"), c.rowIDs)
			must.Equal(t, "counter", s.Int("SELECT accumulated_input_tokens FROM sessions"), c.tokens)
			must.Equal(t, "ledger", s.Int("SELECT sum(input_tokens) FROM usage_ledger"), c.tokens)
			must.Equal(t, "updated_at moved", column(s, "SELECT updated_at FROM sessions") != before, c.touches)
			must.Equal(t, "holds "+c.contains, strings.Contains(strings.Join(s.Contents(id), ""), c.contains), true)
		})
	}
}

func TestForkCopiesMessagesButNoTotals(t *testing.T) {
	s := Create(t, t.TempDir())
	id := s.Chat("Plan", "a", "b")
	fork := s.Fork(id)
	const rows = "SELECT message_id || created_timestamp || content_json || metadata_json FROM messages WHERE session_id = ?"
	must.Equal(t, "messages", column(s, rows, fork), column(s, rows, id))
	must.Equal(t, "sessions", column(s, "SELECT name || ':' || quote(accumulated_input_tokens) FROM sessions"), "Plan:100 Plan:NULL")
}

func TestHashSeesTheWALButNotWhatReadersLeave(t *testing.T) {
	s := Create(t, t.TempDir())
	s.Checkpoint()
	before := Hash(t, s.Dir)
	must.Equal(t, "files after a checkpoint", strings.Count(before, "\n"), 1)
	s.Chat("", "a", "b")
	WriteLegacy(t, s.Dir, Legacy{ID: "old"})
	after := Hash(t, s.Dir)
	must.Equal(t, "database untouched", strings.Contains(after, before), true)
	must.Equal(t, "files after a commit", strings.Count(after, "\n"), 3)
}

func TestPutCaseReplacesWhatWasThere(t *testing.T) {
	dir := t.TempDir()
	PutStore(t, dir, "wal-live")
	must.Equal(t, "copy", Hash(t, dir), Hash(t, SessionsDir(Testdata(t, "stores", "wal-live"))))
	PutCase(t, dir, "03-store-damaged-then-gone/step5")
	entries, err := os.ReadDir(dir)
	check(t, err)
	must.Equal(t, "files left", len(entries), 0)
}

func TestBigCase(t *testing.T) {
	dir := t.TempDir()
	PutCase(t, dir, "19-big")
	contents := Open(t, dir).Contents("20260724_1")
	must.Equal(t, "messages", len(contents), 5000)
	must.Equal(t, "last word", strings.Contains(contents[4999], "tomato"), true)
	file, err := os.ReadFile(filepath.Join(dir, "20250610_090000.jsonl"))
	check(t, err)
	lines := slices.Collect(strings.Lines(string(file)))
	must.Equal(t, "lines", len(lines), 5)
	must.Equal(t, "MiB in the long line", len(lines[3])>>20, 8)
}
