package query_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hansard/archive/catalog"
	"hansard/importer"
	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

// answers is a session in expected.json. The same struct is filled from the archive.
type answers struct {
	ID         string   `json:"id"`
	Title      string   `json:"title"`
	Folder     string   `json:"working_dir"`
	Kind       string   `json:"type"`
	Parent     string   `json:"parent"`
	Rows       int      `json:"message_rows"`
	Visible    int      `json:"user_visible_messages"`
	ToolCalls  int      `json:"tool_calls"`
	Input      *int64   `json:"input_tokens"`
	Output     *int64   `json:"output_tokens"`
	CacheRead  *int64   `json:"cache_read_tokens"`
	CacheWrite *int64   `json:"cache_write_tokens"`
	Cost       *float64 `json:"cost"`
}

func (f *fixture) checkExpected(store string) {
	f.T.Helper()
	data, err := os.ReadFile(goosetest.Testdata(f.T, "stores", store, "expected.json"))
	if errors.Is(err, fs.ErrNotExist) && store == "legacy-1-jsonl" {
		return
	}
	var expected struct{ Sessions []answers }
	if err := errors.Join(err, json.Unmarshal(data, &expected)); err != nil || len(expected.Sessions) == 0 {
		f.T.Fatalf("%s: %v", store, err)
	}
	for _, want := range expected.Sessions {
		t, _ := f.open(want.ID)
		got := answers{
			ID: t.SourceID, Title: t.Title, Folder: t.Folder, Kind: t.Kind, Parent: t.Settings.Parent,
			Rows: t.Messages, Visible: t.VisibleMessages, ToolCalls: t.ToolCalls,
		}
		if t.Parent != nil {
			got.Parent = t.Parent.SourceID
		}
		if err := json.Unmarshal(must.Get(json.Marshal(t.Usage)), &got); err != nil {
			f.T.Fatal(err)
		}
		if want.Cost != nil {
			*want.Cost = math.Round(*want.Cost*1e6) / 1e6
		}
		must.Equal(f.T, store, string(must.Get(json.Marshal(got))), string(must.Get(json.Marshal(want))))
	}
}

// Each series is replayed at one path, and each store is also imported alone.
func TestEveryStoreGivesItsExpectedAnswers(t *testing.T) {
	series := map[string][]string{}
	for _, entry := range must.Get(os.ReadDir(goosetest.Testdata(t, "stores"))) {
		name := entry.Name()
		series[name] = []string{name}
		if i := slices.IndexFunc([]byte(name), func(c byte) bool { return '1' <= c && c <= '9' }); i > 0 {
			series[name[:i]+"series"] = append(series[name[:i]+"series"], name)
		}
	}
	for name, stores := range series {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for _, store := range stores {
				f.store(store)
				f.checkExpected(store)
			}
			// The logs alone give the same again.
			before := must.Get(json.Marshal(f.All()))
			if err := errors.Join(os.RemoveAll(f.Dir), os.Remove(catalog.Path(f.Logs().Home)), os.RemoveAll(index.Folder(f.Logs().Home))); err != nil {
				t.Fatal(err)
			}
			must.Equal(t, "list after a rebuild", string(must.Get(json.Marshal(f.All()))), string(before))
		})
	}
}

