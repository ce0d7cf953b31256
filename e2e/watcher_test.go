//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

// probePatience is less than the quiet that an exact pass needs, so only a probe can be in time.
const probePatience = 10 * time.Second

// startWatcher runs a watcher as a service would: with no word of Goose in its environment.
func startWatcher(t *testing.T, m *realgoose.Machine) {
	t.Helper()
	m.Hansard("import")
	cmd := m.HansardCommand("watcher", "run", "--home", m.HansardHome)
	cmd.Env = []string{"HOME=" + m.Home}
	must.Do(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	eventually(t, probePatience, "the watcher to run", func() bool {
		return realgoose.HansardJSON[struct{ Running bool }](m, "watcher", "status").Running
	})
}

func TestWatcherArchivesATurnBeforeItIsCleared(t *testing.T) {
	for _, version := range []realgoose.Version{realgoose.Current, realgoose.Old} {
		t.Run(string(version), func(t *testing.T) {
			m := realgoose.New(t, realgoose.Reply("first fruit", "A medlar."), realgoose.Reply("second fruit", "A persimmon."))
			m.Version = version
			startWatcher(t, m)
			id := m.Run("Name the first fruit")
			eventually(t, probePatience, "the finished turn", func() bool { return len(hitsFor(m, "medlar")) == 1 })

			m.Resume(id, "Name the second fruit")
			m.Resume(id, "/clear")
			eventually(t, probePatience, "the cleared turn", func() bool {
				hits := hitsFor(m, "persimmon")
				return len(hits) == 1 && hits[0].In == "reply" && hits[0].Superseded
			})
		})
	}
}

func TestWatcherBacksUpWhatGooseRemembers(t *testing.T) {
	m := realgoose.New(t, realgoose.Rule{When: "Remember", Steps: []realgoose.Step{
		realgoose.Call("memory__remember_memory", `{"category": "food", "data": "Likes salsify", "tags": [], "is_global": true}`),
		realgoose.Call("memory__remember_memory", `{"category": "build", "data": "Uses samphire", "tags": [], "is_global": false}`),
		{Text: "Noted."},
	}})
	startWatcher(t, m)
	m.Run("Remember these", "--with-builtin", "memory")
	for word, path := range map[string]string{
		"salsify":  filepath.Join(m.Home, ".config", "goose", "memory", "food.txt"),
		"samphire": filepath.Join(m.Dir, ".goose", "memory", "build.txt"),
	} {
		eventually(t, probePatience, path, func() bool { return len(hitsFor(m, word, "--in", "memory")) == 1 })
		if saved, err := os.ReadFile(path); err != nil || m.Hansard("memory", "show", path).Stdout != string(saved) {
			t.Errorf("the backup of %s differs from %q (%v)", path, saved, err)
		}
	}
}

// Each file says one word, so Goose's request shows which files it read.
func TestMemoryBackupHoldsTheHintsThatGooseRead(t *testing.T) {
	m := realgoose.New(t, realgoose.Rule{When: "Look", Steps: []realgoose.Step{realgoose.Shell("cat lib/deep/notes.txt"), {Text: "Seen."}}})
	repo := m.Dir
	m.Dir = filepath.Join(repo, "app")
	hints := map[string]string{
		filepath.Join(m.Root, "config", ".goosehints"): "arugula",
		filepath.Join(m.Root, ".agents", "AGENTS.md"):  "borage",
		filepath.Join(repo, "AGENTS.md"):               "chervil @docs/style.md",
		filepath.Join(repo, "docs", "style.md"):        "daikon",
		filepath.Join(m.Dir, ".goosehints"):            "escarole",
		filepath.Join(m.Dir, "lib", "AGENTS.md"):       "fenugreek",
		filepath.Join(m.Dir, "unused", "AGENTS.md"):    "galangal",
		filepath.Join(m.Dir, "lib/deep", "notes.txt"):  "hyssop",
		filepath.Join(repo, ".git", "HEAD"):            "jicama",
	}
	putFiles(t, "/", hints)
	m.Resume(m.Run("Look around"), "And now?")
	m.Hansard("import")
	m.Hansard("memory", "backup")
	chats := m.Endpoint.Requests(realgoose.Chat)
	for path, text := range hints {
		word := strings.Fields(text)[0]
		read := slices.ContainsFunc(chats, func(chat realgoose.Request) bool { return strings.Contains(chat.System(), word) })
		if kept := len(hitsFor(m, word, "--in", "memory")) == 1; kept != read {
			t.Errorf("%s: read by Goose %v, backed up %v", path, read, kept)
		}
	}
}
