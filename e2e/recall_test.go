//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
)

// withBothGooses runs a test on a fresh machine for each release.
func withBothGooses(t *testing.T, test func(*testing.T, *realgoose.Machine)) {
	for _, version := range []realgoose.Version{realgoose.Current, realgoose.Old} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			m := realgoose.New(t)
			m.Version = version
			t.Cleanup(func() { awaitHooks(m) })
			test(t, m)
		})
	}
}

// awaitHooks returns once the hooks' workers have served every event.
func awaitHooks(m *realgoose.Machine) {
	for range 1000 {
		marks, _ := filepath.Glob(filepath.Join(m.HansardHome, "hook", "*.mark"))
		locks, _ := filepath.Glob(filepath.Join(m.HansardHome, "hook", "*.lock"))
		if time.Sleep(20 * time.Millisecond); len(marks) == 0 {
			for _, path := range locks {
				lock := flock.New(path)
				_, _ = lock.Lock(), lock.Unlock()
			}
			return
		}
	}
}

func lastChat(m *realgoose.Machine) realgoose.Request {
	chats := m.Endpoint.Requests(realgoose.Chat)
	return chats[len(chats)-1]
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text[max(0, len(text)-2000):])
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func putFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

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

// removeSession also lets the second pass, by which 1.34's next owner of the id is told apart.
func removeSession(t *testing.T, m *realgoose.Machine, id string) {
	goosetest.Open(t, m.SessionsDir()).Remove(id)
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
}

const searchTool = "hansard_archive__search"

func TestNewSessionRecallsARemovedOne(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		m.Hansard("setup", "goose")
		removed := m.Run("The gate code is quince-velvet")
		awaitHooks(m)
		removeSession(t, m, removed)

		// The new session gets the removed one's id.
		wantAll(t, callTool(m, "", searchTool, `{"query":"gate code"}`), "> The gate code is quince-velvet", "since removed", "message 1")
		wantAll(t, lastChat(m).System(), "hansard is a permanent archive", "recall")
		wantAll(t, callTool(m, "", "load_skill", `{"name":"`+skillName(m, "hansard", "recall")+`"}`), "Search before you ask")
		wantAll(t, callTool(m, "", "load", `{"source":"archivist"}`), "You answer questions about earlier Goose sessions")
		if again := callTool(m, "", searchTool, `{"query":"gate"}`); strings.Count(again, "revision") != 1 {
			t.Errorf("an earlier answer came back as a result:\n%s", again)
		}
		awaitHooks(m)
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
		awaitHooks(m)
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
		awaitHooks(m)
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
	t.Cleanup(func() { awaitHooks(m) })
	m.Hansard("setup", "goose", "--scope", "project")
	m.Run("Sow the salsify")
	wantAll(t, callTool(m, "", "hansard_archive__list", `{}`), "revision")
	wantAll(t, callTool(m, "", "load", `{"source":"archivist"}`), "You answer questions about earlier Goose sessions")
}

func TestFinishedTurnIsSearchableWithNoWatcher(t *testing.T) {
	m := realgoose.New(t,
		realgoose.Rule{When: "Hand it over", Steps: []realgoose.Step{realgoose.Call("delegate", `{"instructions":"Count the tamarinds"}`), {Text: "Persimmon."}}})
	t.Cleanup(func() { awaitHooks(m) })
	m.Hansard("setup", "goose")
	ended := filepath.Join(m.Home, "ended")
	hook := func(command string) string {
		return fmt.Sprintf(`[{"hooks":[{"type":"command","command":%q}]}]`, command)
	}
	putFiles(t, m.Root, map[string]string{".agents/plugins/a-clock/hooks/hooks.json": `{"hooks":{"Stop":` + hook("touch "+ended) + `}}`})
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
	for range 500 {
		if strings.Contains(m.Hansard("search", "persimmon", "--in", "reply", "--json").Stdout, "Persimmon") {
			if turnEnd, err := os.Stat(ended); err == nil {
				t.Logf("searchable %v after the turn", time.Since(turnEnd.ModTime()))
			}
			wantAll(t, m.Hansard("search", "tamarinds", "--kind", "sub_agent").Stdout, "tamarinds")
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Error("the turn never became searchable")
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

func TestPulledBundleReachesTheModel(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		remote := serveOneTool(t)
		dir := filepath.Join(m.Home, "orchard")
		putFiles(t, dir, map[string]string{
			"agents/pruner.md":      "\ufeff---\r\nname: pruner\r\ndescription: Prunes\r\n---\r\nCut above the bud.\r\n",
			"skills/graft/SKILL.md": "---\nname: graft\ndescription: Grafts\n---\nBind the scion.\n",
			"bin/serve":             fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", realgoose.HansardPath(t)),
			"extensions.yaml":       "extensions:\n  local: {type: stdio, cmd: ./bin/serve, args: [mcp]}\n  remote: {type: streamable_http, uri: " + remote + "}\n",
		})
		wantAll(t, m.Hansard("agent", "pull", dir, "--yes").Stderr, "bin/serve mcp", remote)
		wantAll(t, callTool(m, "", "orchard_remote__weather", `{}`), "Frost tonight")
		wantAll(t, callTool(m, "", "orchard_local__list", `{}`), "hansard archive")
		wantAll(t, callTool(m, "", "load_skill", `{"name":"`+skillName(m, "orchard", "graft")+`"}`), "Bind the scion")
		wantAll(t, callTool(m, "", "load", `{"source":"pruner"}`), "Cut above the bud")
		wantAll(t, m.Hansard("agent", "pull", dir).Stdout, "Nothing to change") // although Goose has rewritten its settings
		m.Hansard("agent", "pull", "orchard", "--remove")
		m.Run("Anything")
		wantNone(t, string(lastChat(m).Body), "orchard_", "pruner", "Grafts")
	})
}

func serveOneTool(t *testing.T) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "weather", Version: "1"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "weather"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "Frost tonight"}}}, nil, nil
	})
	listening := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(listening.Close)
	return listening.URL
}
