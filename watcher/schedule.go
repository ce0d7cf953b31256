package watcher

import "time"

const (
	// settle lets the writes of one commit arrive. It is short because /clear can follow a turn at once.
	settle = 15 * time.Millisecond
	// SQLite writes a commit, flushes it, and only then shows it to readers, which sends no event.
	// So the last change is probed once more.
	secondLook = 600 * time.Millisecond
	// A busy store is probed with rests of probeRest times a probe's duration, up to maxProbeRest.
	probeRest    = 2
	maxProbeRest = 300 * time.Millisecond

	// The exact pass waits for this much quiet, but no longer than maxExactDelay,
	// and rests exactRest times its duration.
	quiet         = 15 * time.Second
	maxExactDelay = 5 * time.Minute
	exactRest     = 30

	memorySettle  = 100 * time.Millisecond
	memoryRest    = 50
	memoryEvery   = 6 * time.Hour
	maxMemoryRest = 20 * time.Second

	firstRetry = 2 * time.Second
	maxRetry   = 5 * time.Minute
)

type pass int

const (
	noPass pass = iota
	probePass
	exactPass
)

// schedule decides when one store is read. A zero time means that nothing is owed.
type schedule struct {
	lastChange              time.Time
	probeDue, exactDeadline time.Time
	probeAfter, exactAfter  time.Time
	lastExactCost           time.Duration
	retry                   backoff
}

// newSchedule owes an exact pass at once, for whatever happened while no watcher ran.
func newSchedule(now time.Time) *schedule { return &schedule{exactDeadline: now} }

func (s *schedule) changed(now time.Time) {
	s.lastChange = now
	if soon := now.Add(settle); s.probeDue.IsZero() || soon.Before(s.probeDue) {
		s.probeDue = soon
	}
	if s.exactDeadline.IsZero() {
		s.exactDeadline = now.Add(maxExactDelay)
	}
}

// next is the pass that is owed first, and its time.
func (s *schedule) next() (pass, time.Time) {
	probe := later(s.probeDue, s.probeAfter)
	exact := later(earlier(s.lastChange.Add(quiet), s.exactDeadline), s.exactAfter)
	switch {
	case !s.exactDeadline.IsZero() && (s.probeDue.IsZero() || !probe.Before(exact)):
		return exactPass, exact
	case !s.probeDue.IsZero():
		return probePass, probe
	}
	return noPass, time.Time{}
}

func (s *schedule) finished(p pass, start, end time.Time, failed bool) {
	if failed { // The pass is still owed.
		s.probeAfter = end.Add(s.retry.next())
		s.exactAfter = later(s.exactAfter, s.probeAfter)
		return
	}
	s.retry, s.probeDue = 0, time.Time{}
	if again := s.lastChange.Add(secondLook); start.Before(again) {
		s.probeDue = again
	}
	cost := end.Sub(start)
	if p == probePass {
		s.probeAfter = end.Add(min(cost*probeRest, maxProbeRest))
		return
	}
	// One slow pass, such as a first import, says nothing of what the next will cost.
	s.exactAfter = end.Add(min(cost, s.lastExactCost) * exactRest)
	s.exactDeadline, s.lastExactCost = time.Time{}, cost
}

// backoff is the last wait after a failure, or 0 after a success.
type backoff time.Duration

func (b *backoff) next() time.Duration {
	wait := min(max(2*time.Duration(*b), firstRetry), maxRetry)
	*b = backoff(wait)
	return wait
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
