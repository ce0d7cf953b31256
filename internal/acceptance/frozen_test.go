package acceptance

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hansard/archive/catalog"
	"hansard/internal/conversation"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
	"hansard/internal/restore"
	"hansard/memory"
)

// Every release must pass these tests on the files as they are. A new format gets a new folder.
func openFrozen(t *testing.T) rig {
	r := newRig(t)
	r.Sources = append(r.Sources, memory.Source{})
	must.Do(os.CopyFS(r.Home, os.DirFS(goosetest.Testdata(t, "archives", "format-1"))))
	return r
}

// describe reads every revision of a conversation, and gives each one's change and number of messages.
func (r rig) describe(c query.Conversation) string {
	t, _ := r.read(c.ID, 0)
	line := fmt.Sprintf("%s %q %d/%d removed=%t:", c.ID, c.Title, c.Input.N, c.Output.N, c.RemovedAtSource)
	for _, revision := range t.History {
		_, messages := r.read(c.ID, revision.Number)
		if line += fmt.Sprintf(" %s %d", revision.Change, len(messages)); strings.Contains(asJSON(messages), string(conversation.BlockUnreadable)) {
			line += " unreadable"
		}
	}
	return line
}

func TestFormat1OpensWhole(t *testing.T) {
	r := openFrozen(t)
	var got []string
	for _, c := range r.All() {
		got = append(got, r.describe(c))
	}
	want := []string{
		`445ce30c97a8 "With totals" 1100/75 removed=false: created 4`,
		`710130b48a4d "Bystander" 100/2 removed=false: created 3`,
		`b2299081eeee "Damson post" 200/8 removed=false: created 3`,
		`cc2ab521699f "Launch plan" 300/10 removed=true: created 15`,
		`f7faf16618f4 "" 0/0 removed=false: created 4`,
		`fd176681dc0d "Launch plan" 4800/140 removed=false: created 5 continued 8 compacted 12 edited 12 cleared 0`,
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	for word, hits := range map[string]int{"apricot": 2, "avocado": 1, "cranberry": 1, "radish": 1, "euros": 1, "francs": 1, "raisin": 0, "48213": 0} {
		if got := r.Hits(word); len(got) != hits {
			t.Errorf("%s has %d hits, want %d", word, len(got), hits)
		}
	}
	files := must.Get(query.Get(t.Context(), r.Archive, func(view *catalog.View) ([]query.Conversation, error) { return view.MemoryFiles(query.Filter{}) }))
	if len(files) != 1 || files[0].Title != "/home/dev/shop/.goosehints" || files[0].Revisions != 2 {
		t.Errorf("memory files: %+v", files)
	}
	if verdict := must.Get(r.Verify(t.Context(), nil)); verdict.Logs != 9 || verdict.Revisions != 13 || len(verdict.Damage)+len(verdict.Notes) > 0 {
		t.Errorf("%+v", verdict)
	}
}

func TestFormat1TombstonesStillHold(t *testing.T) {
	r := openFrozen(t)
	forgotten := must.Get(os.ReadFile(goosetest.Testdata(t, "cases", "17-legacy-generations", "no-header.jsonl")))
	must.Do(os.WriteFile(filepath.Join(r.Dir, "no-header.jsonl"), forgotten, 0o600))
	goosetest.Create(t, r.Dir).Chat("Till", "Try PIN-48213-77 on the quince till", "reply")
	if report := r.take(false); report.LeftOut != 1 || len(r.Hits("quince")) != 1 || len(r.Hits("raisin OR 48213")) > 0 {
		t.Errorf("%+v", report)
	}
}

func TestFormat1RestoresEverySnapshot(t *testing.T) {
	r := openFrozen(t)
	stores := must.Get(restore.Stores(t.Context(), r.Logs(), r.Sources))
	sources := must.Get(filepath.Glob(goosetest.Testdata(t, "stores", "life-*")))
	if len(stores) != 1 || len(stores[0].Snapshots) != len(sources) {
		t.Fatalf("%+v", stores)
	}
	const messages = "SELECT id || session_id || content_json FROM messages ORDER BY id"
	legacy := savings["UTF-16 LE"](string(must.Get(os.ReadFile(goosetest.Testdata(t, "cases", "17-legacy-generations", "20250720_090000.jsonl")))))
	for i, source := range sources {
		report, original := must.Get(stores[0].Restore(t.Context(), restore.Options{Snapshot: i + 1, To: t.TempDir()})), t.TempDir()
		goosetest.PutStore(t, original, filepath.Base(source))
		if !slices.Equal(goosetest.Open(t, report.Folder).Strings(messages), goosetest.Open(t, original).Strings(messages)) ||
			!bytes.Equal(must.Get(os.ReadFile(filepath.Join(report.Folder, "20250720_090000.jsonl"))), []byte(legacy)) || len(report.Missing) > 0 {
			t.Errorf("snapshot %d is not %s: %+v", i+1, filepath.Base(source), report)
		}
	}
}
