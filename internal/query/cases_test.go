package query_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/internal/must"
	"hansard/internal/query"
)

// logText is every row of every log, as the logs hold them.
func (f *fixture) logText() string {
	var text strings.Builder
	for id := range must.Get(f.Logs().Sizes()) {
		err := must.Get(f.Logs().Open(id)).Replay(f.T.Context(), archive.Visitor{Row: func(row archive.StoredRow) {
			for _, value := range row.Values {
				text.WriteString(value.Text + "\n")
			}
		}})
		must.Equal(f.T, "replay", err, nil)
	}
	return text.String()
}

var oddCases = map[string]func(*testing.T, *fixture, string){
	"01-wal-only": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 4, unknown, unknown)
		f.has("_2", 2, unknown, unknown)
		f.finds(1, "apricot", "avocado")
		must.Equal(t, "uncommitted rows", strings.Contains(f.logText(), "phantom"), false)
	},
	"02-wal-contradicts-database": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		must.Equal(t, "damage reported", f.oddCase(name+"/step2").Partial(), true)
		f.has("_1", 2, unknown, unknown)
		f.has("_2", 12, unknown, unknown)
		must.Equal(t, "removed", f.get("_2").RemovedAtSource, false)
	},
	"03-store-damaged-then-gone": func(t *testing.T, f *fixture, name string) {
		for step, fails := range []bool{false, true, false, true, false} {
			report := f.oddCase(name + "/step" + string(rune('1'+step)))
			must.Equal(t, "failure", report.Failure() != nil, fails)
			f.has("_1", 2, 500, 40)
			f.finds(1, "cherry")
			must.Equal(t, "removed", f.get("_1").RemovedAtSource, false)
		}
	},
	"04-id-reused": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		f.oddCase(name + "/step2")
		f.finds(1, "damson", "durian", "dewberry")
		must.Equal(t, "inputs", []int64{f.Hits("durian")[0].Conversation.Input.N, f.Hits("dewberry")[0].Conversation.Input.N}, []int64{900, 100})
		must.Equal(t, "conversations", len(f.All()), 3)
	},
	"05-changed-without-trace": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		f.oddCase(name + "/step2")
		f.has("_1", 2, unknown, unknown)
		f.finds(1, "escarolera", "elderberry", "endive")
		_, messages := f.open("_2")
		must.Equal(t, "messages", len(messages), 2)
		must.Equal(t, "extension", calls(messages)[0].Extension, "developer")
		must.Equal(t, "last activity", f.get("_4").LastActiveAt.Format(time.DateOnly), "2026-06-22")
	},
	"06-clocks-and-order": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		for _, c := range f.All() {
			must.Equal(t, "days", c.StartedAt.Format(time.DateOnly)+c.LastActiveAt.Format(time.DateOnly), "2026-05-282026-05-28")
		}
		_, messages := f.open("_1")
		must.Equal(t, "order", firstTexts(messages), []string{"first fennel", "second", "third", "fourth"})
		late, messages := f.open("_2")
		must.Equal(t, "early result", calls(messages)[0].Result.Text, "built")
		must.Equal(t, "early result beyond the range", calls(late.Read(2, 3))[0].Result != nil, true)
		_, messages = f.open("_3")
		must.Equal(t, "ties", firstTexts(messages), []string{"feijoa one", "go on", "again", "go on", "again", "last"})
	},
	"07-oldest-schema": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 4, 700, 55)
		f.finds(1, "guava")
		must.Equal(t, "title", f.get("_1").Title, "Title in description")
		must.Equal(t, "calls", f.get("_1").ToolCalls, 1)
	},
	"08-upgraded-schema": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("20251003_1", 2, unknown, unknown)
		f.has("20260418_1", 2, unknown, unknown)
		must.Equal(t, "titles", []string{f.All()[1].Title, f.All()[0].Title}, []string{"Named before the upgrade", "Named after the upgrade"})
	},
	"09-newer-schema-and-types": func(t *testing.T, f *fixture, name string) {
		must.Equal(t, "added", f.oddCase(name).Added, 9)
		for i, kind := range []string{"user", "scheduled", "sub_agent", "hidden", "terminal", "gateway", "acp", "not_invented_yet"} {
			number := string(rune('1' + i))
			f.has("_"+number, 2, unknown, unknown)
			f.finds(1, "jujube"+number)
			must.Equal(t, "kind", f.get("_"+number).Kind, kind)
		}
		must.Equal(t, "parent", *f.get("_3").ParentID, f.get("_1").ID)
		must.Equal(t, "other tables and columns", strings.Contains(f.logText(), "kept in the raw snapshot") && strings.Contains(f.logText(), "calm\n"), true)
	},
	"10-block-shapes": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		c, messages := f.open("_1")
		must.Equal(t, "messages, calls, unknown", []int{c.Messages, c.ToolCalls, c.UnknownBlocks}, []int{9, 5, 1})
		var failed []string
		for _, call := range calls(messages) {
			if call.Failed() {
				failed = append(failed, call.ID)
			}
		}
		must.Equal(t, "failed", failed, []string{"c2", "c3", "c4"})
		must.Equal(t, "output for two audiences", calls(messages)[0].Result.Text, "kiwi.txt")
		f.finds(1, "kumquat", "kohlrabi", "kale", "docs.invalid/page")
	},
	"11-compacted": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 7, 9000, 600)
		must.Equal(t, "visible, turns", []int{f.get("_1").VisibleMessages, f.get("_1").HumanTurns}, []int{4, 2})
		f.finds(1, "lychee")
		f.finds(0, "clock")
	},
	"12-one-bad-row": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		must.Equal(t, "skipped", skipped(f.oddCase(name+"/step2")), []string{"20260715_1"})
		_, messages := f.open("_1")
		must.Equal(t, "last good text", firstTexts(messages), []string{"Tell me about the mango module.", "It is small and has tests."})
		must.Equal(t, "stale, erased", []bool{messages[0].Stale, messages[0].Erased}, []bool{true, false})
		f.has("_2", 3, unknown, unknown)
		f.has("_3", 2, unknown, unknown)
		f.finds(1, "mango", "medlar")
		f.oddCase(name + "/step1")
		must.Equal(t, "damage once mended", f.get("_1").Damage, "")
	},
	"13-token-counters": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		for suffix, want := range map[string][2]int64{
			"_1": {unknown, unknown}, "_2": {0, 0}, "_3": {10000, 300}, "_4": {5600, 450}, "_5": {7000, 700}, "_6": {5e9, 9e6}, "_7": {unknown, 1200},
		} {
			f.has(suffix, 2, want[0], want[1])
		}
		must.Equal(t, "by model", f.rows(query.Filter{}, query.ByModel), map[string][2]int64{
			"model-a": {6600, 250}, "model-b": {4000, 100}, "unknown": {5e9 + 5000 + 7000, 9e6 + 400 + 700 + 1200},
		})
		cached, _ := f.open("_3")
		must.Equal(t, "total, reported, estimated", []int64{cached.Bill.TotalTokens.N, cached.Bill.CostReported.N, cached.Bill.CostEstimated.N}, []int64{10300, 500000, 250000})
		must.Equal(t, "warnings", len(must.Get(f.Usage(t.Context(), query.Filter{}, query.ByDay)).Warnings), 1)
	},
	"14-fork-and-child": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 2, 2000, 150)
		f.has("_2", 4, 2300, 40)
		f.has("_3", 2, 500, 60)
		must.Equal(t, "overall", f.rows(query.Filter{}, query.ByMonth), map[string][2]int64{"2026-04": {4800, 250}})
		f.finds(2, "olive")
	},
	"15-migrated-and-stranded": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		must.Equal(t, "partial", f.oddCase(name+"/step2").Partial(), false)
		must.Equal(t, "conversations", len(f.All()), 2)
		f.has("20250901_090000", 4, 950, 70)
		f.has("20250902_090000", 2, 120, 8)
		f.finds(1, "papaya")
		must.Equal(t, "superseded", f.Hits("papaya")[0].Superseded, false)
	},
	"16-legacy-damaged": func(t *testing.T, f *fixture, name string) {
		must.Equal(t, "skipped", skipped(f.oddCase(name)), []string{"bad-header", "bad-middle", "empty", "foreign", "torn"})
		for id, messages := range map[string]int{"blank-lines": 4, "torn": 3, "bad-middle": 3, "bad-header": 4} {
			f.has(id, messages, unknown, unknown)
		}
		f.finds(0, "phantom")
		// Damage never replaces a good copy.
		good := filepath.Join(f.Dir, "blank-lines.jsonl")
		must.Equal(t, "cut", os.Truncate(good, must.Get(os.Stat(good)).Size()-120), nil)
		f.load()
		f.has("blank-lines", 4, unknown, unknown)
	},
	"17-legacy-generations": func(t *testing.T, f *fixture, name string) {
		must.Equal(t, "added", f.oddCase(name).Added, 5)
		for _, c := range f.All() {
			_, messages := f.open(c.SourceID)
			must.Equal(t, "messages, calls", []int{c.Messages, c.ToolCalls}, []int{4, 1})
			must.Equal(t, "call", []string{calls(messages)[0].Command, calls(messages)[0].Result.Text}, []string{"ls", "notes.txt"})
			must.Equal(t, "has tokens", c.Input.Known, c.SourceID == "20250720_090000")
		}
		f.has("20250720_090000", 4, 1100, 75)
		f.finds(1, "radish", "rhubarb", "raisin", "rosehip", "rambutan")
	},
	"18-awkward-text": func(t *testing.T, f *fixture, name string) {
		must.Equal(t, "added", f.oddCase(name).Added, 7)
		f.finds(1, "spinach", "東京", "shallot", "saffron", "sumac", "swede", "salsify", "sesame", "Привет", "\U0001F9AB", "foo_bar.go")
		must.Equal(t, "snippets", []string{f.Hits("shallot")[0].Snippet, f.Hits("saffron")[0].Snippet}, []string{"squash \uFFFD shallot", "sage \uFFFD saffron"})
		must.Equal(t, "raw bytes", strings.Contains(f.logText(), "sage \xff\xfe saffron"), true)
		must.Equal(t, "folders beside the archive", len(must.Get(os.ReadDir(filepath.Dir(f.Dir)))), 2)
	},
	"19-big": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("20260724_1", 5000, unknown, unknown)
		f.finds(1, "tamarind", "tomato")
		must.Equal(t, "number of the last message", f.Hits("tomato")[0].Message, 5000)
		_, messages := f.open("20250610_090000")
		image := calls(messages)[0].Result.Attachments[0].Data
		must.Equal(t, "image", len(image), 8<<20)
		must.Equal(t, "hits in base64", len(f.Hits(image[:12]+"*")), 0)
	},
	"20-secrets": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 3, unknown, unknown)
		f.finds(1, "vanilla")
		logs := f.logText()
		for where, kept := range map[string]bool{"FAKEEXTENSION": false, "FAKEFILE": false, "FAKERECIPE": true, "TRACKER_TOKEN": true} {
			must.Equal(t, where+" in the logs", strings.Contains(logs, where), kept)
		}
		f.finds(0, strings.Repeat("FAKE", 6)+"RECIPE")
		c, _ := f.open("_1")
		must.Equal(t, "extensions", c.Settings.Extensions, []conversation.Extension{{Name: "tracker", Type: "stdio", Command: "tracker"}})
		err := filepath.Walk(f.Logs().Home, func(path string, info fs.FileInfo, err error) error {
			if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		})
		must.Equal(t, "walk", err, nil)
	},
}

func TestOddCases(t *testing.T) {
	var names []string
	for name := range oddCases {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		t.Run(name, func(t *testing.T) { oddCases[name](t, newFixture(t), name) })
	}
}
