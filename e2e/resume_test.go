//go:build e2e

package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

type resumed struct {
	ID        string
	SessionID string `json:"session_id"`
	PutBack   bool   `json:"put_back"`
	Reply     string
}

func TestResumeOfAClearedSession(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		m.Endpoint.Script(
			realgoose.Reply("Again", "Still here."),
			realgoose.Rule{When: "Plant a quince", Steps: []realgoose.Step{realgoose.Shell("echo sapling"), {Text: "Planted."}}},
			realgoose.Rule{When: "Where are we", Steps: []realgoose.Step{realgoose.Shell("pwd"), {Text: "In the garden.", Usage: realgoose.Usage{Input: 107, Output: 3}}}})
		garden, launched := m.Dir, filepath.Join(m.Home, "launched")
		id := m.Run("Plant a quince", "--with-extension", "touch "+launched)
		if held := realgoose.HansardJSON[resumed](m, "resume", id, "--text", "-Water it"); held.PutBack || held.SessionID != id {
			t.Errorf("a session that Goose has was not simply continued: %+v", held)
		}
		m.Resume(id, "/clear")
		m.Dir = t.TempDir()
		m.Run("A newer session about turnips")
		must.Do(os.Remove(launched))

		first := realgoose.HansardJSON[resumed](m, "resume", id, "--text", "Where are we?", "--provider", "openai", "--model", "local-7b", "--system", "Be terse.")
		request := lastChat(m)
		wantAll(t, request.Text(), "Plant a quince", "sapling", "Planted.", "-Water it", "Be terse.")
		wantAll(t, request.Text("tool"), garden)
		wantNone(t, request.Text(), "turnips")
		if _, err := os.Stat(launched); err == nil || !first.PutBack || first.Reply != "In the garden." || request.Model != "local-7b" {
			t.Errorf("%+v, model %s, the old extension's file: %v", first, request.Model, err)
		}

		if second := realgoose.HansardJSON[resumed](m, "resume", id, "--text", "Again"); second.PutBack || second.SessionID != first.SessionID {
			t.Errorf("a second resume made another copy: %+v", second)
		}
		wantAll(t, lastChat(m).Text(), "Plant a quince", "In the garden.")
		m.Hansard("resume", id, "--revision", "1", "--text", "From the start")
		wantAll(t, lastChat(m).Text(), "Planted.")
		wantNone(t, lastChat(m).Text(), "Water it", "In the garden.")

		wantSame(t, "input tokens", inputTokens(m), 100*len(m.Endpoint.Requests(realgoose.Chat))+7)
	})
}

func TestResumeAfterTheIDWasReused(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		id := m.Run("About damsons")
		m.Hansard("import")
		old := realgoose.HansardJSON[[]resumed](m, "list")[0].ID
		removeSession(t, m, id)
		if reused := m.Run("About durians"); reused != id {
			t.Fatalf("Goose did not reuse %s", id)
		}
		m.Hansard("resume", old, "--text", "Go on")
		wantAll(t, lastChat(m).Text(), "damsons")
		wantNone(t, lastChat(m).Text(), "durians")
	})
}

func TestPutBackSessionAsksIfThePersonDoes(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		id := m.Run("About damsons")
		m.Hansard("import")
		m.Resume(id, "/clear")
		delete(m.Env, "GOOSE_MODE")
		putFiles(t, m.Root, map[string]string{"config/config.yaml": "GOOSE_MODE: approve\n"})
		back := realgoose.HansardJSON[resumed](m, "resume", id, "--text", "Go on")
		if mode := goosetest.Open(t, m.SessionsDir()).Strings("SELECT goose_mode FROM sessions WHERE id = ?", back.SessionID); mode[0] != "approve" {
			t.Errorf("its mode is %v", mode)
		}
	})
}

