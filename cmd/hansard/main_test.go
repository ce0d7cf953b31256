package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hansard/internal/goosetest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hansard": main}) }

// scriptCommands are what scripts can use besides testscript's own. Other test files may add to them.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// store NAME and case NAME[/STEP] replace the contents of Goose's sessions folder.
	"store": func(ts *testscript.TestScript, _ bool, args []string) {
		goosetest.PutStore(scriptT{ts}, sessionsFolder(ts), args[0])
	},
	"case": func(ts *testscript.TestScript, _ bool, args []string) {
		goosetest.PutCase(scriptT{ts}, sessionsFolder(ts), args[0])
	},
	// exits CODE COMMAND… runs a command that must end with that code.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		got := "0"
		if err := ts.Exec(args[1], args[2:]...); err != nil {
			exit, ok := err.(interface{ ExitCode() int })
			if !ok {
				ts.Fatalf("%v", err)
			}
			got = strconv.Itoa(exit.ExitCode())
		}
		if got != args[0] {
			ts.Fatalf("exit code %s, want %s", got, args[0])
		}
	},
}

func sessionsFolder(ts *testscript.TestScript) string {
	return goosetest.SessionsDir(ts.Getenv("GOOSE_PATH_ROOT"))
}

type scriptT struct{ *testscript.TestScript }

func (scriptT) Helper()             {}
func (t scriptT) Fatal(args ...any) { t.Fatalf("%v", args) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("HANSARD_HOME", filepath.Join(env.WorkDir, "archive"))
			env.Setenv("GOOSE_PATH_ROOT", filepath.Join(env.WorkDir, "goose"))
			env.Setenv("TZ", "UTC")
			// The race detector otherwise sleeps a second at each exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.MkdirAll(home, 0o700)
		},
	})
}
