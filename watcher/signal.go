package watcher

import (
	"context"
	"time"
)

// signal wakes a goroutine. Any number of sends before it looks count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// take reports whether anything was sent since the last look, without waiting.
func (s signal) take() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

// await reports whether changed came before the timeout and the end of ctx.
func await(ctx context.Context, changed signal, timeout <-chan time.Time) bool {
	select {
	case <-changed:
		return ctx.Err() == nil
	case <-timeout:
	case <-ctx.Done():
	}
	return false
}

// sleep reports whether ctx is still going afterwards.
func sleep(ctx context.Context, d time.Duration) bool {
	await(ctx, nil, time.After(d))
	return ctx.Err() == nil
}