// These come from other machines and other generations of Goose, and some hold what this one cannot load.
func TestResumeOfForeignConversations(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		for _, name := range []string{"10-block-shapes", "11-compacted", "17-legacy-generations", "18-awkward-text"} {
			dir := t.TempDir()
			goosetest.PutCase(t, dir, name)
			m.Env["HANSARD_GOOSE_DIR"] = dir
			m.Try(m.HansardCommand("import"))
		}
		delete(m.Env, "HANSARD_GOOSE_DIR")
		for _, word := range []string{"kale", "radish", "rhubarb", "raisin", "spinach", "shallot"} {
			m.Hansard("resume", hitsFor(m, word)[0].ID, "--text", "Go on")
			wantAll(t, string(lastChat(m).Body), word)
		}
	})
}

func TestAskHasOnlyOurToolsAndEveryProject(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		m.Hansard("setup", "goose")
		m.Run("The gate code is quince-velvet")
		m.Dir, m.Env["GOOSE_MODE"] = t.TempDir(), "approve"
		m.Endpoint.Script(realgoose.Rule{When: "opens the gate", Steps: []realgoose.Step{
			realgoose.Call("hansard__search", `{"query":"gate"}`), {Text: "It is in the archive."},
		}})
		wantAll(t, m.Try(m.HansardCommand("ask", "--continue", "So?")).Stderr, "no question to follow up")
		if answer := m.Hansard("ask", "/clear opens the gate?").Stdout; answer != "It is in the archive.\n" {
			t.Errorf("stdout is %q", answer)
		}
		wantAll(t, lastChat(m).Text("tool"), "quince-velvet")
		m.Env["GOOSE_MODE"] = "auto"
		m.Run("A newer session about turnips")
		m.Hansard("ask", "--continue", "Are you sure?")
		request := lastChat(m)
		wantAll(t, request.Text(), "It is in the archive.", "Cite each claim")
		wantNone(t, request.Text(), "turnips")
		if len(request.Tools) != 5 || slices.ContainsFunc(request.Tools, func(name string) bool { return !strings.HasPrefix(name, "hansard__") }) {
			t.Errorf("tools: %v", request.Tools)
		}
	})
}

func TestProviderFailureIsAFailure(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		fails := func(want string, args ...string) {
			t.Helper()
			if result := m.Try(m.HansardCommand(append([]string{"ask"}, args...)...)); result.Code != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, want) {
				t.Errorf("%v: %+v", args, result)
			}
		}
		for want, status := range map[string]int{"401": 401, "credits": 402, "500": 500} {
			m.Endpoint.Script(realgoose.Rule{When: "Fail " + want, Steps: []realgoose.Step{{Status: status}}})
			fails(want, "Fail "+want)
		}
		fails("nonesuch", "--provider", "nonesuch", "Hello")
		stopped := httptest.NewServer(nil)
		stopped.Close()
		m.Env["OPENAI_HOST"] = stopped.URL
		fails("no answer from its model", "Hello")
	})
}

func TestInterruptEndsGooseAndItsTools(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		id, pids := m.Run("Hello"), filepath.Join(m.Home, "pids")
		m.Endpoint.Script(realgoose.Rule{When: "Wait", Steps: []realgoose.Step{
			realgoose.Shell("sleep 60 & echo $PPID,$$,$! > " + pids + "; wait"),
		}})
		cmd := m.HansardCommand("resume", id, "--text", "Wait")
		must.Do(cmd.Start())
		var started []byte
		eventually(t, time.Minute, "the tool to start", func() bool {
			started, _ = os.ReadFile(pids)
			return len(started) > 0
		})
		_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
		wantSame(t, "exit code", cmd.ProcessState.ExitCode(), 130)
		eventually(t, 10*time.Second, "Goose and its tools to end", func() bool {
			states := m.Try(m.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(started)))).Stdout
			return !slices.ContainsFunc(strings.Fields(states), func(state string) bool { return state[0] != 'Z' })
		})
	})
}
