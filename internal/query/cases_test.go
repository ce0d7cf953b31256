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
	"hansard/internal/query"
)

// logText is every row of every log, as the logs hold them.
func (f *fixture) logText() string {
	var text strings.Builder
	for id := range must(f.Archive.Archive.Sizes()) {
		err := must(f.Archive.Archive.Open(id)).Replay(f.t.Context(), archive.Visitor{Row: func(row archive.StoredRow) {
			for _, value := range row.Values {
				text.WriteString(value.Text + "\n")
			}
		}})
		equal(f.t, "replay", err, nil)
	}
	return text.String()
}

var oddCases = map[string]func(*testing.T, *fixture, string){
	"01-wal-only": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 4, unknown, unknown)
		f.has("_2", 2, unknown, unknown)
		f.finds(1, "apricot", "avocado")
		equal(t, "uncommitted rows", strings.Contains(f.logText(), "phantom"), false)
	},
	"02-wal-contradicts-database": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		equal(t, "damage reported", f.oddCase(name+"/step2").Partial(), true)
		f.has("_1", 2, unknown, unknown)
		f.has("_2", 12, unknown, unknown)
		equal(t, "removed", f.get("_2").RemovedAtSource, false)
	},
	"03-store-damaged-then-gone": func(t *testing.T, f *fixture, name string) {
		for step, fails := range []bool{false, true, false, true, false} {
			report := f.oddCase(name + "/step" + string(rune('1'+step)))
			equal(t, "failure", report.Failure() != nil, fails)
			f.has("_1", 2, 500, 40)
			f.finds(1, "cherry")
			equal(t, "removed", f.get("_1").RemovedAtSource, false)
		}
	},
	"04-id-reused": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		f.oddCase(name + "/step2")
		f.finds(1, "damson", "durian", "dewberry")
		equal(t, "inputs", []int64{f.search("durian")[0].Conversation.Input.N, f.search("dewberry")[0].Conversation.Input.N}, []int64{900, 100})
		equal(t, "conversations", len(f.all()), 3)
	},
	"05-changed-without-trace": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		f.oddCase(name + "/step2")
		f.has("_1", 2, unknown, unknown)
		f.finds(1, "escarolera", "elderberry", "endive")
		_, messages := f.open("_2")
		equal(t, "messages", len(messages), 2)
		equal(t, "extension", calls(messages)[0].Extension, "developer")
		equal(t, "last activity", f.get("_4").LastActiveAt.Format(time.DateOnly), "2026-06-22")
	},
	"06-clocks-and-order": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		for _, c := range f.all() {
			equal(t, "days", c.StartedAt.Format(time.DateOnly)+c.LastActiveAt.Format(time.DateOnly), "2026-05-282026-05-28")
		}
		_, messages := f.open("_1")
		equal(t, "order", firstTexts(messages), []string{"first fennel", "second", "third", "fourth"})
		late, messages := f.open("_2")
		equal(t, "early result", calls(messages)[0].Result.Text, "built")
		equal(t, "early result beyond the range", calls(late.Read(2, 3))[0].Result != nil, true)
		_, messages = f.open("_3")
		equal(t, "ties", firstTexts(messages), []string{"feijoa one", "go on", "again", "go on", "again", "last"})
	},
	"07-oldest-schema": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 4, 700, 55)
		f.finds(1, "guava")
		equal(t, "title", f.get("_1").Title, "Title in description")
		equal(t, "calls", f.get("_1").ToolCalls, 1)
	},
	"08-upgraded-schema": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("20251003_1", 2, unknown, unknown)
		f.has("20260418_1", 2, unknown, unknown)
		equal(t, "titles", []string{f.all()[1].Title, f.all()[0].Title}, []string{"Named before the upgrade", "Named after the upgrade"})
	},
	"09-newer-schema-and-types": func(t *testing.T, f *fixture, name string) {
		equal(t, "added", f.oddCase(name).Added, 9)
		for i, kind := range []string{"user", "scheduled", "sub_agent", "hidden", "terminal", "gateway", "acp", "not_invented_yet"} {
			number := string(rune('1' + i))
			f.has("_"+number, 2, unknown, unknown)
			f.finds(1, "jujube"+number)
			equal(t, "kind", f.get("_"+number).Kind, kind)
		}
		equal(t, "parent", *f.get("_3").ParentID, f.get("_1").ID)
		equal(t, "other tables and columns", strings.Contains(f.logText(), "kept in the raw snapshot") && strings.Contains(f.logText(), "calm\n"), true)
	},
	"10-block-shapes": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		c, messages := f.open("_1")
		equal(t, "messages, calls, unknown", []int{c.Messages, c.ToolCalls, c.UnknownBlocks}, []int{9, 5, 1})
		var failed []string
		for _, call := range calls(messages) {
			if call.Failed() {
				failed = append(failed, call.ID)
			}
		}
		equal(t, "failed", failed, []string{"c2", "c3", "c4"})
		equal(t, "output for two audiences", calls(messages)[0].Result.Text, "kiwi.txt")
		f.finds(1, "kumquat", "kohlrabi", "kale", "docs.invalid/page")
	},
	"11-compacted": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 7, 9000, 600)
		equal(t, "visible, turns", []int{f.get("_1").VisibleMessages, f.get("_1").HumanTurns}, []int{4, 2})
		f.finds(1, "lychee")
		f.finds(0, "clock")
	},
	"12-one-bad-row": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		equal(t, "skipped", skipped(f.oddCase(name+"/step2")), []string{"20260715_1"})
		_, messages := f.open("_1")
		equal(t, "last good text", firstTexts(messages), []string{"Tell me about the mango module.", "It is small and has tests."})
		equal(t, "stale, erased", []bool{messages[0].Stale, messages[0].Erased}, []bool{true, false})
		f.has("_2", 3, unknown, unknown)
		f.has("_3", 2, unknown, unknown)
		f.finds(1, "mango", "medlar")
		f.oddCase(name + "/step1")
		equal(t, "damage once mended", f.get("_1").Damage, "")
	},
	"13-token-counters": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		for suffix, want := range map[string][2]int64{
			"_1": {unknown, unknown}, "_2": {0, 0}, "_3": {10000, 300}, "_4": {5600, 450}, "_5": {7000, 700}, "_6": {5e9, 9e6}, "_7": {unknown, 1200},
		} {
			f.has(suffix, 2, want[0], want[1])
		}
		equal(t, "by model", f.rows(query.Filter{}, query.ByModel), map[string][2]int64{
			"model-a": {6600, 250}, "model-b": {4000, 100}, "unknown": {5e9 + 5000 + 7000, 9e6 + 400 + 700 + 1200},
		})
		cached, _ := f.open("_3")
		equal(t, "total, reported, estimated", []int64{cached.Bill.TotalTokens.N, cached.Bill.CostReported.N, cached.Bill.CostEstimated.N}, []int64{10300, 500000, 250000})
		equal(t, "warnings", len(must(f.Usage(t.Context(), query.Filter{}, query.ByDay)).Warnings), 1)
	},
	"14-fork-and-child": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 2, 2000, 150)
		f.has("_2", 4, 2300, 40)
		f.has("_3", 2, 500, 60)
		equal(t, "overall", f.rows(query.Filter{}, query.ByMonth), map[string][2]int64{"2026-04": {4800, 250}})
		f.finds(2, "olive")
	},
	"15-migrated-and-stranded": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name + "/step1")
		equal(t, "partial", f.oddCase(name+"/step2").Partial(), false)
		equal(t, "conversations", len(f.all()), 2)
		f.has("20250901_090000", 4, 950, 70)
		f.has("20250902_090000", 2, 120, 8)
		f.finds(1, "papaya")
		equal(t, "superseded", f.search("papaya")[0].Superseded, false)
	},
	"16-legacy-damaged": func(t *testing.T, f *fixture, name string) {
		equal(t, "skipped", skipped(f.oddCase(name)), []string{"bad-header", "bad-middle", "empty", "foreign", "torn"})
		for id, messages := range map[string]int{"blank-lines": 4, "torn": 3, "bad-middle": 3, "bad-header": 4} {
			f.has(id, messages, unknown, unknown)
		}
		f.finds(0, "phantom")
		// Damage never replaces a good copy.
		good := filepath.Join(f.dir, "blank-lines.jsonl")
		equal(t, "cut", os.Truncate(good, must(os.Stat(good)).Size()-120), nil)
		f.load()
		f.has("blank-lines", 4, unknown, unknown)
	},
	"17-legacy-generations": func(t *testing.T, f *fixture, name string) {
		equal(t, "added", f.oddCase(name).Added, 5)
		for _, c := range f.all() {
			_, messages := f.open(c.SourceID)
			equal(t, "messages, calls", []int{c.Messages, c.ToolCalls}, []int{4, 1})
			equal(t, "call", []string{calls(messages)[0].Command, calls(messages)[0].Result.Text}, []string{"ls", "notes.txt"})
			equal(t, "has tokens", c.Input.Known, c.SourceID == "20250720_090000")
		}
		f.has("20250720_090000", 4, 1100, 75)
		f.finds(1, "radish", "rhubarb", "raisin", "rosehip", "rambutan")
	},
	"18-awkward-text": func(t *testing.T, f *fixture, name string) {
		equal(t, "added", f.oddCase(name).Added, 7)
		f.finds(1, "spinach", "東京", "shallot", "saffron", "sumac", "swede", "salsify", "sesame", "Привет", "\U0001F9AB", "foo_bar.go")
		equal(t, "snippets", []string{f.search("shallot")[0].Snippet, f.search("saffron")[0].Snippet}, []string{"squash \uFFFD shallot", "sage \uFFFD saffron"})
		equal(t, "raw bytes", strings.Contains(f.logText(), "sage \xff\xfe saffron"), true)
		equal(t, "folders beside the archive", len(must(os.ReadDir(filepath.Dir(f.dir)))), 2)
	},
	"19-big": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("20260724_1", 5000, unknown, unknown)
		f.finds(1, "tamarind", "tomato")
		equal(t, "number of the last message", f.search("tomato")[0].Message, 5000)
		_, messages := f.open("20250610_090000")
		image := calls(messages)[0].Result.Attachments[0].Data
		equal(t, "image", len(image), 8<<20)
		equal(t, "hits in base64", len(f.search(image[:12]+"*")), 0)
	},
	"20-secrets": func(t *testing.T, f *fixture, name string) {
		f.oddCase(name)
		f.has("_1", 3, unknown, unknown)
		f.finds(1, "vanilla")
		logs := f.logText()
		for where, kept := range map[string]bool{"FAKEEXTENSION": false, "FAKEFILE": false, "FAKERECIPE": true, "TRACKER_TOKEN": true} {
			equal(t, where+" in the logs", strings.Contains(logs, where), kept)
		}
		f.finds(0, strings.Repeat("FAKE", 6)+"RECIPE")
		c, _ := f.open("_1")
		equal(t, "extensions", c.Settings.Extensions, []conversation.Extension{{Name: "tracker", Type: "stdio", Command: "tracker"}})
		err := filepath.Walk(f.Archive.Archive.Home, func(path string, info fs.FileInfo, err error) error {
			if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		})
		equal(t, "walk", err, nil)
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
