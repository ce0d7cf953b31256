package query_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hansard/importer"
	g "hansard/internal/goosetest"
	"hansard/internal/must"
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
	before := must.Get(f.Logs().Sizes())
	store.Turn(store.IDs()[2], "more", "yes")
	report := f.run(importer.Options{})
	must.Equal(t, "updated, unchanged", []int{report.Updated, report.Unchanged}, []int{1, 4})
	grown, added := 0, int64(0)
	for id, size := range must.Get(f.Logs().Sizes()) {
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
	before := must.Get(f.Status(t.Context(), nil)).LogBytes
	store.Compact(id, "summary")
	f.run(importer.Options{})
	if added := must.Get(f.Status(t.Context(), nil)).LogBytes - before; added > 3000 {
		t.Errorf("compaction added %d bytes to %d", added, before)
	}
	_, messages := f.open(id)
	must.Equal(t, "image", len(messages[0].Blocks[0].Attachment.Data), 400_000)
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
	must.Equal(t, "id", store.NewSession(g.Session{Title: "second"}, turn("beta", 7)...), id)
	must.Equal(t, "added", f.run(importer.Options{}).Added, 1)
	first, second := f.Hits("alpha")[0].Conversation, f.Hits("beta")[0].Conversation
	must.Equal(t, "created", first.Key, second.Key)
	must.Equal(t, "inputs", []int64{first.Input.N, second.Input.N}, []int64{100, 7})
	must.Equal(t, "removed", []bool{first.RemovedAtSource, second.RemovedAtSource}, []bool{true, false})
}

func TestAnOlderDatabasePutBackShrinksNothing(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"life-4-forked", "life-1-start"} {
		f.store(name)
	}
	f.has("_2", 5, 4800, 140)
	must.Equal(t, "removed", f.get("_3").RemovedAtSource, true)
	f.store("life-4-forked")
	must.Equal(t, "removed once back", f.get("_3").RemovedAtSource, false)
	must.Equal(t, "revisions", f.get("_2").Revisions, 3)
}

func TestCopiesInTwoStoresCountOnce(t *testing.T) {
	f := newFixture(t)
	backup, other := filepath.Join(t.TempDir(), "back up?#"), t.TempDir()
	g.PutStore(t, backup, "life-2-resumed")
	g.PutStore(t, f.Dir, "life-5-edited")
	g.PutStore(t, other, "truncate-1-before")
	t.Setenv("HANSARD_GOOSE_DIR", backup)
	f.run(importer.Options{})
	early := f.get("_2").ID
	t.Setenv("HANSARD_GOOSE_DIR", f.Dir)
	t.Setenv("HANSARD_GOOSE_DB", filepath.Join(other, "sessions.db"))
	f.run(importer.Options{})
	must.Equal(t, "conversations", len(f.All()), 4)
	f.has("_2", 12, 4800, 140)
	must.Equal(t, "the first copy's id", must.Get(f.Find(t.Context(), early)).ID, f.get("_2").ID)
	must.Equal(t, "usage", f.rows(query.Filter{}, query.ByMonth), map[string][2]int64{"2027-01": {5420, 158}})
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
	must.Equal(t, "added, left out", []int{report.Added, report.LeftOut}, []int{1, 2})
	must.Equal(t, "added without a cut-off", f.run(importer.Options{}).Added, 1)
	must.Equal(t, "removed by a narrow import", f.run(importer.Options{Since: store.Now.Add(time.Hour), Force: true}).Removed, 0)
	f.finds(0, "gamma")
	f.Exclude = nil
	must.Equal(t, "added once no longer excluded", f.run(importer.Options{}).Added, 1)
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
	must.Equal(t, "days", f.rows(query.Filter{}, query.ByDay), map[string][2]int64{"2026-03-01": {11, 2}, "2026-03-02": {100, 1}})
	must.Equal(t, "weeks", f.rows(query.Filter{}, query.ByWeek), map[string][2]int64{"2026-02-23": {11, 2}, "2026-03-02": {100, 1}})
	must.Equal(t, "since", f.rows(query.Filter{Since: between}, query.ByMonth), map[string][2]int64{"2026-03": {110, 2}})
	must.Equal(t, "until", f.rows(query.Filter{Until: between}, query.ByMonth), map[string][2]int64{"2026-03": {1, 1}})
}

func TestAStoreInAReadOnlyFolderImports(t *testing.T) {
	f := newFixture(t)
	g.PutCase(t, f.Dir, "01-wal-only")
	// Root can write to any folder, but nobody can open a folder as the -shm file.
	must.Equal(t, "mkdir", os.Mkdir(filepath.Join(f.Dir, "sessions.db-shm"), 0o500), nil)
	must.Equal(t, "chmod", os.Chmod(f.Dir, 0o500), nil)
	t.Cleanup(func() { _ = os.Chmod(f.Dir, 0o700) })
	must.Equal(t, "added", f.run(importer.Options{}).Added, 2)
	f.finds(1, "avocado")
}

func TestErasedMessagesKeepTheirPlaceWithinOneSecond(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	id, at := store.NewSession(g.Session{}), store.Now
	say := func(texts ...string) {
		for _, text := range texts {
			store.Append(id, g.Message{Role: "user", At: at, Blocks: []g.Block{g.Text(text)}})
		}
		f.run(importer.Options{})
	}
	say("one", "two", "three")
	store.UpdateInPlace(id, "two", "2")
	say("four")
	store.Truncate(id, 3)
	say("five")
	store.Clear(id)
	say("six", "seven")
	_, messages := f.open(id)
	must.Equal(t, "order", firstTexts(messages), []string{"one", "two", "2", "three", "four", "five", "six", "seven"})
}

func TestErasedMessagesKeepTheirPlaceAsRowsChangeAroundThem(t *testing.T) {
	for want, revisions := range map[string][]string{
		"a A b c d":   {"a b c", "a b d", "A b d"},
		"x a b c d":   {"a b c", "a b d", "x a b d"},
		"a b c":       {"a b c", "a", "a b"},
		"a b c d e f": {"a b c d e", "a c e", "e f"},
	} {
		f := newFixture(t)
		store := f.goose()
		id, at := store.NewSession(g.Session{}), store.Now
		for _, revision := range revisions {
			store.Truncate(id, 0)
			for _, text := range strings.Fields(revision) {
				store.Append(id, g.Message{ID: text, Role: "user", At: at, Blocks: []g.Block{g.Text(text)}})
			}
			f.run(importer.Options{})
		}
		_, messages := f.open(id)
		must.Equal(t, "order", strings.Join(firstTexts(messages), " "), want)
	}
}
