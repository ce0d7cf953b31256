package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBurstStartsOneWorkerAndNoEventIsLost(t *testing.T) {
	home := t.TempDir()
	queue, workers := For(home, []string{"store"}), 0
	signal := func(q Queue) {
		if err := q.Signal(func() error { workers++; return nil }); err != nil {
			t.Fatal(err)
		}
	}
	signal(queue)
	var passes []bool
	queue.Work(t.Context(), func(ctx context.Context, exact bool) error {
		if passes = append(passes, exact); len(passes) > 1 {
			return errors.New("disk full")
		}
		for range 50 {
			signal(queue)
		}
		queue.Work(ctx, func(context.Context, bool) error { t.Error("two workers ran at once"); return nil })
		return nil
	})
	if workers != 1 || !slices.Equal(passes, []bool{true, false}) || LastFailure(home) != "disk full" {
		t.Errorf("%d workers, passes %v, failure %q", workers, passes, LastFailure(home))
	}
	signal(queue)
	queue.Work(t.Context(), func(context.Context, bool) error { signal(For(home, []string{"other"})); return nil })
	if workers != 3 || LastFailure(home) != "" {
		t.Errorf("%d workers, failure %q", workers, LastFailure(home))
	}
}

func TestMarkThatCannotBeTakenEndsTheWorkerAndIsReported(t *testing.T) {
	home := t.TempDir()
	queue := For(home, nil)
	if err := os.MkdirAll(filepath.Join(queue.file("mark"), "in the way"), 0o700); err != nil {
		t.Fatal(err)
	}
	queue.Work(t.Context(), func(context.Context, bool) error { return nil })
	if failure := LastFailure(home); !strings.Contains(failure, queue.file("mark")) {
		t.Errorf("failure %q", failure)
	}
}
