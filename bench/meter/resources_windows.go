package main

import "os"

// Windows reports only times for a process that has ended.
func resources(*os.ProcessState) (peak, written int64) {
	return -1, -1
}
