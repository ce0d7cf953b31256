package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Garbage is collected only near heapBudget, so a short command never collects and an import seldom.
// Where more than that is in use, as for a very large session, the budget keeps heapSlack ahead of it.
const (
	heapBudget = 190 << 20
	heapSlack  = 70 << 20
)

func collectSeldom() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		setBudget(0)
	}
}

func setBudget(live int64) {
	debug.SetMemoryLimit(max(heapBudget, live+max(heapSlack, live/4)))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		setBudget(int64(sample[0].Value.Uint64()))
	}, struct{}{})
}
