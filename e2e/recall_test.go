//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hansard/internal/goosetest/realgoose"
)

// callTool has the model call a tool, in a new session if id is empty, and returns what the model is sent back.
func callTool(m *realgoose.Machine, id, tool, args string) string {
	prompt := fmt.Sprintf("Step %d.", len(m.Endpoint.Requests(realgoose.Chat)))
	m.Endpoint.Script(realgoose.Rule{When: prompt, Steps: []realgoose.Step{realgoose.Call(tool, args), {Text: "Seen."}}})
	if id == "" {
		m.Run(prompt)
	} else {
		m.Resume(id, prompt)
	}
	for _, message := range slices.Backward(lastChat(m).Messages) {
		if message.Role == "tool" {
			return message.Text
		}
	}
	return ""
}

const searchTool = "hansard_archive__search"

func TestNewSessionRecallsARemovedOne(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		m.Hansard("setup", "goose")
		removed := m.Run("The gate code is quince-velvet")
		awaitHooks(t, m)
		removeSession(t, m, removed)

		// The new session gets the removed one's id.
		wantAll(t, callTool(m, "", searchTool, `{"query":"gate code"}`), "> The gate code is quince-velvet", "since removed", "message 1")
		wantAll(t, lastChat(m).System(), "hansard is a permanent archive", "recall")
		wantAll(t, callTool(m, "", "load_skill", `{"name":"`+skillName(m, "hansard", "recall")+`"}`), "Search before you ask")
		wantAll(t, callTool(m, "", "load", `{"source":"archivist"}`), "You answer questions about earlier Goose sessions")
		if again := callTool(m, "", searchTool, `{"query":"gate"}`); strings.Count(again, "revision") != 1 {
			t.Errorf("an earlier answer came back as a result:\n%s", again)
		}
		awaitHooks(t, m)
		wantAll(t, m.Hansard("doctor").Stdout, "hansard_archive", "archivist", "recall", "current")

		m.Dir = t.TempDir()
		elsewhere := callTool(m, "", searchTool, `{"query":"gate code"}`)
		wantAll(t, elsewhere, "1 result in other projects")
		wantNone(t, elsewhere, "quince")
		m.Hansard("setup", "goose", "--recall", "all")
		wantAll(t, callTool(m, "", searchTool, `{"query":"gate code"}`), "quince-velvet")

		m.Hansard("setup", "goose", "--remove")
		m.Run("Anything")
		wantNone(t, string(lastChat(m).Body), "hansard_archive", "archivist")
	})
}

// skillName is what Goose calls a plugin's skill, which depends on the release.
func skillName(m *realgoose.Machine, plugin, skill string) string {
	if strings.Contains(lastChat(m).System(), plugin+":"+skill) {
		return plugin + ":" + skill
	}
	return skill
}

func TestSessionRecallsOnlyWhatLeftItsContext(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		m.Hansard("setup", "goose")
		id := m.Run("Remember the medlar tree")
		wantAll(t, callTool(m, id, searchTool, `{"query":"medlar"}`), "No match")
		m.Resume(id, "/compact")
		wantAll(t, callTool(m, id, searchTool, `{"query":"medlar"}`), "> Remember the medlar tree", "this session")
		m.Resume(id, "And the loquat bush")
		awaitHooks(t, m)
		m.Resume(id, "/clear")
		wantAll(t, callTool(m, id, searchTool, `{"query":"loquat"}`), "> And the loquat bush", "this session")
	})
}

func TestMemoryOfThisProjectIsRecalled(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		other := t.TempDir()
		putFiles(t, m.Dir, map[string]string{".goose/memory/notes.txt": "Prune the quince in winter\n"})
		putFiles(t, m.Root, map[string]string{"config/AGENTS.md": "Prune with a clean blade\n"})
		putFiles(t, other, map[string]string{"AGENTS.md": "Prune the private hedge\n"})
		m.Hansard("memory", "backup", "--project", other)
		m.Hansard("setup", "goose")
		m.Run("Hello") // its hook backs up the project's memory
		awaitHooks(t, m)
		found := callTool(m, "", "hansard_archive__search_memory", `{"query":"prune"}`)
		wantAll(t, found, "in winter", "clean blade", "1 result in other projects")
		wantNone(t, found, "hedge")
		id := regexp.MustCompile(`(?m)^(\w+) ".*notes.txt`).FindStringSubmatch(found)
		if id == nil {
			t.Fatalf("no id of the file in:\n%s", found)
		}
		wantAll(t, callTool(m, "", "hansard_archive__read", `{"id":"`+id[1]+`"}`), "> Prune the quince in winter")
	})
}

func TestProjectSetup(t *testing.T) {
	m := realgoose.New(t)
	t.Cleanup(func() { awaitHooks(t, m) })
	m.Hansard("setup", "goose", "--scope", "project")
	m.Run("Sow the salsify")
	wantAll(t, callTool(m, "", "hansard_archive__list", `{}`), "revision")
	wantAll(t, callTool(m, "", "load", `{"source":"archivist"}`), "You answer questions about earlier Goose sessions")
}

func TestFinishedTurnIsSearchableWithNoWatcher(t *testing.T) {
	m := realgoose.New(t,
		realgoose.Rule{When: "Hand it over", Steps: []realgoose.Step{realgoose.Call("delegate", `{"instructions":"Count the tamarinds"}`), {Text: "Persimmon."}}})
	t.Cleanup(func() { awaitHooks(t, m) })
	m.Hansard("setup", "goose")
	ours := filepath.Join(m.Root, ".agents/plugins/hansard/hooks/hooks.json")
	var file struct {
		Hooks map[string]json.RawMessage `json:"hooks"`
	}
	text, _ := os.ReadFile(ours)
	if err := json.Unmarshal(text, &file); err != nil || len(file.Hooks) != 4 {
		t.Fatalf("%s: %v", text, err)
	}
	delete(file.Hooks, "SessionEnd") // as if the session stayed open
	text, _ = json.Marshal(file)
	putFiles(t, "/", map[string]string{ours: string(text)})

	m.Run("Hand it over")
	eventually(t, time.Minute, "the turn to be searchable", func() bool { return len(hitsFor(m, "persimmon", "--in", "reply")) == 1 })
	wantAll(t, m.Hansard("search", "tamarinds", "--kind", "sub_agent").Stdout, "tamarinds")
}

func TestBrokenArchiveDoesNotDisturbGoose(t *testing.T) {
	m := realgoose.New(t)
	m.Hansard("setup", "goose")
	putFiles(t, "/", map[string]string{m.HansardHome: "a file where the archive should be"})
	wantAll(t, callTool(m, "", searchTool, `{"query":"anything"}`), "not a directory")
	if chats := m.Endpoint.Requests(realgoose.Chat); len(chats) != 2 {
		t.Errorf("%d requests, want the 2 of one tool call", len(chats))
	}
}
