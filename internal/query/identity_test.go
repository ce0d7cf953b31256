package query_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"hansard/importer"
	g "hansard/internal/goosetest"
	"hansard/internal/query"
)

func turn(prompt string, input int64) []g.Message {
	return []g.Message{g.User(g.Text(prompt)), g.Assistant(g.Text("done: "+prompt)).Spending(input, 1)}
}

func TestContinuingOneConversationTouchesNoOther(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	for range 5 {
		store.Chat("title", "prompt", "reply")
	}
	f.run(importer.Options{})
	before := must(f.Archive.Archive.Sizes())
	store.Turn(store.IDs()[2], "more", "yes")
	report := f.run(importer.Options{})
	equal(t, "updated, unchanged", []int{report.Updated, report.Unchanged}, []int{1, 4})
	grown, added := 0, int64(0)
	for id, size := range must(f.Archive.Archive.Sizes()) {
		if size != before[id] {
			grown, added = grown+1, added+size-before[id]
		}
	}
	if grown != 2 || added > 2000 {
		t.Errorf("%d logs grew by %d bytes; want the conversation's and the store's, by little", grown, added)
	}
}

func TestCompactionStoresLargeValuesOnce(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	noise := make([]byte, 300_000)
	for i := range noise {
		noise[i] = byte(uint32(i*i) * 2654435761 >> 24)
	}
	id := store.NewSession(g.Session{}, g.User(g.Image(noise)), g.Assistant(g.Text("seen")))
	f.run(importer.Options{})
	before := must(f.Status(t.Context(), nil)).LogBytes
	store.Compact(id, "summary")
	f.run(importer.Options{})
	if added := must(f.Status(t.Context(), nil)).LogBytes - before; added > 3000 {
		t.Errorf("compaction added %d bytes to %d", added, before)
	}
	_, messages := f.open(id)
	equal(t, "image", len(messages[0].Blocks[0].Attachment.Data), 400_000)
}

func TestAnIdAndSecondReusedIsANewConversation(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	store.Chat("bystander", "hello", "hi")
	start := store.Now
	id := store.NewSession(g.Session{Title: "first"}, turn("alpha", 100)...)
	f.run(importer.Options{})
	store.Remove(id)
	store.Now = start
	equal(t, "id", store.NewSession(g.Session{Title: "second"}, turn("beta", 7)...), id)
	equal(t, "added", f.run(importer.Options{}).Added, 1)
	first, second := f.search("alpha")[0].Conversation, f.search("beta")[0].Conversation
	equal(t, "created", first.Key, second.Key)
	equal(t, "inputs", []int64{first.Input.N, second.Input.N}, []int64{100, 7})
	equal(t, "removed", []bool{first.RemovedAtSource, second.RemovedAtSource}, []bool{true, false})
}

func TestAnOlderDatabasePutBackShrinksNothing(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"life-4-forked", "life-1-start"} {
		f.store(name)
	}
	f.has("_2", 5, 4800, 140)
	equal(t, "removed", f.get("_3").RemovedAtSource, true)
	f.store("life-4-forked")
	equal(t, "removed once back", f.get("_3").RemovedAtSource, false)
	equal(t, "revisions", f.get("_2").Revisions, 3)
}

func TestCopiesInTwoStoresCountOnce(t *testing.T) {
	f := newFixture(t)
	backup, other := filepath.Join(t.TempDir(), "back up?#"), t.TempDir()
	g.PutStore(t, backup, "life-2-resumed")
	g.PutStore(t, f.dir, "life-5-edited")
	g.PutStore(t, other, "truncate-1-before")
	t.Setenv("HANSARD_GOOSE_DIR", backup)
	f.run(importer.Options{})
	early := f.get("_2").ID
	t.Setenv("HANSARD_GOOSE_DIR", f.dir)
	t.Setenv("HANSARD_GOOSE_DB", filepath.Join(other, "sessions.db"))
	f.run(importer.Options{})
	equal(t, "conversations", len(f.all()), 4)
	f.has("_2", 12, 4800, 140)
	equal(t, "the first copy's id", must(f.Find(t.Context(), early)).ID, f.get("_2").ID)
	equal(t, "usage", f.rows(query.Filter{}, query.ByMonth), map[string][2]int64{"2027-01": {5420, 158}})
	f.finds(2, "apricot")
}

func TestSinceAndExclusionsNarrowAnImport(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	store.NewSession(g.Session{Title: "old"}, turn("alpha", 1)...)
	store.Now = store.Now.Add(time.Hour)
	cutoff, private := store.Now, filepath.Join(t.TempDir(), "private")
	store.NewSession(g.Session{Title: "new"}, turn("beta", 1)...)
	store.NewSession(g.Session{Title: "secret", Folder: filepath.Join(private, "sub")}, turn("gamma", 1)...)
	f.Exclude = []string{private}
	report := f.run(importer.Options{Since: cutoff})
	equal(t, "added, left out", []int{report.Added, report.LeftOut}, []int{1, 2})
	equal(t, "added without a cut-off", f.run(importer.Options{}).Added, 1)
	equal(t, "removed by a narrow import", f.run(importer.Options{Since: store.Now.Add(time.Hour), Force: true}).Removed, 0)
	f.finds(0, "gamma")
	f.Exclude = nil
	equal(t, "added once no longer excluded", f.run(importer.Options{}).Added, 1)
}

func TestUsageCountsEachRequestAtItsOwnTime(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	store.Now = time.Date(2026, 3, 1, 23, 50, 0, 0, time.Local) // a Sunday
	id := store.NewSession(g.Session{}, turn("one", 1)...)
	between := store.Now.Add(time.Second)
	store.Now = store.Now.Add(time.Minute)
	store.Append(id, turn("two", 10)...)
	store.Now = store.Now.Add(time.Hour)
	store.Append(id, turn("three", 100)...)
	f.run(importer.Options{})
	equal(t, "days", f.rows(query.Filter{}, query.ByDay), map[string][2]int64{"2026-03-01": {11, 2}, "2026-03-02": {100, 1}})
	equal(t, "weeks", f.rows(query.Filter{}, query.ByWeek), map[string][2]int64{"2026-02-23": {11, 2}, "2026-03-02": {100, 1}})
	equal(t, "since", f.rows(query.Filter{Since: between}, query.ByMonth), map[string][2]int64{"2026-03": {110, 2}})
	equal(t, "until", f.rows(query.Filter{Until: between}, query.ByMonth), map[string][2]int64{"2026-03": {1, 1}})
}

func TestAStoreInAReadOnlyFolderImports(t *testing.T) {
	f := newFixture(t)
	g.PutCase(t, f.dir, "01-wal-only")
	// Root can write to any folder, but nobody can open a folder as the -shm file.
	equal(t, "mkdir", os.Mkdir(filepath.Join(f.dir, "sessions.db-shm"), 0o500), nil)
	equal(t, "chmod", os.Chmod(f.dir, 0o500), nil)
	t.Cleanup(func() { _ = os.Chmod(f.dir, 0o700) })
	equal(t, "added", f.run(importer.Options{}).Added, 2)
	f.finds(1, "avocado")
}
