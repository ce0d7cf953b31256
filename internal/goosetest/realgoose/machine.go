// Package realgoose runs released Goose binaries and a freshly built hansard in a scratch home,
// against a scripted model. Tests that use it have the build tag e2e; `make e2e` installs Goose.
package realgoose

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hansard/internal/goosetest"
)

const commandTimeout = 2 * time.Minute

// Machine is one user's scratch surroundings. It inherits only PATH and never changes the test's
// own environment, so tests can run in parallel.
type Machine struct {
	Version     Version // of the Goose that runs next; Current unless changed
	Home        string  // HOME
	Root        string  // GOOSE_PATH_ROOT
	HansardHome string  // HANSARD_HOME
	Dir         string  // where commands run
	Env         map[string]string
	Endpoint    *Endpoint

	t testing.TB
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// New makes a machine whose model follows these rules.
func New(t testing.TB, rules ...Rule) *Machine {
	t.Helper()
	scratch := t.TempDir()
	m := &Machine{
		Version: Current, Home: filepath.Join(scratch, "home"), Root: filepath.Join(scratch, "goose"),
		HansardHome: filepath.Join(scratch, "hansard"), Dir: filepath.Join(scratch, "project"),
		Endpoint: NewEndpoint(t, rules...), t: t,
	}
	m.check(errors.Join(os.Mkdir(m.Home, 0o700), os.Mkdir(m.Dir, 0o700)))
	m.Env = map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": m.Home, "HANSARD_HOME": m.HansardHome, "GOOSE_PATH_ROOT": m.Root,
		"GOOSE_DISABLE_KEYRING": "1", "GOOSE_TELEMETRY_OFF": "1", "GOOSE_MODE": "auto",
		"GOOSE_PROVIDER": goosetest.DefaultProvider, "GOOSE_MODEL": goosetest.DefaultModel,
		"OPENAI_HOST": m.Endpoint.URL, "OPENAI_API_KEY": "unused",
	}
	return m
}

// SessionsDir returns the folder of Goose's store.
func (m *Machine) SessionsDir() string {
	return goosetest.SessionsDir(m.Root)
}

// Environ returns Env as a command takes it, with this Version of Goose first on PATH.
func (m *Machine) Environ() []string {
	m.t.Helper()
	var environ []string
	for name, value := range m.Env {
		if name == "PATH" {
			value = filepath.Dir(m.GoosePath()) + string(os.PathListSeparator) + value
		}
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Command prepares a program to run here. It is killed when the test ends, or after two minutes.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), commandTimeout)
	m.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = m.Dir, m.Environ()
	cmd.WaitDelay = 5 * time.Second // a child that outlives the program may hold its pipes
	return cmd
}

// Try runs a command to its end, whatever its exit code.
func (m *Machine) Try(cmd *exec.Cmd) Result {
	m.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); !errors.As(err, &exit) {
		m.check(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must runs a command that has to succeed.
func (m *Machine) Must(cmd *exec.Cmd) Result {
	m.t.Helper()
	result := m.Try(cmd)
	if result.Code != 0 {
		m.t.Fatalf("%s: %s\n%s%s", cmd, cmd.ProcessState, result.Stdout, result.Stderr)
	}
	return result
}

func (m *Machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}
