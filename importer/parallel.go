package importer

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"hansard/archive"
	"hansard/index"
)

const (
	// bytesInWork bounds the sessions that are being worked on. A larger one goes alone.
	bytesInWork = 24 << 20
	// maxLoading bounds those that are being read or wait for their turn, which can be of any size.
	maxLoading = 2
	// maxWorkers bounds memory on a large machine.
	maxWorkers = 6
	// indexMemory is shared by the workers' unsealed shards.
	indexMemory = 128 << 20
)

// job is work on one log, given the builder of the worker that runs it.
type job func(*index.Builder) error

// parallel runs count jobs on all cores. load returns one with its size in bytes, or none. The worker
// that loads a job also runs it, while what it read is still in its core's cache.
func (b *batch) parallel(count int, load func(i int) (work job, size int, err error)) error {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	if b.merged {
		workers = 1
	}
	for len(b.builders) < workers {
		b.builders = append(b.builders, index.NewBuilder(b.ctx, b.Archive.Home, indexMemory/workers))
	}
	group, ctx := errgroup.WithContext(b.ctx)
	loading, memory := semaphore.NewWeighted(maxLoading), semaphore.NewWeighted(bytesInWork)
	run := func(i int, builder *index.Builder) error {
		if err := loading.Acquire(ctx, 1); err != nil {
			return err
		}
		work, size, err := load(i)
		share := int64(min(size, bytesInWork))
		if err == nil && work != nil {
			err = memory.Acquire(ctx, share)
		}
		if loading.Release(1); err != nil || work == nil {
			return err
		}
		defer memory.Release(share)
		return cmp.Or(work(builder), builder.Err())
	}
	var next atomic.Int64
	for _, builder := range b.builders {
		group.Go(func() (err error) {
			for i := next.Add(1); i <= int64(count) && err == nil; i = next.Add(1) {
				err = run(int(i-1), builder)
			}
			return err
		})
	}
	return group.Wait()
}

// eachLog visits logs on all cores, until the first error.
func eachLog(ctx context.Context, logs []archive.LogID, visit func(archive.LogID) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(logs) && running.Err() == nil; i++ {
		group.Go(func() error { return visit(logs[i]) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// lockedList gathers the results of eachLog.
type lockedList[T any] struct {
	mutex sync.Mutex
	items []T
}

func (l *lockedList[T]) add(items ...T) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.items = append(l.items, items...)
}
