package config

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func homeWith(t *testing.T, settings string) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if err := os.WriteFile(Path(home), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func mustLoad(t *testing.T, home string) Config {
	t.Helper()
	c, err := Load(home)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMissingFileIsTheDefaults(t *testing.T) {
	c := mustLoad(t, filepath.Join(t.TempDir(), "absent"))
	if !c.SourceEnabled("goose") || c.Recall != RecallProject || len(c.Exclude) != 0 {
		t.Errorf("defaults = %+v", c)
	}
}

func TestFileSavedOnWindows(t *testing.T) {
	home := homeWith(t, "\ufeffsources = []\r\nexclude = ['~/a/../secret/']\r\nrecall = 'all'\r\n")
	c := mustLoad(t, home)
	secret := filepath.Join(home, "secret")
	if c.SourceEnabled("goose") || c.Recall != RecallAll || !slices.Equal(c.Exclude, []string{secret}) {
		t.Errorf("config = %+v", c)
	}
	if !c.Excludes(secret) || !c.Excludes(filepath.Join(secret, "x")) || c.Excludes(secret+"s") || c.Excludes(home) || c.Excludes("") {
		t.Error("exclusion does not follow folder boundaries")
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for settings, want := range map[string]string{
		"\n\nsorces = []":            `line 3: unknown setting "sorces"`,
		"# c\n[watcher]\nx = 1":      `line 2: unknown setting "watcher"`,
		"\nrecall = 'everything'":    `line 2: recall is "everything"`,
		"\nrecall = all":             "line 2: ",
		"\nsources = 'goose'":        `line 2: sources has the wrong type; write it like sources = ["goose"]`,
		"\n\nexclude = ['relative']": `line 3: excluded folder "relative" is relative`,
		"exclude = ['~/work/*']":     `line 1: excluded folder "~/work/*" is a pattern`,
		"recall='all'\nrecall='all'": "line 2: ",
	} {
		if _, err := Load(homeWith(t, settings)); err == nil || !strings.Contains(err.Error(), "config.toml, "+want) {
			t.Errorf("%q: error = %v, want %s", settings, err, want)
		}
	}
	home := homeWith(t, "\nsources = ['gose']")
	if err := mustLoad(t, home).CheckSources(home, []string{"goose"}); err == nil || !strings.Contains(err.Error(), `line 2: unknown source "gose"`) {
		t.Errorf("misspelt source: %v", err)
	}
}

func TestEditsChangeOnlyTheirSetting(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, start := range []string{template, "# only", "# mine\r\nsources = [\r\n  'goose',\r\n] # why\r\nexclude = ['~/x'] # private"} {
		home := homeWith(t, start)
		want := mustLoad(t, home)
		for range 25 {
			want.Sources = [][]string{nil, {}, {"goose"}, {"a", "goose"}}[random.IntN(4)]
			err := SetSources(home, want.Sources)
			text, _ := os.ReadFile(Path(home))
			if got := mustLoad(t, home); err != nil || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
				t.Fatalf("got %#v (%v), want %#v from\n%s", got, err, want, text)
			}
			if strings.Count(string(text), "#") != strings.Count(start, "#") {
				t.Fatalf("a comment was lost:\n%s", text)
			}
		}
	}
}

func TestEditLeavesABrokenFileAlone(t *testing.T) {
	home := homeWith(t, "exclude = [")
	if err := SetSources(home, []string{"goose"}); err == nil {
		t.Error("no error")
	}
	if text, _ := os.ReadFile(Path(home)); string(text) != "exclude = [" {
		t.Errorf("file = %q", text)
	}
}

func TestRememberWritesOnlyWhatIsNew(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if err := Remember(home, Seen{Stores: []string{fmt.Sprint("/store", i)}}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	before, _ := os.Stat(SeenPath(home))
	err := Remember(home, Seen{Stores: []string{"/store3"}})
	seen, _ := LoadSeen(home)
	after, _ := os.Stat(SeenPath(home))
	if err != nil || len(seen.Stores) != 8 || !os.SameFile(before, after) {
		t.Errorf("stores = %v, error = %v, rewritten = %v", seen.Stores, err, !os.SameFile(before, after))
	}
}

func TestEnvironmentIgnoresWhatGooseIgnores(t *testing.T) {
	home := homeWith(t, "")
	t.Setenv("GOOSE_PATH_ROOT", "relative")
	t.Setenv("CONTEXT_FILE_NAMES", "PLAIN.md")
	t.Setenv("GOOSE_MOIM_MESSAGE_FILE", "~/moim.md")
	seen := Environment()
	if seen.GooseRoots != nil || seen.HintNames != nil || !slices.Equal(seen.MOIMFiles, []string{filepath.Join(home, "moim.md")}) {
		t.Errorf("seen = %+v", seen)
	}
	t.Setenv("CONTEXT_FILE_NAMES", `["CLAUDE.md"]`)
	if names := Environment().HintNames; !slices.Equal(names, []string{"CLAUDE.md"}) {
		t.Errorf("names = %v", names)
	}
}
