//go:build unix

package watcher

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hansard/internal/must"

	"github.com/kardianos/service"
)

// installUnit installs into a scratch home, with a stand-in for systemctl that ends with exitCode.
func installUnit(t *testing.T, c Control, exitCode string) (unitPath, calls string, err error) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	must.Do(os.WriteFile(filepath.Join(home, "systemctl"), []byte("#!/bin/sh\necho \"$*\" >>\"$HOME/calls\"\nexit "+exitCode), 0o700))
	systems := service.AvailableSystems()
	if systems[0].String() != "linux-systemd" {
		t.Skip("systemd is for Linux")
	}
	service.ChooseSystem(present{systems[0]})
	defer service.ChooseSystem(systems...)
	_, err = c.addService()
	log, _ := os.ReadFile(filepath.Join(home, "calls"))
	return filepath.Join(home, ".config/systemd/user", c.label()+".service"), string(log), err
}

type present struct{ service.System }

func (present) Detect() bool { return true }

func TestSystemdUnitIsPerUserAndQuotesItsPaths(t *testing.T) {
	c := Control{Home: `/my "100%" $home`, Executable: "/my bin/hansard", Env: []string{"HANSARD_GOOSE_DIR=/a b"}}
	path, calls, err := installUnit(t, c, "0")
	must.Do(err)
	unit, _ := os.ReadFile(path)
	for _, line := range []string{
		`ExecStart="/my bin/hansard" "watcher" "run" "--background" "--home" "/my \"100%%\" $$home"`,
		`Environment="HANSARD_GOOSE_DIR=/a b"`, "Restart=on-failure", "WantedBy=default.target",
	} {
		if !strings.Contains(string(unit), "\n"+line+"\n") {
			t.Errorf("no line %s in\n%s", line, unit)
		}
	}
	if !strings.Contains(calls, "enable --user "+c.label()) {
		t.Errorf("calls: %s", calls)
	}
}

func TestFailedInstallLeavesNoUnit(t *testing.T) {
	path, _, err := installUnit(t, Control{Home: "/home", Executable: "/hansard"}, "1")
	if _, statErr := os.Stat(path); err == nil || statErr == nil {
		t.Errorf("error %v, unit left: %v", err, statErr == nil)
	}
}
