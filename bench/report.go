package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

const unknown = "-"

// report prints each row as soon as it is measured.
type report struct {
	*rig
	runs     int
	baseline time.Duration
	sizes    string
	failures []error
}

// runOn measures on one store, and says whether every command ran and every answer was right.
func runOn(o *options, title string, writeStore func(root string)) bool {
	r := &report{rig: newRig(o.hansard, writeStore), runs: o.runs}
	defer os.RemoveAll(r.dir)
	fmt.Printf("## %s: %s\n\n%s/%s, %d cores, %s. Medians of %d runs, or %d of the quick commands.\n\n",
		title, bytesText(sizeOf(r.sessions)), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), r.runs, r.quickRuns())
	fmt.Println("| Command | Time | × T | Peak memory | Written | Note |\n|---|--:|--:|--:|--:|---|")
	r.row(measure{name: "baseline (T): sqlite3 and zstd", slow: true, take: baseline}, true)
	verdict := r.importAndCheck()
	for _, m := range measures {
		if o.only.MatchString(m.name) {
			r.row(m, false)
		}
	}
	if r.sizes != "" {
		fmt.Print("\n| On disk | Logs | Catalog | Index | Whole home |\n|---|--:|--:|--:|--:|\n", r.sizes)
	}
	fmt.Printf("\n%s\n\n", verdict)
	for _, failure := range r.failures {
		log.Print(failure)
	}
	return len(r.failures) == 0
}

// importAndCheck comes first, because some rows add to the store and all but one need an archive.
func (r *report) importAndCheck() (verdict string) {
	r.settle()
	_, err := firstImport(r.rig)
	must(err)
	if r.answers.Sessions == 0 {
		return "Answers were not checked: the store has no answers.json."
	}
	if err := r.checkAnswers(); err != nil {
		r.failures = append(r.failures, err)
		return "**Some answers are wrong.**"
	}
	return fmt.Sprintf("The totals of %d sessions and %d messages are right, and all %d planted words are found in their places.",
		r.answers.Sessions, r.answers.Messages, len(r.answers.Planted))
}

func (r *report) row(m measure, isBaseline bool) {
	s, err := r.median(m)
	if errors.Is(err, errNoDatabase) {
		fmt.Printf("| %s | | | | | %v |\n", m.name, err)
		return
	}
	if err != nil {
		fmt.Printf("| %s | | | | | **failed** |\n", m.name)
		r.failures = append(r.failures, err)
		return
	}
	if isBaseline {
		r.baseline = s.time
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", m.name, timeText(s.time), r.ratio(s.time), bytesText(s.peak), bytesText(s.written), s.note)
	if m.sizes != "" {
		r.sizes += fmt.Sprintf("| %s | %s | %s | %s | %s |\n", m.sizes,
			bytesText(r.size("logs")), bytesText(r.size("catalog.db")), bytesText(r.size("index")), bytesText(r.size(".")))
	}
}

func (r *report) quickRuns() int {
	return 5 * r.runs
}

// median takes each figure's own median, and the last run's note.
func (r *report) median(m measure) (s sample, err error) {
	warmUps, runs := 1, r.quickRuns()
	if m.slow {
		warmUps, runs = 0, r.runs
	}
	var times []time.Duration
	var peaks, writes []int64
	for range warmUps + runs {
		if s, err = m.take(r.rig); err != nil {
			return s, err
		}
		times, peaks, writes = append(times, s.time), append(peaks, s.peak), append(writes, s.written)
	}
	return sample{middle(times[warmUps:]), middle(peaks[warmUps:]), middle(writes[warmUps:]), s.note}, nil
}

func middle[V cmp.Ordered](values []V) V { return percentile(values, 50) }

func percentile[V cmp.Ordered](values []V, percent int) V {
	slices.Sort(values)
	return values[(len(values)*percent+99)/100-1]
}

func (r *report) ratio(elapsed time.Duration) string {
	if r.baseline == 0 {
		return unknown
	}
	return fmt.Sprintf("%.3g", elapsed.Seconds()/r.baseline.Seconds())
}

func timeText(elapsed time.Duration) string {
	if elapsed < time.Second {
		return fmt.Sprintf("%.1f ms", 1000*elapsed.Seconds())
	}
	return fmt.Sprintf("%.2f s", elapsed.Seconds())
}

func bytesText(count int64) string {
	if count < 0 {
		return unknown
	}
	return humanize.BytesN(uint64(count), 3)
}
