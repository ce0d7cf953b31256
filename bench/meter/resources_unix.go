//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func resources(state *os.ProcessState) (peak, written int64) {
	usage := state.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" { // memory is in bytes there, and writes are counted without their size
		return usage.Maxrss, -1
	}
	return usage.Maxrss * 1024, usage.Oublock * 512
}
