package safety

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hansard/importer"
	"hansard/index"
	"hansard/internal/blank"
	. "hansard/internal/goosetest" //nolint:staticcheck // the builders read as a script
	"hansard/internal/query"
	"hansard/internal/restore"
)

func execute(r *rig, path, statement string) {
	db, err := sql.Open("sqlite", path)
	r.ok(err)
	defer db.Close()
	_, err = db.Exec(statement)
	r.ok(err)
}

// restored writes a snapshot back, which must lack nothing.
func (r *rig) restored(snapshot int) *Store {
	r.t.Helper()
	stores, err := restore.Stores(ctx, r.Archive.Archive, r.Sources)
	r.ok(err)
	dir := r.t.TempDir()
	report, err := stores[0].Restore(ctx, restore.Options{Snapshot: snapshot, To: dir, WithRemoved: true})
	if r.ok(err); len(r.verdict().Notes) == 0 {
		r.equal("missing from a restore", report.Missing, "[]")
	}
	return Open(r.t, dir)
}

func TestForgetLeavesNoTraceAndNothingReturns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	store := Create(t, r.dir)
	addThreads(store)
	kept, id := store.Chat("Kept", "apple", "ok"), store.Chat("Private banana", "cherry", "ok")
	repeatInThread(store, kept)
	repeatInThread(store, id)
	r.imports()
	store.Compact(id, "damson")
	store.Turn(kept, "elder", "ok")
	store.Exec("UPDATE threads SET name = name || ' renamed'")
	r.imports()
	gone := []string{"banana", "cherry", "damson", id}
	r.equal("files that have it before", len(traces(t, r.home, "cherry")), 2)
	shards := readFiles(t, index.Folder(r.home))

	r.ok(forget(r.Archive, id))
	r.noTrace(gone...)
	r.sound()
	for name := range readFiles(t, index.Folder(r.home)) {
		r.equal("an old shard remains: "+name, shards[name] != nil, false)
	}
	for snapshot, messages := range map[int]int{1: 2, 2: 4} {
		back := r.restored(snapshot)
		r.equal("restored", []any{back.IDs(), len(back.Contents(kept)), back.Int("SELECT count(*) FROM thread_messages")}, []any{[]string{kept}, messages, 2})
		r.equal("restored files that have it", traces(t, back.Dir, "cherry"), "[]")
	}
	before := r.state("apple")
	r.equal("left out", r.imports().LeftOut, 1)
	r.equal("state after an import", r.state("apple"), before)

	for _, change := range []func(){
		func() { store.Turn(id, "damson", "ok") },
		func() { store.Clear(id); store.Exec("DELETE FROM usage_ledger"); store.Turn(id, "cherry anew", "ok") },
		func() { store.Exec("PRAGMA foreign_keys = OFF"); store.Exec("DELETE FROM sessions WHERE id = ?", id) },
	} {
		change()
		r.imports()
		r.noTrace(gone...)
	}
	store.Exec("DELETE FROM messages WHERE session_id = ?", id)
	r.equal("the id is given out again", store.Chat("Next", "fig", "ok"), id)
	r.imports()
	r.equal("its next owner", r.hits("fig"), []string{id})
	r.sound()
}

func TestForgetOneOfTwoOwnersOfAKey(t *testing.T) {
	t.Parallel()
	for _, words := range [][2]string{{"apple", "banana"}, {"banana", "apple"}} {
		r := newRig(t)
		store := Create(t, r.dir)
		start := store.Now
		id := store.Chat("Chat", "apple", "ok")
		r.imports()
		store.Remove(id)
		store.Now = start
		store.NewSession(Session{Title: "Chat"}, User(Text("banana")), Assistant(Text("fine")).Spending(7, 7))
		r.imports()
		r.equal("owners", len(r.list()), 2)
		result, err := r.Search(ctx, query.SearchRequest{Query: words[0]})
		r.ok(err)
		r.ok(forget(r.Archive, result.Hits[0].ID))
		store.Turn(id, "cherry", "ok")
		r.imports()
		r.noTrace(words[0])
		r.equal("the other owner", []int{len(r.list()), len(r.hits(words[1]))}, []int{1, 1})
		r.equal("the new turn follows its own conversation", len(r.hits("cherry")) == 1, words[1] == "banana")
		r.sound()
	}
}

func TestForgetReachesCopiesInOtherStores(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	store := Create(t, r.dir)
	id := store.Chat("Private", "banana", "ok")
	store.Close()
	folded, later, stranger := t.TempDir(), t.TempDir(), t.TempDir()
	Replace(t, folded, r.dir)
	Replace(t, later, r.dir)
	r.equal("a stranger has the same id and second", Create(t, stranger).Chat("Other", "apple", "fine"), id)
	for _, r.dir = range []string{r.dir, folded} {
		r.imports()
	}
	r.ok(forget(r.Archive, id))
	for _, r.dir = range []string{stranger, folded, later} {
		r.imports()
	}
	backup := Open(t, later)
	backup.Clear(id)
	backup.Turn(id, "banana again", "and nothing in common")
	r.imports()
	r.noTrace("banana", "Private")
	r.equal("the stranger", r.hits("apple"), []string{id})
	r.sound()
}

func TestForgetReachesLegacyTwins(t *testing.T) {
	t.Parallel()
	const id = "20250901_090000"
	for name, steps := range map[string][2]string{"both": {"step2", "step2"}, "file first": {"step1", "step2"}, "database first": {"step2", "step1"}} {
		r := newRig(t)
		if PutCase(t, r.dir, "15-migrated-and-stranded/"+steps[0]); name == "database first" {
			r.ok(os.Remove(filepath.Join(r.dir, id+".jsonl")))
		}
		r.imports()
		r.ok(forget(r.Archive, id))
		PutCase(t, r.dir, "15-migrated-and-stranded/"+steps[1])
		r.imports()
		r.noTrace(id)
		r.equal(name+": conversations", len(r.list()), 1)
		r.sound()
	}
}

func TestForgetTextBlanksEverySpellingAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	const text = `quince"é/\<9`
	r := newRig(t)
	store := Create(t, r.dir)
	addThreads(store)
	untouched := store.Chat("Untouched", "apple", "ok")
	id := store.NewSession(Session{Title: "About " + text},
		User(Text("banana "+text+strings.Repeat(" long enough to be stored once", 9))),
		Assistant(Thinking("so qui"), Thinking(`nce"`), Thinking(`é/\`), Thinking("<9 cherry"), Shell("c1", "echo "+text)),
		User(ShellResult("c1", `{"key":"quince\"\u00E9\/\\\u003c9"}`, 0)))
	repeatInThread(store, id)
	WriteLegacy(t, r.dir, Legacy{ID: "old", Messages: []Message{User(Text("damson " + text))}})
	r.imports()
	store.Compact(id, "elder")
	r.imports()
	before, bytesBefore := r.find(id), readFiles(t, r.home)["logs/"+r.find(untouched).Log.String()+".jsonl.zst"]

	r.ok(forgetText(r.Archive, text))
	r.noTrace("quince")
	r.sound()
	after := r.find(id)
	r.equal("kept", []any{after.Title, after.Revisions, after.Counts, after.Usage}, []any{"About " + blank.Mark, 2, before.Counts, before.Usage})
	r.equal("found", fmt.Sprint(r.hits(`banana "so forgotten cherry" elder`), r.hits("damson")), fmt.Sprintf("[%s] [old]", id))
	bytesAfter, _ := os.ReadFile(r.path(r.find(untouched).Log))
	r.equal("a log without it is as it was", len(bytesAfter) > 0 && string(bytesAfter) == string(bytesBefore), true)
	for snapshot, messages := range map[int]int{1: 3, 2: 5} {
		back := r.restored(snapshot)
		r.equal("restored", []any{len(back.Contents(id)), back.Int("SELECT count(*) FROM messages WHERE NOT json_valid(content_json)"), traces(t, back.Dir, "quince")}, []any{messages, 0, "[]"})
	}

	state := r.state()
	for range 2 {
		r.equal("unchanged", r.imports().Unchanged, 3)
	}
	r.equal("state after imports", r.state(), state)
	store.Turn(id, "fig "+text, "ok")
	repeatInThread(store, store.Chat("New", "grape "+text, "ok"))
	r.imports()
	r.noTrace("quince")
	r.equal("the new turn alone is added", []any{r.find(id).Messages, r.find(id).Revisions, len(r.hits("grape"))}, []any{7, 3, 1})
	r.sound()
}

func TestForgetTextWipesDamagedFramesAndKeepsThemKnown(t *testing.T) {
	r, store, victim := orchard(t)
	r.alter(r.path(victim.Log), flip(-1))
	r.equal("the damaged frame gives it away", len(traces(t, r.home, "damson")), 1)
	r.ok(forgetText(r.Archive, "damson"))
	r.noTrace("damson")
	r.equal("damage", parts(r.verdict().Damage), []string{"conversation " + victim.SourceID})
	store.Turn(victim.SourceID, "elder", "ok")
	r.repair()
	r.noTrace("damson")
	r.equal("mended", r.hits("banana cherry elder"), []string{victim.SourceID})
}

func TestTombstonesTravel(t *testing.T) {
	r, store, victim := orchard(t)
	store.Chat("Leak", "elder "+secret, "ok")
	r.imports()
	logs := readFiles(t, r.home)
	// One machine has the logs and its own copy of the store before the tombstones come, and the other gets them after.
	early, late := newRig(t), newRig(t)
	early.put(logs, "logs/")
	early.dir = r.dir
	early.imports()
	r.ok(forget(r.Archive, victim.ID))
	r.ok(forgetText(r.Archive, secret))
	stones, err := r.Archive.Archive.Tombstones()
	r.ok(err)
	for _, other := range []*rig{early, late} {
		r.ok(other.Locked(ctx, func() error {
			for _, data := range stones.Files {
				r.ok(other.Archive.Archive.AddTombstone(data))
			}
			return nil
		}))
		other.list()
	}
	late.put(logs, "logs/")
	r.equal("what verify finds in logs that were put back", fmt.Sprint(parts(late.verdict().Damage)[:3]), "[conversation conversation store]")
	r.ok(late.CatchUp(ctx))
	// The store's log was rewritten once for each tombstone here, and once for both there.
	sameRows := strings.NewReplacer("generation 3", "generation 2").Replace
	r.equal("state", late.state("elder"), sameRows(r.state("elder")))
	for _, other := range []*rig{early, late} {
		other.noTrace("banana", victim.SourceID, secret)
		r.equal("conversations", len(other.list()), 2)
		other.sound()
	}
}

func TestDamagedTombstoneStopsImportsAlone(t *testing.T) {
	r, _, victim := orchard(t)
	r.ok(forget(r.Archive, victim.ID))
	for name := range readFiles(t, filepath.Join(r.home, "tombstones")) {
		r.alter(filepath.Join(r.home, "tombstones", name), flip(30))
	}
	_, err := importFrom(r.Archive, r.dir, importer.Options{})
	r.equal("the import is refused", err != nil && strings.Contains(err.Error(), "tombstone"), true)
	r.ok(r.Rebuild(ctx, importer.RebuildOptions{}))
	r.noTrace("cherry")
	r.equal("damage", parts(r.verdict().Damage), "[tombstone]")
}
