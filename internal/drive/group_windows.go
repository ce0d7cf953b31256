package drive

import (
	"os"
	"os/exec"
	"strconv"
)

// isolate has cancelling end cmd with all its descendants.
func isolate(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

// killGroup has nothing left to do after taskkill.
func killGroup(*os.Process) {}
