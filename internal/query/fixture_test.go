package query_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/conversation"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

// fixture finds its sessions folder through the environment, as the command does.
type fixture struct{ *archivetest.Rig }

func newFixture(t *testing.T) *fixture {
	f := &fixture{archivetest.New(t)}
	t.Setenv("HOME", filepath.Dir(f.Dir))
	t.Setenv("HANSARD_GOOSE_DB", "")
	t.Setenv("HANSARD_GOOSE_DIR", f.Dir)
	return f
}

func (f *fixture) run(options importer.Options) *importer.Report {
	options.Sources = f.Sources
	return f.Take(options)
}

// load imports twice, and checks what holds for every store: its files stay as they are, the
// second import changes nothing, and every skip has a reason.
func (f *fixture) load() *importer.Report {
	f.T.Helper()
	before := goosetest.Hash(f.T, f.Dir)
	report := f.run(importer.Options{})
	sizes := must.Get(f.Logs().Sizes())
	again := f.run(importer.Options{Force: true})
	must.Equal(f.T, "changes by a second import", again.Added+again.Updated+again.Removed, 0)
	must.Equal(f.T, "new damage in a second import", again.NewDamage, false)
	must.Equal(f.T, "logs after a second import", must.Get(f.Logs().Sizes()), sizes)
	must.Equal(f.T, "Goose's files", goosetest.Hash(f.T, f.Dir), before)
	for _, skip := range report.Skipped {
		if skip.Reason == "" {
			f.T.Errorf("%s was skipped without a reason", skip.SourceID)
		}
	}
	return report
}

func (f *fixture) store(name string) *importer.Report {
	f.T.Helper()
	goosetest.PutStore(f.T, f.Dir, name)
	return f.load()
}

func (f *fixture) oddCase(name string) *importer.Report {
	f.T.Helper()
	goosetest.PutCase(f.T, f.Dir, name)
	return f.load()
}

// get finds the one conversation, not removed if there is a choice, whose source id ends as given.
func (f *fixture) get(suffix string) query.Conversation {
	f.T.Helper()
	found := slices.DeleteFunc(f.All(), func(c query.Conversation) bool { return !strings.HasSuffix(c.SourceID, suffix) })
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(c query.Conversation) bool { return c.RemovedAtSource })
	}
	if len(found) != 1 {
		f.T.Fatalf("%d conversations end in %q", len(found), suffix)
	}
	return found[0]
}

func (f *fixture) open(suffix string) (*query.Transcript, []query.Message) {
	f.T.Helper()
	t := must.Get(f.Open(f.T.Context(), f.get(suffix).ID, query.Version{}))
	f.T.Cleanup(t.Close)
	return t, t.Read(0, len(t.Entries))
}

// finds checks that each word is in exactly count conversations, and shows in their snippets.
func (f *fixture) finds(count int, words ...string) {
	f.T.Helper()
	for _, word := range words {
		hits := f.Hits(word)
		must.Equal(f.T, "hits for "+word, len(hits), count)
		for _, hit := range hits {
			if !strings.Contains(strings.ToLower(hit.Snippet), strings.ToLower(word)) {
				f.T.Errorf("the snippet %q lacks %q", hit.Snippet, word)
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
	f.T.Helper()
	c := f.get(suffix)
	must.Equal(f.T, suffix+" messages, input, output", []int64{int64(c.Messages), figure(c.Input), figure(c.Output)}, []int64{int64(messages), input, output})
}

// rows gives a usage report as input and output by key.
func (f *fixture) rows(filter query.Filter, by query.Grouping) map[string][2]int64 {
	rows := map[string][2]int64{}
	for _, row := range must.Get(f.Usage(f.T.Context(), filter, by)).Rows {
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