func TestLifeOfAStore(t *testing.T) {
	f := newFixture(t)
	for _, path := range must.Get(filepath.Glob(goosetest.Testdata(t, "stores") + "/life-*")) {
		f.store(filepath.Base(path))
	}
	for range 2 {
		f.finds(2, "apricot", "blueberry")
		f.finds(1, "cranberry", "avocado", "damson")
		hit := f.Hits("avocado")[0]
		must.Equal(t, "erased hit", []int{hit.Revision, hit.Message}, []int{4, 1})
		must.Equal(t, "superseded", hit.Superseded, true)
		plan, _ := f.open("_2")
		var changes []conversation.Change
		for _, revision := range plan.History {
			changes = append(changes, revision.Change)
		}
		must.Equal(t, "changes", changes, []conversation.Change{"created", "continued", "compacted", "edited", "cleared"})
		must.Equal(t, "bystander's revisions", f.get("_1").Revisions, 1)
		_, err := f.Find(t.Context(), "20270102_3")
		owners, _ := errors.AsType[*query.AmbiguousError](err)
		if owners == nil || len(owners.Candidates) != 2 || owners.Candidates[0].RemovedAtSource == owners.Candidates[1].RemovedAtSource {
			t.Errorf("the owners of _3: %v", err)
		}
		must.Equal(t, "usage", f.rows(query.Filter{}, query.ByMonth), map[string][2]int64{"2027-01": {5400, 160}})
		if err := f.Rebuild(t.Context(), importer.RebuildOptions{}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestToolsFilesAndCommits(t *testing.T) {
	f := newFixture(t)
	f.store("basic")
	price, messages := f.open("_3")
	must.Equal(t, "files", price.Files, []conversation.FileUse{{Path: "/home/dev/shop/price.py", Action: conversation.FileWrite}})
	must.Equal(t, "commits", price.Commits, []conversation.Commit{{Hash: "c655f50", Branch: "main", Subject: "Add price helper"}})
	must.Equal(t, "failed calls", price.FailedCalls, 2)
	for _, call := range calls(messages) {
		must.Equal(t, "extension of "+call.Name, call.Extension, "developer")
		must.Equal(t, "failed in the tool", call.Result.Failure == conversation.FailedInTool, call.Failed())
	}
	_, messages = f.open("_6")
	failures, kinds := map[conversation.Failure]bool{}, map[string]bool{}
	for _, call := range calls(messages) {
		failures[call.Result.Failure] = true
		for _, attachment := range call.Result.Attachments {
			kinds[attachment.Kind] = true
		}
	}
	must.Equal(t, "outcomes", failures, map[conversation.Failure]bool{"": true, conversation.FailedToRun: true})
	must.Equal(t, "attachments", kinds, map[string]bool{"resource": true, "link": true, "image": true})

	for filter, want := range map[query.Filter]int{
		{File: "price.py"}: 1, {File: "/home/dev/shop/price.py"}: 1, {File: "rice.py"}: 0, {Commit: "C655F"}: 1, {Commit: "c655f50aaaa"}: 1,
		{Tool: "edit"}: 1, {Tool: "nothing"}: 0, {Folder: "/home/dev/商店 café"}: 1, {Folder: "/home/dev/"}: 6, {Folder: "/home/de"}: 0,
		{Kind: "interactive"}: 6, {Model: "scripted-1"}: 6, {Model: "scripted"}: 0, {Source: "goose"}: 6,
	} {
		if got := len(must.Get(f.List(t.Context(), filter, query.Page{}))); got != want {
			t.Errorf("%+v: %d conversations, want %d", filter, got, want)
		}
	}
}

func TestClassesAndSettings(t *testing.T) {
	f := newFixture(t)
	f.store("types")
	for suffix, class := range map[string]conversation.Class{"_1": "interactive", "_2": "delegated", "_4": "job", "_5": "job", "_6": "interactive"} {
		must.Equal(t, suffix, f.get(suffix).Class, class)
	}
	must.Equal(t, "listed by default", len(must.Get(f.List(t.Context(), query.Filter{}, query.Page{}))), 8)
	usage := must.Get(f.Usage(t.Context(), query.Filter{}, query.ByDay))
	must.Equal(t, "input of headline, jobs, all", []int64{usage.Headline.Input.N, usage.Jobs.Input.N, usage.Totals.Input.N}, []int64{4200, 430, 4630})
	recipe, _ := f.open("_3")
	nightly, _ := f.open("_4")
	parent, _ := f.open("_1")
	must.Equal(t, "has a recipe", recipe.Settings.Recipe.Title != "", true)
	must.Equal(t, "schedule", nightly.Settings.Schedule, "nightly")
	must.Equal(t, "child", parent.Children[0].ID, f.get("_2").ID)
}

func TestCostByOrigin(t *testing.T) {
	f := newFixture(t)
	f.store("usage")
	mixed, _ := f.open("_5")
	bill := mixed.Bill
	must.Equal(t, "reported, estimated, unpriced", []int64{bill.CostReported.N, bill.CostEstimated.N, bill.UnpricedTokens}, []int64{20000, 2100, 770})
	must.Equal(t, "one model", f.rows(query.Filter{Model: "gpt-4o"}, query.ByModel), map[string][2]int64{"gpt-4o": {600, 60}})
	must.Equal(t, "prompts around a compaction", f.get("_8").HumanTurns, 2)
}

func TestAnImportedCopyIsNotBilledTwice(t *testing.T) {
	f := newFixture(t)
	f.store("imported")
	f.has("_2", 3, 800, 20)
	totals := must.Get(f.Usage(t.Context(), query.Filter{}, query.ByDay)).Totals
	must.Equal(t, "input, cost", []int64{totals.Input.N, totals.Cost.N}, []int64{930, 8000})
	_, messages := f.open("_4")
	must.Equal(t, "a resolved model", slices.ContainsFunc(messages, func(m query.Message) bool { return m.ResolvedModel != "" }), true)
	must.Equal(t, "unknown blocks", f.get("_4").UnknownBlocks, 0)
}

func TestLegacyFilesFoldIntoTheDatabase(t *testing.T) {
	f := newFixture(t)
	must.Equal(t, "skipped", skipped(f.store("legacy-1-jsonl")), []string{"20250912_100000", "my project"})
	f.has("Xk7p", 4, unknown, unknown)
	f.has("aB3dE9xQ", 2, unknown, unknown)
	f.has("20250310_100000", 2, unknown, unknown)
	f.has("20250615_100000", 10, 3300, 190)
	f.has("20250910_100000", 2, 200, 10)
	f.has("my project", 2, unknown, unknown)
	file, _ := f.open("20250615_100000")
	must.Equal(t, "commit", file.Commits[0].Hash, "1a2b3c4")

	f.store("legacy-2-migrated")
	must.Equal(t, "conversations", len(f.All()), 6)
	folded, messages := f.open("20250615_100000")
	must.Equal(t, "the file's id", must.Get(f.Find(t.Context(), file.ID)).ID, folded.ID)
	must.Equal(t, "start", folded.StartedAt, file.StartedAt)
	must.Equal(t, "messages, with the one that migration dropped", len(messages), 13)
}
