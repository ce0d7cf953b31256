package query_test

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/conversation"
	"hansard/internal/goosetest"
	"hansard/internal/query"
	"hansard/sources"
	"hansard/sources/goose"
)

// fixture is a scratch home beside a scratch sessions folder.
type fixture struct {
	query.Archive
	t   *testing.T
	dir string
}

func newFixture(t *testing.T) *fixture {
	root := t.TempDir()
	f := &fixture{t: t, dir: filepath.Join(root, "sessions")}
	t.Setenv("HOME", root)
	t.Setenv("HANSARD_GOOSE_DB", "")
	t.Setenv("HANSARD_GOOSE_DIR", f.dir)
	f.Importer = &importer.Importer{Archive: archive.Archive{Home: filepath.Join(root, "home")}, Sources: []sources.Source{goose.Source{}}}
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (f *fixture) run(options importer.Options) *importer.Report {
	options.Sources = f.Sources
	return must(f.Import(f.t.Context(), options))
}

// load imports twice, and checks what holds for every store: its files stay as they are, the
// second import changes nothing, and every skip has a reason.
func (f *fixture) load() *importer.Report {
	f.t.Helper()
	before := goosetest.Hash(f.t, f.dir)
	report := f.run(importer.Options{})
	sizes := must(f.Archive.Archive.Sizes())
	again := f.run(importer.Options{Force: true})
	equal(f.t, "changes by a second import", again.Added+again.Updated+again.Removed, 0)
	equal(f.t, "new damage in a second import", again.NewDamage, false)
	equal(f.t, "logs after a second import", must(f.Archive.Archive.Sizes()), sizes)
	equal(f.t, "Goose's files", goosetest.Hash(f.t, f.dir), before)
	for _, skip := range report.Skipped {
		if skip.Reason == "" {
			f.t.Errorf("%s was skipped without a reason", skip.SourceID)
		}
	}
	return report
}

func (f *fixture) store(name string) *importer.Report {
	f.t.Helper()
	goosetest.PutStore(f.t, f.dir, name)
	return f.load()
}

func (f *fixture) oddCase(name string) *importer.Report {
	f.t.Helper()
	goosetest.PutCase(f.t, f.dir, name)
	return f.load()
}

func (f *fixture) all() []query.Conversation {
	return must(f.List(f.t.Context(), query.Filter{}, query.Page{WithEmpty: true}))
}

// get finds the one conversation, not removed if there is a choice, whose source id ends as given.
func (f *fixture) get(suffix string) query.Conversation {
	f.t.Helper()
	found := slices.DeleteFunc(f.all(), func(c query.Conversation) bool { return !strings.HasSuffix(c.SourceID, suffix) })
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(c query.Conversation) bool { return c.RemovedAtSource })
	}
	if len(found) != 1 {
		f.t.Fatalf("%d conversations end in %q", len(found), suffix)
	}
	return found[0]
}

func (f *fixture) open(suffix string) (*query.Transcript, []query.Message) {
	f.t.Helper()
	t := must(f.Open(f.t.Context(), f.get(suffix).ID, query.Version{}))
	f.t.Cleanup(t.Close)
	return t, t.Read(0, len(t.Entries))
}

func (f *fixture) search(text string) []query.Hit {
	return must(f.Search(f.t.Context(), query.SearchRequest{Query: text})).Hits
}

// finds checks that each word is in exactly count conversations, and shows in their snippets.
func (f *fixture) finds(count int, words ...string) {
	f.t.Helper()
	for _, word := range words {
		hits := f.search(word)
		equal(f.t, "hits for "+word, len(hits), count)
		for _, hit := range hits {
			if !strings.Contains(strings.ToLower(hit.Snippet), strings.ToLower(word)) {
				f.t.Errorf("the snippet %q lacks %q", hit.Snippet, word)
			}
		}
	}
}

// unknown stands for a figure that must be null.
const unknown = -1

func figure(count conversation.Count) int64 {
	if !count.Known {
		return unknown
	}
	return count.N
}

// has checks a conversation's rows and its input and output tokens.
func (f *fixture) has(suffix string, messages int, input, output int64) {
	f.t.Helper()
	c := f.get(suffix)
	equal(f.t, suffix+" messages, input, output", []int64{int64(c.Messages), figure(c.Input), figure(c.Output)}, []int64{int64(messages), input, output})
}

// rows gives a usage report as input and output by key.
func (f *fixture) rows(filter query.Filter, by query.Grouping) map[string][2]int64 {
	rows := map[string][2]int64{}
	for _, row := range must(f.Usage(f.t.Context(), filter, by)).Rows {
		rows[row.Key] = [2]int64{figure(row.Input), figure(row.Output)}
	}
	return rows
}

func calls(messages []query.Message) (found []*conversation.Call) {
	for _, message := range messages {
		for _, block := range message.Blocks {
			if block.Call != nil {
				found = append(found, block.Call)
			}
		}
	}
	return found
}

func firstTexts(messages []query.Message) (texts []string) {
	for _, message := range messages {
		texts = append(texts, message.Blocks[0].Text)
	}
	return texts
}

func skipped(report *importer.Report) (ids []string) {
	for _, skip := range report.Skipped {
		ids = append(ids, skip.SourceID)
	}
	return ids
}
