package main

import (
	"time"
)

const (
	soakUpdates = 5000
	soakGap     = 28 * time.Millisecond
	soakFactor  = 1.5
)

// soak compares the second fifth of the updates with the last, by the most that was seen in each.
func (w *watch) soak() {
	var fifths [5]usage
	var word string
	before := w.revisions()
	pace := time.NewTicker(soakGap)
	defer pace.Stop()
	for i := range soakUpdates {
		<-pace.C
		if word = w.writeWord(); i%10 == 0 {
			now, most := usageOf(w.pid), &fifths[i*len(fifths)/soakUpdates]
			most.resident, most.openFiles = max(most.resident, now.resident), max(most.openFiles, now.openFiles)
		}
	}
	w.awaitWord(word)
	early, late := fifths[1], fifths[4]
	w.row("5,000 updates: memory and open files", "flat", late.resident <= early.resident*5/4 && late.openFiles <= early.openFiles+10,
		"%s and %d files in the second fifth, %s and %d in the last; %d revisions",
		bytesText(early.resident), early.openFiles, bytesText(late.resident), late.openFiles, w.revisions()-before)
}

func (w *watch) revisions() (total int) {
	conversations, err := ask[[]struct{ Revisions int }](w.rig, "list", "--all", "--limit", "0")
	w.fail(err)
	for _, conversation := range conversations {
		total += conversation.Revisions
	}
	return total
}

// compareWithOneShot ends with a new home, made by one import of the same store.
func (w *watch) compareWithOneShot() {
	logs, index := w.size("logs"), w.size("index")
	words := []string{"watched1word", "error"}
	worn := []time.Duration{w.searchTime(words[0]), w.searchTime(words[1])}
	_, err := cli("index", "rebuild")(w.rig)
	w.fail(err)
	for i, name := range []string{"rare", "common"} {
		rebuilt := w.searchTime(words[i])
		ratio := worn[i].Seconds() / rebuilt.Seconds()
		w.row("5,000 updates: search, "+name+" word", "1.5 × a rebuilt index", ratio <= soakFactor, "%.2f × (%s and %s)", ratio, timeText(worn[i]), timeText(rebuilt))
	}
	_, err = firstImport(w.rig)
	w.fail(err)
	w.compareSize("logs", logs)
	w.compareSize("index", index)
}

func (w *watch) compareSize(name string, worn int64) {
	ratio := float64(worn) / float64(w.size(name))
	w.row("5,000 updates: size of "+name, "1.5 × one import's", ratio <= soakFactor, "%.2f × (%s and %s)", ratio, bytesText(worn), bytesText(w.size(name)))
}

func (w *watch) searchTime(word string) time.Duration {
	var times []time.Duration
	for range 25 {
		s, err := cli("search", word)(w.rig)
		w.fail(err)
		times = append(times, s.time)
	}
	return middle(times)
}
