// Meter runs a command with its output discarded, and prints its nanoseconds, peak memory and bytes written.
//
// It is a program of its own, and small, because a child's peak memory starts at that of its parent.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

func main() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	peak, written := resources(cmd.ProcessState)
	fmt.Println(elapsed.Nanoseconds(), peak, written)
}
