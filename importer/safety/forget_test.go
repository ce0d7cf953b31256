package safety

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hansard/importer"
	"hansard/index"
	"hansard/internal/blank"
	. "hansard/internal/goosetest" //nolint:staticcheck // the builders read as a script
	"hansard/internal/must"
	"hansard/internal/query"
	"hansard/internal/restore"
)

func execute(path, statement string) {
	db := must.Get(sql.Open("sqlite", path))
	defer db.Close()
	must.Get(db.Exec(statement))
}

// restored writes a snapshot back, which must lack nothing.
func (r *rig) restored(snapshot int) *Store {
	r.T.Helper()
	stores := must.Get(restore.Stores(ctx, r.Logs(), r.Sources))
	dir := r.T.TempDir()
	report := must.Get(stores[0].Restore(ctx, restore.Options{Snapshot: snapshot, To: dir, WithRemoved: true}))
	if len(r.verdict().Notes) == 0 {
		must.Empty(r.T, "missing from a restore", report.Missing)
	}
	return Open(r.T, dir)
}

func TestForgetLeavesNoTraceAndNothingReturns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	store := Create(t, r.Dir)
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
	must.Equal(t, "files that have it before", len(traces(r.Home, "cherry")), 2)
	shards := must.ReadAll(index.Folder(r.Home))

	must.Do(forget(r.Archive, id))
	r.noTrace(gone...)
	r.sound()
	for name := range must.ReadAll(index.Folder(r.Home)) {
		must.Equal(t, "an old shard remains: "+name, shards[name] != "", false)
	}
	for snapshot, messages := range map[int]int{1: 2, 2: 4} {
		back := r.restored(snapshot)
		must.Equal(t, "restored sessions", back.IDs(), []string{kept})
		must.Equal(t, "restored messages", len(back.Contents(kept)), messages)
		must.Equal(t, "restored rows of threads", back.Int("SELECT count(*) FROM thread_messages"), 2)
		must.Empty(t, "restored files that have it", traces(back.Dir, "cherry"))
	}
	before := r.state("apple")
	must.Equal(t, "left out", r.imports().LeftOut, 1)
	must.Equal(t, "state after an import", r.state("apple"), before)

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
	must.Equal(t, "the id is given out again", store.Chat("Next", "fig", "ok"), id)
	r.imports()
	must.Equal(t, "its next owner", r.hits("fig"), []string{id})
	r.sound()
}

func TestForgetOneOfTwoOwnersOfAKey(t *testing.T) {
	t.Parallel()
	for _, words := range [][2]string{{"apple", "banana"}, {"banana", "apple"}} {
		r := newRig(t)
		store := Create(t, r.Dir)
		start := store.Now
		id := store.Chat("Chat", "apple", "ok")
		r.imports()
		store.Remove(id)
		store.Now = start
		store.NewSession(Session{Title: "Chat"}, User(Text("banana")), Assistant(Text("fine")).Spending(7, 7))
		r.imports()
		must.Equal(t, "owners", len(r.All()), 2)
		result := must.Get(r.Search(ctx, query.SearchRequest{Query: words[0]}))
		must.Do(forget(r.Archive, result.Hits[0].ID))
		store.Turn(id, "cherry", "ok")
		r.imports()
		r.noTrace(words[0])
		must.Equal(t, "the other owner", []int{len(r.All()), len(r.hits(words[1]))}, []int{1, 1})
		must.Equal(t, "the new turn follows its own conversation", len(r.hits("cherry")) == 1, words[1] == "banana")
		r.sound()
	}
}

func TestForgetReachesCopiesInOtherStores(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	store := Create(t, r.Dir)
	id := store.Chat("Private", "banana", "ok")
	store.Close()
	folded, later, stranger := t.TempDir(), t.TempDir(), t.TempDir()
	Replace(t, folded, r.Dir)
	Replace(t, later, r.Dir)
	must.Equal(t, "a stranger has the same id and second", Create(t, stranger).Chat("Other", "apple", "fine"), id)
	for _, r.Dir = range []string{r.Dir, folded} {
		r.imports()
	}
	must.Do(forget(r.Archive, id))
	for _, r.Dir = range []string{stranger, folded, later} {
		r.imports()
	}
	backup := Open(t, later)
	backup.Clear(id)
	backup.Turn(id, "banana again", "and nothing in common")
	r.imports()
	r.noTrace("banana", "Private")
	must.Equal(t, "the stranger", r.hits("apple"), []string{id})
	r.sound()
}

func TestForgetReachesLegacyTwins(t *testing.T) {
	t.Parallel()
	const id = "20250901_090000"
	for name, steps := range map[string][2]string{"both": {"step2", "step2"}, "file first": {"step1", "step2"}, "database first": {"step2", "step1"}} {
		r := newRig(t)
		if PutCase(t, r.Dir, "15-migrated-and-stranded/"+steps[0]); name == "database first" {
			must.Do(os.Remove(filepath.Join(r.Dir, id+".jsonl")))
		}
		r.imports()
		must.Do(forget(r.Archive, id))
		PutCase(t, r.Dir, "15-migrated-and-stranded/"+steps[1])
		r.imports()
		r.noTrace(id)
		must.Equal(t, name+": conversations", len(r.All()), 1)
		r.sound()
	}
}

func TestForgetTextBlanksEverySpellingAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	const text = `quince"é/\<9`
	r := newRig(t)
	store := Create(t, r.Dir)
	addThreads(store)
	untouched := store.Chat("Untouched", "apple", "ok")
	id := store.NewSession(Session{Title: "About " + text},
		User(Text("banana "+text+strings.Repeat(" long enough to be stored once", 9))),
		Assistant(Thinking("so qui"), Thinking(`nce"`), Thinking(`é/\`), Thinking("<9 cherry"), Shell("c1", "echo "+text)),
		User(ShellResult("c1", `{"key":"quince\"\u00E9\/\\\u003c9"}`, 0)))
	repeatInThread(store, id)
	WriteLegacy(t, r.Dir, Legacy{ID: "old", Messages: []Message{User(Text("damson " + text))}})
	r.imports()
	store.Compact(id, "elder")
	r.imports()
	before, bytesBefore := r.find(id), must.Read(r.path(r.find(untouched).Log))

	must.Do(forgetText(r.Archive, text))
	r.noTrace("quince")
	r.sound()
	after := r.find(id)
	must.Equal(t, "title", after.Title, "About "+blank.Mark)
	must.Equal(t, "revisions", after.Revisions, 2)
	must.Equal(t, "counts", after.Counts, before.Counts)
	must.Equal(t, "usage", after.Usage, before.Usage)
	must.Equal(t, "found in the database", r.hits(`banana "so forgotten cherry" elder`), []string{id})
	must.Equal(t, "found in the legacy file", r.hits("damson"), []string{"old"})
	must.Equal(t, "a log without it is as it was", must.Read(r.path(r.find(untouched).Log)) == bytesBefore, true)
	for snapshot, messages := range map[int]int{1: 3, 2: 5} {
		back := r.restored(snapshot)
		must.Equal(t, "restored messages", len(back.Contents(id)), messages)
		must.Equal(t, "those that are no JSON", back.Int("SELECT count(*) FROM messages WHERE NOT json_valid(content_json)"), 0)
		must.Empty(t, "restored files that have it", traces(back.Dir, "quince"))
	}

	state := r.state()
	for range 2 {
		must.Equal(t, "unchanged", r.imports().Unchanged, 3)
	}
	must.Equal(t, "state after imports", r.state(), state)
	store.Turn(id, "fig "+text, "ok")
	repeatInThread(store, store.Chat("New", "grape "+text, "ok"))
	r.imports()
	r.noTrace("quince")
	must.Equal(t, "the new turn alone is added", []int{r.find(id).Messages, r.find(id).Revisions, len(r.hits("grape"))}, []int{7, 3, 1})
	r.sound()
}

func TestForgetTextWipesDamagedFramesAndKeepsThemKnown(t *testing.T) {
	r, store, victim := orchard(t)
	must.Flip(r.path(victim.Log), -1)
	must.Equal(t, "the damaged frame gives it away", len(traces(r.Home, "damson")), 1)
	must.Do(forgetText(r.Archive, "damson"))
	r.noTrace("damson")
	must.Equal(t, "damage", parts(r.verdict().Damage), []string{"conversation " + victim.SourceID})
	store.Turn(victim.SourceID, "elder", "ok")
	r.repair()
	r.noTrace("damson")
	must.Equal(t, "mended", r.hits("banana cherry elder"), []string{victim.SourceID})
}

func TestTombstonesTravel(t *testing.T) {
	r, store, victim := orchard(t)
	store.Chat("Leak", "elder "+secret, "ok")
	r.imports()
	logs := must.ReadAll(r.Home)
	// One machine has the logs and its own copy of the store before the tombstones come, and the other gets them after.
	early, late := newRig(t), newRig(t)
	early.put(logs, "logs/")
	early.Dir = r.Dir
	early.imports()
	must.Do(forget(r.Archive, victim.ID))
	must.Do(forgetText(r.Archive, secret))
	stones := must.Get(r.Logs().Tombstones())
	for _, other := range []*rig{early, late} {
		must.Do(other.Locked(ctx, func() error {
			for _, data := range stones.Files {
				must.Do(other.Logs().AddTombstone(data))
			}
			return nil
		}))
		other.All()
	}
	late.put(logs, "logs/")
	must.Equal(t, "what verify finds in logs that were put back", parts(late.verdict().Damage)[:3], []string{"conversation", "conversation", "store"})
	must.Do(late.CatchUp(ctx))
	// The store's log was rewritten once for each tombstone here, and once for both there.
	sameRows := strings.NewReplacer("generation 3", "generation 2").Replace
	must.Equal(t, "state", late.state("elder"), sameRows(r.state("elder")))
	for _, other := range []*rig{early, late} {
		other.noTrace("banana", victim.SourceID, secret)
		must.Equal(t, "conversations", len(other.All()), 2)
		other.sound()
	}
}

func TestDamagedTombstoneStopsImportsAlone(t *testing.T) {
	r, _, victim := orchard(t)
	must.Do(forget(r.Archive, victim.ID))
	for name := range must.ReadAll(filepath.Join(r.Home, "tombstones")) {
		must.Flip(filepath.Join(r.Home, "tombstones", name), 30)
	}
	err := plainImport(r.Archive, r.Dir)
	must.Equal(t, "the import is refused", err != nil && strings.Contains(err.Error(), "tombstone"), true)
	must.Do(r.Rebuild(ctx, importer.RebuildOptions{}))
	r.noTrace("cherry")
	must.Equal(t, "damage", parts(r.verdict().Damage), []string{"tombstone"})
}
