package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"sync"
	"time"

	"hansard/internal/goosetest"
)

const (
	latencySamples = 40
	idleSpan       = time.Minute
	turnGap        = 5 * time.Second
	steadyTurns    = 9
	// busySessions take the writes in turn, so that updates that one probe finds together stay separate revisions.
	busySessions = 50
)

// watch is a running watcher, the store that it follows, and the verdicts so far.
type watch struct {
	*rig
	store    *goosetest.Store
	ids      []string
	pid      int
	words    int
	failures []error
}

// runWatcher measures a watcher on one store, and says whether it met every target.
func runWatcher(o *options, title string, writeStore func(root string)) bool {
	if runtime.GOOS != "linux" {
		log.Fatal("the watcher's figures are read from Linux's /proc")
	}
	w := &watch{rig: newRig(o.hansard, writeStore)}
	defer os.RemoveAll(w.dir)
	if !w.hasDatabase() {
		log.Fatal(errNoDatabase)
	}
	fmt.Printf("## Watcher. %s: %s\n\n%s/%s, %d cores, %s.\n\n| Measure | Result | Target | Met |\n|---|---|---|---|\n",
		title, bytesText(sizeOf(w.sessions)), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	_, err := firstImport(w.rig)
	must(err)
	w.store = goosetest.Open(goosetest.Program{}, w.sessions)
	defer w.store.Close()
	w.ids = w.store.Strings("SELECT session_id FROM messages GROUP BY 1 ORDER BY max(id) DESC LIMIT ?", busySessions)
	w.measureWhileRunning(o)
	if o.only.MatchString("soak") {
		w.compareWithOneShot()
	}
	fmt.Println()
	for _, failure := range w.failures {
		log.Print(failure)
	}
	return len(w.failures) == 0
}

func (w *watch) measureWhileRunning(o *options) {
	process := w.command(w.hansard, "watcher", "run")
	must(process.Start())
	w.pid = process.Process.Pid
	w.awaitWord(w.writeWord())
	stopSearching := w.searchMeanwhile()
	for _, step := range []struct {
		name string
		take func()
	}{{"latency", w.latency}, {"steady", w.steadyCost}, {"edit", w.editInPlace}, {"idle", w.idleCost}, {"soak", w.soak}} {
		if o.only.MatchString(step.name) {
			step.take()
		}
	}
	stopSearching()
	must(errors.Join(process.Process.Signal(os.Interrupt), process.Wait()))
}

func (w *watch) row(name, target string, met bool, format string, figures ...any) {
	verdict := "yes"
	if !met {
		verdict, w.failures = "**no**", append(w.failures, errors.New("missed: "+name))
	}
	fmt.Printf("| %s | %s | %s | %s |\n", name, fmt.Sprintf(format, figures...), target, verdict)
}

// nextWord returns a word that is nowhere yet, and the session to say it in.
func (w *watch) nextWord() (word, id string) {
	w.words++
	return fmt.Sprintf("watched%dword", w.words), w.ids[w.words%len(w.ids)]
}

func (w *watch) writeWord() string {
	word, id := w.nextWord()
	w.store.Append(id, goosetest.User(goosetest.Text("Please look into "+word+" and say whether the build is green now.")))
	return word
}

// awaitWord returns how long it took until a search had found word, that search included.
func (w *watch) awaitWord(word string) time.Duration {
	start := time.Now()
	for time.Since(start) < 2*time.Minute {
		found, err := ask[struct{ Hits []hit }](w.rig, "search", word)
		if err != nil || len(found.Hits) > 0 {
			w.fail(err)
			return time.Since(start)
		}
		time.Sleep(10*time.Millisecond + time.Since(start)/20)
	}
	w.fail(fmt.Errorf("%s was never found", word))
	return time.Since(start)
}

func (w *watch) fail(err error) {
	if err != nil {
		w.failures = append(w.failures, err)
	}
}

func (w *watch) latency() {
	var times []time.Duration
	for i := range latencySamples {
		time.Sleep(time.Duration(i%8) * 100 * time.Millisecond) // To meet the watcher in each of its phases.
		times = append(times, w.awaitWord(w.writeWord()))
	}
	p95 := percentile(times, 95)
	w.row("New message until found", "1 s at the 95th percentile", p95 <= time.Second,
		"%s median, %s at the 95th percentile of %d", timeText(percentile(times, 50)), timeText(p95), len(times))
}

func (w *watch) steadyCost() {
	time.Sleep(time.Second)
	before, start := usageOf(w.pid), time.Now()
	for range steadyTurns {
		word, id := w.nextWord()
		// Goose commits the prompt, and then the reply once the model has answered.
		w.store.Append(id, goosetest.User(goosetest.Text("What is "+word+"?")))
		time.Sleep(time.Second)
		w.store.Append(id, goosetest.Assistant(goosetest.Text("A word for this test.")).Spending(100, 10))
		time.Sleep(turnGap - time.Second)
	}
	share := 100 * (usageOf(w.pid).cpu - before.cpu).Seconds() / time.Since(start).Seconds()
	w.row("A turn every 5 s", "5% of a core", share <= 5, "%.1f%% of a core", share)
}

func (w *watch) editInPlace() {
	word := w.writeWord()
	w.awaitWord(word)
	time.Sleep(time.Second)
	edited := "E" + word[1:]
	w.store.UpdateInPlace(w.ids[w.words%len(w.ids)], word, edited)
	took := w.awaitWord(edited)
	w.row("Edit in place until found", "60 s", took <= time.Minute, "%s", timeText(took))
}

func (w *watch) idleCost() {
	time.Sleep(3 * time.Second) // The last import's status is still to be written.
	before := usageOf(w.pid)
	time.Sleep(idleSpan)
	after := usageOf(w.pid)
	cpu, written := after.cpu-before.cpu, after.written-before.written
	w.row("Idle for 60 s", "0.05 s of CPU, no writes, 60 MB", cpu <= 50*time.Millisecond && written == 0 && after.resident <= 60e6,
		"%.2f s of CPU, %s written, %s resident", cpu.Seconds(), bytesText(written), bytesText(after.resident))
}

// searchMeanwhile searches from other processes until the function that it returns is called.
func (w *watch) searchMeanwhile() (stop func()) {
	var times []time.Duration
	var failures []error
	var group sync.WaitGroup
	done := make(chan struct{})
	group.Go(func() {
		for {
			start := time.Now()
			if _, err := output(w.command(w.hansard, "search", "watched1word")); err != nil {
				failures = append(failures, err)
			}
			times = append(times, time.Since(start))
			select {
			case <-done:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	return func() {
		close(done)
		group.Wait()
		w.fail(errors.Join(failures...))
		slowest := percentile(times, 100)
		w.row("Searches during all of this", "none fails or takes over 250 ms", len(failures) == 0 && slowest <= 250*time.Millisecond,
			"%d of %d failed; %s median, %s at most", len(failures), len(times), timeText(percentile(times, 50)), timeText(slowest))
	}
}
