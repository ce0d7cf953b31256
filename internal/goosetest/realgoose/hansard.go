package realgoose

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"hansard/internal/goosetest"
)

// Taken at start-up: with a test's scratch HOME, Go would find neither its modules nor its build cache.
var buildEnviron = os.Environ()

var build struct {
	once sync.Once
	err  error
}

// HansardPath builds ./cmd/hansard, once per test binary, and returns the program.
func HansardPath(t testing.TB) string {
	t.Helper()
	// Under bin/, nothing is left to clean up and an unchanged program is not linked again. Each
	// test binary has its own, since packages are tested at the same time.
	path := filepath.Join(goosetest.Checkout(t), "bin", filepath.Base(os.Args[0]), "hansard")
	build.once.Do(func() {
		cmd := exec.Command("go", "build", "-trimpath", "-o", path, "./cmd/hansard")
		cmd.Dir, cmd.Env = goosetest.Checkout(t), append(buildEnviron, "CGO_ENABLED=0")
		if output, err := cmd.CombinedOutput(); err != nil {
			build.err = fmt.Errorf("%s: %w\n%s", cmd, err, output)
		}
	})
	if build.err != nil {
		t.Fatal(build.err)
	}
	return path
}

// HansardCommand prepares hansard, for a test that starts it, feeds it or expects it to fail.
func (m *Machine) HansardCommand(args ...string) *exec.Cmd {
	m.t.Helper()
	return m.Command(HansardPath(m.t), args...)
}

// Hansard runs a hansard command that has to succeed.
func (m *Machine) Hansard(args ...string) Result {
	m.t.Helper()
	return m.Must(m.HansardCommand(args...))
}

// HansardJSON runs a hansard command with --json and decodes what it prints.
func HansardJSON[V any](m *Machine, args ...string) V {
	m.t.Helper()
	var value V
	output := m.Hansard(slices.Concat(args, []string{"--json"})...).Stdout
	if err := json.Unmarshal([]byte(output), &value); err != nil {
		m.t.Fatalf("hansard %v: %v\n%s", args, err, output)
	}
	return value
}
