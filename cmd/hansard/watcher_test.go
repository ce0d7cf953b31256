package main

import (
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hansard/internal/goosetest"
	"hansard/watcher"
)

func init() {
	// eventually PATTERN COMMAND… repeats a command until its output matches.
	scriptCommands["eventually"] = func(ts *testscript.TestScript, _ bool, args []string) {
		pattern := regexp.MustCompile("(?m)" + args[0])
		for deadline := time.Now().Add(time.Minute); ts.Exec(args[1], args[2:]...) != nil || !pattern.MatchString(ts.ReadFile("stdout")); time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				ts.Fatalf("no match for %s", pattern)
			}
		}
	}
	// converse FOLDER COMMAND adds a session in FOLDER that runs a shell command now, to the store of GOOSE_PATH_ROOT.
	scriptCommands["converse"] = func(ts *testscript.TestScript, _ bool, args []string) {
		open := goosetest.Open
		if _, err := os.Stat(sessionsFolder(ts)); err != nil {
			open = goosetest.Create
		}
		store := open(scriptT{ts}, sessionsFolder(ts))
		defer store.Close()
		store.Now = time.Now().UTC()
		store.NewSession(goosetest.Session{Folder: ts.MkAbs(args[0])},
			goosetest.User(goosetest.Text("Run it")), goosetest.Assistant(goosetest.Shell("call", strings.Join(args[1:], " "))))
	}
	// kill-watcher [later] ends the watcher without warning: now, or when the script ends.
	scriptCommands["kill-watcher"] = func(ts *testscript.TestScript, _ bool, args []string) {
		home := ts.Getenv("HANSARD_HOME")
		kill := func() {
			for ; watcher.Running(home); time.Sleep(10 * time.Millisecond) {
				if process, err := os.FindProcess(watcher.ReadStatus(home).PID); err == nil && process.Pid > 0 {
					_ = process.Kill()
				}
			}
		}
		if len(args) > 0 {
			ts.Defer(kill)
		} else {
			kill()
		}
	}
}
