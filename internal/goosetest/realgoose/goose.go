package realgoose

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
)

// Version names a Goose release by the version of its npm package.
type Version string

// The releases that `make e2e` installs.
const (
	Current Version = "1.52.0"
	Old     Version = "0.20.1" // Goose 1.34, which writes schema 13
)

// Taken at start-up, since tests change HOME.
var toolCache = filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "hansard-dev")

// GoosePath returns the binary of the machine's Version.
func (m *Machine) GoosePath() string {
	m.t.Helper()
	path := filepath.Join(toolCache, "goose-"+string(m.Version), "bin", "goose")
	if _, err := os.Stat(path); err != nil {
		m.t.Fatalf("%v: `make e2e` installs Goose", err)
	}
	return path
}

// Goose runs a Goose command that has to succeed.
func (m *Machine) Goose(args ...string) Result {
	m.t.Helper()
	return m.Must(m.Command(m.GoosePath(), args...))
}

// Run starts a session with one prompt and returns its id. Flags go to `goose run`; -q would hide the id.
func (m *Machine) Run(prompt string, flags ...string) string {
	m.t.Helper()
	output := m.Goose(append([]string{"run", "--text=" + prompt}, flags...)...).Stdout
	id := regexp.MustCompile(`\d{8}_\d+`).FindString(output)
	if id == "" {
		m.t.Fatalf("no session id in Goose's banner:\n%s", output)
	}
	return id
}

// Resume continues a session with a prompt, or a command such as /compact or /clear.
func (m *Machine) Resume(id, prompt string, flags ...string) Result {
	m.t.Helper()
	return m.Goose(append([]string{"run", "--resume", "--session-id", id, "--text=" + prompt}, flags...)...)
}
