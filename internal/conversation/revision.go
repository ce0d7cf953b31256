package conversation

import (
	"slices"
	"time"
)

// Change says what a revision did to a conversation.
type Change string

const (
	Created   Change = "created"
	Continued Change = "continued"
	Compacted Change = "compacted"
	Edited    Change = "edited"
	Truncated Change = "truncated"
	Cleared   Change = "cleared"
	Renamed   Change = "renamed"
	Damaged   Change = "damaged"
	// Updated is a change to settings, counters or a row's metadata alone.
	Updated Change = "updated"
)

// Revision is one state of a conversation that an import saw.
type Revision struct {
	Number int `json:"revision"`
	// At is when it was archived.
	At       time.Time `json:"archived_at"`
	Change   Change    `json:"change"`
	Messages int       `json:"messages"`
	Added    int       `json:"added"`
	Erased   int       `json:"erased"`
}

// step works out one revision from the one before.
type step struct {
	*Timeline
	Revision
	// leaving are the messages whose rows went. Those that no new row takes up are erased.
	leaving   []*thread
	left      map[uint64][]*thread
	moves     []move
	compacted bool
	renamed   bool
}

// move puts a message in a row, once the previous revision's numbering has been read.
type move struct {
	thread   *thread
	fact     *Fact
	position int32
	fresh    bool
}

func (s *step) apply(changes []TableChange) {
	added := 0
	for _, change := range changes {
		added += len(change.Added)
	}
	s.moves = make([]move, 0, added)
	s.leaving, s.held = s.held, nil
	for _, change := range changes {
		rows := s.tables[change.Table]
		keep := min(change.Keep, len(rows))
		for _, row := range rows[keep:] {
			if row.thread != nil {
				s.leaving = append(s.leaving, row.thread)
			}
		}
		s.tables[change.Table] = rows[:keep]
	}
	for _, thread := range s.leaving {
		s.left[thread.key] = append(s.left[thread.key], thread)
	}
	for _, change := range changes {
		rows := slices.Grow(s.tables[change.Table], len(change.Added))
		for _, fact := range change.Added {
			if fact == nil {
				fact = lostRow
			}
			rows = append(rows, liveRow{fact, s.add(fact, int32(len(rows)))})
		}
		s.tables[change.Table] = rows
	}
	s.finish()
}

func (s *step) add(fact *Fact, position int32) *thread {
	s.anyDamage = s.anyDamage || fact.damage != ""
	switch {
	case fact.header != nil:
		s.setHeader(fact)
	case fact.spend != nil && !s.booked[fact.spend.identity()]:
		s.booked[fact.spend.identity()] = true
		s.ledger = append(s.ledger, *fact.spend)
		s.compacted = s.compacted || fact.spend.Compaction
	case fact.message != nil:
		found := s.claim(fact)
		next := move{thread: found, fact: fact, position: position, fresh: found == nil || found.erased}
		if found == nil {
			next.thread = &thread{}
		}
		next.thread.takenIn = len(s.revisions) + 1
		s.moves = append(s.moves, next)
		return next.thread
	}
	return nil
}

// took reports whether a new row of this step holds the message.
func (s *step) took(thread *thread) bool { return thread.takenIn == len(s.revisions)+1 }

func (s *step) setHeader(fact *Fact) {
	s.renamed = s.header != nil && s.header.title != fact.title
	s.header = fact
	if n := len(s.counters); n == 0 || s.counters[n-1] != fact.header.Counters {
		s.counters = append(s.counters, fact.header.Counters)
	}
}

// claim finds the message that a new row holds: one that just left its row, or one erased earlier.
func (s *step) claim(fact *Fact) *thread {
	if fact.damage != "" {
		for _, thread := range s.leaving {
			if thread.slot == fact.slot && !s.took(thread) {
				return thread
			}
		}
	}
	for _, pool := range []map[uint64][]*thread{s.left, s.erased} {
		for waiting := pool[fact.key]; len(waiting) > 0; waiting = waiting[1:] {
			pool[fact.key] = waiting[1:]
			if !s.took(waiting[0]) {
				return waiting[0]
			}
		}
	}
	return nil
}

