package remote

import (
	"context"
	"sync"
)

// parallel fetches for up to width items at once, and hands the results to use in order, on the caller's goroutine.
func parallel[I, R any](ctx context.Context, items []I, width int, fetch func(context.Context, I) (R, error), use func(I, R, error) error) error {
	type result struct {
		value R
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer func() { cancel(); group.Wait() }()
	results := make([]chan result, len(items))
	for used, begun := 0, 0; used < len(items); used++ {
		for ; begun < min(used+width, len(items)); begun++ {
			item, done := items[begun], make(chan result, 1)
			results[begun] = done
			group.Go(func() {
				value, err := fetch(ctx, item)
				done <- result{value, err}
			})
		}
		next := <-results[used]
		if err := use(items[used], next.value, next.err); err != nil {
			return err
		}
	}
	return nil
}
