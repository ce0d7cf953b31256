package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// usage is what a running process has used so far, from Linux's /proc.
type usage struct {
	cpu               time.Duration
	resident, written int64
	openFiles         int
}

func usageOf(pid int) usage {
	read := func(name string) string {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
		must(err)
		return string(text)
	}
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	must(err)
	const userTime, systemTime, tick = 11, 12, 10 * time.Millisecond
	stat := read("stat")
	return usage{
		cpu:       time.Duration(fieldAfter(stat, ")", userTime)+fieldAfter(stat, ")", systemTime)) * tick,
		resident:  fieldAfter(read("status"), "VmRSS:", 0) << 10,
		written:   fieldAfter(read("io"), "\nwrite_bytes:", 0),
		openFiles: len(files),
	}
}

func fieldAfter(text, label string, index int) int64 {
	_, rest, _ := strings.Cut(text, label)
	number, err := strconv.ParseInt(strings.Fields(rest)[index], 10, 64)
	must(err)
	return number
}