func (s *step) finish() {
	gone := slices.DeleteFunc(s.leaving, s.took)
	faults := s.damage()
	// Without a slot, nothing says which message an unreadable row was, so none counts as erased.
	if slices.ContainsFunc(faults, func(fault *Fact) bool { return fault.slot == 0 }) {
		s.held, gone = gone, nil
		for _, thread := range s.held {
			thread.stale = true
		}
	}
	previous := Revision{}
	if n := len(s.revisions); n > 0 {
		previous = s.revisions[n-1]
	}
	var before []*thread
	if len(gone) > 0 || len(s.erased) > 0 && slices.ContainsFunc(s.moves, func(m move) bool { return m.thread.Fact != nil }) {
		before = s.inOrder()
	}
	s.erase(gone, before, previous.Number)
	replaced := s.placeMessages(gone)
	anchorErased(before)
	s.Erased = len(gone)
	s.Messages = previous.Messages + s.Added - s.Erased
	s.Change = s.name(previous, replaced, len(faults) > 0)
	if s.header != nil && s.header.title != nil {
		s.header.title.Revision = int32(s.Number)
	}
	s.revisions = append(s.revisions, s.Revision)
}

// erase takes the reading order from before the step, by which the last revision numbered its messages.
func (s *step) erase(gone, before []*thread, lastRevision int) {
	if len(gone) == 0 {
		return
	}
	numberPresent(before)
	for _, thread := range gone {
		thread.erased, thread.revision = true, int32(lastRevision)
		s.erased[thread.key] = append(s.erased[thread.key], thread)
	}
}

// anchorErased takes the reading order from before a step. Within one second only positions tell the order,
// so each erased message goes right after the last one before it that still has a row, wherever that is now.
func anchorErased(before []*thread) {
	var next int32
	for i, thread := range before {
		if i > 0 && thread.order != before[i-1].order {
			next = 0
		}
		if thread.erased {
			thread.position, thread.rank = next, int32(i)
		} else {
			next = thread.position + 1
		}
	}
}

// placeMessages carries out the moves, and reports whether a new message took the moment of a gone one.
func (s *step) placeMessages(gone []*thread) (replaced bool) {
	goneAt := map[time.Time]bool{}
	for _, thread := range gone {
		goneAt[thread.message.Time] = true
	}
	hid, pushedOut, first := false, false, true
	for _, move := range s.moves {
		thread, fact := move.thread, move.fact
		if thread.Fact == nil {
			s.threads = append(s.threads, thread)
		}
		if move.fresh {
			s.Added++
			hid = hid || fact.message.Hidden
			replaced = replaced || goneAt[fact.message.Time] && !fact.message.OutOfContext
		} else if fact.message.OutOfContext && !thread.message.OutOfContext {
			pushedOut = true
		}
		if first && move.position <= 1 && !slices.Contains(s.origins, fact.entry.Mark) {
			s.origins = append(s.origins, fact.entry.Mark)
		}
		first = false
		thread.stale = fact.damage != "" && thread.Fact != nil && thread.damage == ""
		if !thread.stale {
			thread.Fact = fact
		}
		thread.position, thread.erased = move.position, false
	}
	s.compacted = s.compacted || hid && pushedOut
	return replaced
}

func (s *step) name(previous Revision, replaced, damaged bool) Change {
	switch {
	case previous.Number == 0:
		return Created
	case s.Erased > 0 && s.Erased == previous.Messages && !replaced:
		return Cleared
	case s.compacted:
		return Compacted
	case s.Erased > 0 && s.Added > 0:
		return Edited
	case s.Erased > 0:
		return Truncated
	case s.Added > 0:
		return Continued
	case damaged:
		return Damaged
	case s.renamed:
		return Renamed
	}
	return Updated
}
