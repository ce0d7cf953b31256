package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Garbage is collected only at heapGrowth times what is in use, up to heapBudget, so a query never
// collects and an import seldom. The limit always keeps ahead: by heapSlack for the plain text of a
// very large session, and by more where there are many pointers for each collection to follow.
const (
	heapBudget = 190 << 20
	heapSlack  = 70 << 20
	heapGrowth = 4
)

func collectSeldom() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		setBudget(0, 0)
	}
}

func setBudget(live, scanned int64) {
	debug.SetMemoryLimit(max(min(heapBudget, heapGrowth*live), live+max(heapSlack, scanned)))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(samples)
		setBudget(int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()))
	}, struct{}{})
}
