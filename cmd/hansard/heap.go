package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Garbage is collected only once it outgrows a slack, so a query never collects and an import seldom. The slack
// is larger where there are many pointers for each collection to follow.
const heapSlack = 60 << 20

func collectSeldom() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		setBudget(0, 0)
	}
}

func setBudget(live, scanned int64) {
	debug.SetMemoryLimit(live + max(heapSlack+min(heapSlack/2, 2*scanned), scanned))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(samples)
		setBudget(int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()))
	}, struct{}{})
}
