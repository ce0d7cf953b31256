//go:build unix

package drive

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives cmd a process group of its own, and has cancelling interrupt that group:
// on SIGINT, unlike SIGTERM, Goose stops the tools that it started in other groups.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
}

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // fails when nothing is left
}
