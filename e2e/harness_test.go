//go:build e2e

// Package e2e tests hansard against the real Goose, a browser and an S3 server. Run it with `make e2e`.
package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
)

func TestHarnessDrivesGoose(t *testing.T) {
	for version, schema := range map[realgoose.Version]int64{realgoose.Current: 16, realgoose.Old: 13} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			m := realgoose.New(t, realgoose.Reply("And then", "Nothing more."), realgoose.Rule{
				When:    "Plant a quince",
				Summary: realgoose.Step{Text: "A tree was planted."},
				Steps: []realgoose.Step{
					realgoose.Shell("echo sapling | tee garden.txt"),
					{Reasoning: "It took root.", Text: "Planted.", Usage: realgoose.Usage{Input: 700, Output: 20}},
				},
			})
			m.Version = version
			id := m.Run("Plant a quince")
			m.Resume(id, "And then?")
			m.Resume(id, "/compact")

			if planted, err := os.ReadFile(filepath.Join(m.Dir, "garden.txt")); string(planted) != "sapling\n" {
				t.Errorf("the tool wrote %q: %v", planted, err)
			}
			if chats := m.Endpoint.Requests(realgoose.Chat); len(chats) != 3 || !strings.Contains(chats[1].Text("tool"), "sapling") {
				t.Errorf("want 3 chat requests with the tool's output in the second, got %d", len(chats))
			}
			store := goosetest.Open(t, m.SessionsDir())
			if got := store.Int("SELECT max(version) FROM schema_version"); got != schema {
				t.Errorf("schema %d, want %d", got, schema)
			}
			if got := store.Int("SELECT accumulated_input_tokens FROM sessions WHERE id = ?", id); got != 1000 {
				t.Errorf("%d input tokens, want 1000", got)
			}
			stored := strings.Join(store.Contents(id), "\n")
			for _, text := range []string{"It took root.", "Planted.", "Nothing more.", "A tree was planted."} {
				if !strings.Contains(stored, text) {
					t.Errorf("%q is not in\n%s", text, stored)
				}
			}
		})
	}
}

func TestGooseResumesABuiltStore(t *testing.T) {
	t.Parallel()
	m := realgoose.New(t)
	store := goosetest.Create(t, m.SessionsDir())
	id := store.NewSession(goosetest.Session{Folder: m.Dir}, goosetest.User(goosetest.Text("compacted away")))
	store.Compact(id, "summary")
	store.Append(id,
		goosetest.User(goosetest.Text("prompt"), goosetest.Image([]byte("png"))),
		goosetest.Assistant(goosetest.Thinking("hm"), goosetest.Shell("a", "ls"), goosetest.Shell("b", "ls"), goosetest.Shell("c", "ls")),
		goosetest.User(goosetest.ShellResult("a", "listing", 0), goosetest.ErrorResult("b", "refusal"), goosetest.FailedResult("c", goosetest.Text("mishap"))),
		goosetest.Assistant(goosetest.Text("farewell")).Spending(100, 10))
	fork := store.Fork(id)
	store.Close()

	m.Resume(fork, "Go on")
	sent := m.Endpoint.Requests(realgoose.Chat)[0].Text("user", "assistant", "tool")
	for text, want := range map[string]bool{"compacted away": false, "summary": true, "listing": true, "refusal": true, "mishap": true, "farewell": true} {
		if strings.Contains(sent, text) != want {
			t.Errorf("%q sent to the model: want %t in\n%s", text, want, sent)
		}
	}
}

func TestScriptedUsageTitlesAndFailuresReachGoose(t *testing.T) {
	t.Parallel()
	usage := realgoose.Usage{Input: 900, Output: 20, CacheRead: 500, CacheWrite: 40, Cost: 0.25}
	m := realgoose.New(t,
		realgoose.Rule{When: "Spend", Title: "Dear request", Steps: []realgoose.Step{{Text: "Spent.", Usage: usage, Model: "other", Delay: time.Second}}},
		realgoose.Rule{When: "Hush", Steps: []realgoose.Step{{Text: "Quiet.", NoUsage: true}}},
		realgoose.Rule{When: "Refuse", Steps: []realgoose.Step{{Status: http.StatusUnauthorized}}})
	id := m.Run("Spend") // the delay lets the title arrive before Goose exits
	m.Resume(id, "Hush")
	if refused := m.Try(m.Command(m.GoosePath(), "run", "--text=Refuse")); refused.Code != 1 {
		t.Errorf("a refused request gave %+v", refused)
	}
	got := goosetest.Open(t, m.SessionsDir()).Strings(`
		SELECT concat_ws(' ', name, model, l.input_tokens, l.output_tokens, l.cache_read_tokens, l.cache_write_tokens, cost)
		FROM usage_ledger l JOIN sessions s ON s.id = session_id WHERE s.id = ? ORDER BY l.id`, id)
	if want := []string{"Dear request other 900 20 500 40 0.25", "Dear request scripted-1"}; !slices.Equal(got, want) {
		t.Errorf("ledger %q, want %q", got, want)
	}
}
