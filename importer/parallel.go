package importer

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"hansard/archive"
	"hansard/index"
)

// job is work on one log, given the builder of the worker that runs it.
type job func(*index.Builder) error

// parallel runs on all cores the jobs that produce submits, each with its size in bytes.
func (b *batch) parallel(produce func(submit func(size int, work job) error) error) error {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	if b.merged {
		workers = 1
	}
	for len(b.builders) < workers {
		b.builders = append(b.builders, index.NewBuilder(b.ctx, b.Archive.Home, indexMemory/workers))
	}
	type sizedJob struct {
		work job
		size int64
	}
	group, ctx := errgroup.WithContext(b.ctx)
	jobs, memory := make(chan sizedJob, 256), semaphore.NewWeighted(bytesInFlight)
	for _, builder := range b.builders {
		group.Go(func() error {
			for next := range jobs {
				if err := errors.Join(ctx.Err(), builder.Err()); err != nil {
					return err
				}
				if err := next.work(builder); err != nil {
					return err
				}
				memory.Release(next.size)
			}
			return nil
		})
	}
	produced := produce(func(size int, work job) error {
		next := sizedJob{work, int64(min(size, bytesInFlight))}
		if err := memory.Acquire(ctx, next.size); err != nil {
			return err
		}
		select {
		case jobs <- next:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	close(jobs)
	if err := group.Wait(); err != nil {
		return err
	}
	return produced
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
