//go:build e2e

package e2e

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

// console is a person at a pseudo-terminal.
type console struct {
	t        *testing.T
	terminal *os.File
	// screen is the file that collects what is printed, of which seen bytes have been looked at.
	screen string
	seen   int
}

func newConsole(t *testing.T, terminal *os.File) *console {
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	must.Do(err)
	c := &console{t: t, terminal: terminal, screen: screen.Name()}
	go func() { _, _ = io.Copy(screen, terminal) }()
	t.Cleanup(func() {
		if _, _ = terminal.Close(), screen.Close(); t.Failed() {
			t.Logf("the terminal shows:\n%q", c.printed())
		}
	})
	return c
}

func (c *console) printed() string {
	text, err := os.ReadFile(c.screen)
	must.Do(err)
	return string(text)
}

// see waits for each text in turn, after the last one that was seen.
func (c *console) see(texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		eventually(c.t, 30*time.Second, text, func() bool {
			at := strings.Index(c.printed()[c.seen:], text)
			if at >= 0 {
				c.seen += at + len(text)
			}
			return at >= 0
		})
	}
}

func (c *console) press(keys string) {
	c.t.Helper()
	_, err := c.terminal.WriteString(keys)
	must.Do(err)
}

// enter answers the next prompt. Goose's line editor turns on bracketed paste once it is reading.
func (c *console) enter(line string) {
	c.t.Helper()
	c.see("\x1b[?2004h")
	c.press(line)
	c.see(line[1:]) // The first key has the line drawn anew.
	c.press("\r")
}

func TestResumeHandsTheTerminalToGoose(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		waiting := filepath.Join(m.Home, "waiting")
		m.Endpoint.Script(realgoose.Reply("Plant a quince", "Planted."), realgoose.Reply("Water it", "Drenched."),
			realgoose.Rule{When: "Wait for rain", Steps: []realgoose.Step{realgoose.Shell("touch " + waiting + "; sleep 60")}})
		id := m.Run("Plant a quince")
		m.Hansard("import")
		m.Resume(id, "/clear")

		m.Env["TERM"] = "xterm"
		cmd := m.HansardCommand("resume", id)
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
		must.Do(err)
		c := newConsole(t, terminal)
		c.see("back into Goose", "Planted.")

		// Ctrl-C ends a turn and nothing more, however often it is pressed.
		for range 2 {
			c.enter("Wait for rain")
			eventually(t, 30*time.Second, "the tool to start", func() bool { return os.Remove(waiting) == nil })
			c.press("\x03")
		}
		c.enter("Water it")
		c.see("Drenched.")
		c.enter("/exit")
		must.Do(cmd.Wait())
		wantAll(t, lastChat(m).Text(), "Plant a quince", "Planted.")
		wantSame(t, "hits for the new turn", len(hitsFor(m, "drenched")), 1)
	})
}
