package terminal

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressDelay spares quick work a bar that would only flicker.
const progressDelay = 150 * time.Millisecond

// Progress returns a function that draws a bar on stderr, if that is a terminal, and one that removes it.
func Progress(label string) (update func(done, total int), finish func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return func(int, int) {}, func() {}
	}
	var mutex sync.Mutex
	var bar *progressbar.ProgressBar
	start := time.Now()
	update = func(done, total int) {
		mutex.Lock()
		defer mutex.Unlock()
		if bar == nil && time.Since(start) > progressDelay {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(label),
				progressbar.OptionShowCount(), progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionSetWidth(30),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
		}
		if bar != nil {
			// One short of the end, a bar can still take another store's count.
			bar.ChangeMax(max(total, done+1))
			_ = bar.Set(done)
		}
	}
	return update, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

// StepProgress draws a bar for each step in turn.
func StepProgress() (update func(step string, done, total int), finish func()) {
	current, draw, erase := "", func(int, int) {}, func() {}
	return func(step string, done, total int) {
		if step != current {
			erase()
			current = step
			draw, erase = Progress(step)
		}
		draw(done, total)
	}, func() { erase() }
}
