package watcher

import "os/exec"

// Detach lets cmd outlive the process that starts it, and that process's terminal.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = detached() }
