package conversation

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Location is where the archive keeps a row. The model only carries it.
type Location struct {
	Frame int64
	Line  int32
}

// Entry is a message that some revision held.
type Entry struct {
	Location Location
	Mark     Mark
	// Passage numbers the distinct texts of a log in order of first appearance. The index refers to it.
	Passage int32
	// Number is the message's position, from 1, in Revision, the last revision that held it.
	Number   int32
	Revision int32
	Places   Place
	Hidden   bool
	Prompt   bool
	// Erased messages are gone from the latest revision.
	Erased bool
	// Stale messages are the last good version of a row that is now unreadable.
	Stale bool
}

// Title is a title that some revision had.
type Title struct {
	Text     string
	Passage  int32
	Revision int32
}

// Fact is what a Timeline keeps of one row.
type Fact struct {
	entry   Entry
	key     uint64
	message *Message
	header  *Header
	title   *Title
	spend   *Spend
	order   int64
	slot    int64
	damage  string
}

// lostRow stands for a row that a revision lists and the archive cannot read.
var lostRow = &Fact{damage: "part of its log is damaged"}

// TableChange says how one table's rows differ from the revision before: all but the
// first Keep are replaced by Added. A nil Fact is a row that was lost.
type TableChange struct {
	Table string
	Keep  int
	Added []*Fact
}

// thread follows one message through the rows that held it.
type thread struct {
	*Fact
	// position is its row's or, once it is erased, one past that of the row which it follows. rank orders those erased at one position.
	position, rank   int32
	number, revision int32
	// takenIn counts, from 1, the last step that found it in a new row.
	takenIn       int
	erased, stale bool
}

type liveRow struct {
	fact   *Fact
	thread *thread
}

// Timeline follows a log from revision to revision, and so learns what was erased when.
// Call Note for each row and Apply for each revision, in the log's order.
type Timeline struct {
	passages  map[uint64]int32
	keys      []uint64
	names     map[string]string
	titles    []*Title
	tables    map[string][]liveRow
	threads   []*thread
	erased    map[uint64][]*thread
	held      []*thread
	header    *Fact
	counters  []Usage
	ledger    []Spend
	booked    map[Spend]bool
	origins   []Mark
	revisions []Revision
	anyDamage bool
}

func NewTimeline() *Timeline {
	return &Timeline{
		passages: map[uint64]int32{}, names: map[string]string{}, tables: map[string][]liveRow{},
		erased: map[uint64][]*thread{}, booked: map[Spend]bool{},
	}
}

// Note takes a decoded row. If its text is new to the log, index is called with each piece of it.
func (t *Timeline) Note(part Part, at Location, index func(passage int32, place Place, text string)) *Fact {
	fact := &Fact{entry: Entry{Location: at}, header: part.Header, spend: part.Spend, order: part.Order, slot: part.Slot, damage: part.Damage}
	if part.Header != nil && part.Header.Title != "" {
		fact.title = t.noteTitle(part.Header.Title, index)
	}
	if message := part.Message; message != nil {
		fact.key, fact.message = contentKey(message), sketch(message, t.names)
		passage, fresh := t.passage(fact.key)
		entry := &fact.entry
		entry.Mark, entry.Passage = newMark(fact.key, message.ID), passage
		entry.Hidden, entry.Prompt = message.Hidden, message.IsPrompt()
		message.EachText(func(place Place, text string) {
			entry.Places |= place
			if fresh {
				index(passage, place, text)
			}
		})
	}
	return fact
}

func (t *Timeline) noteTitle(text string, index func(int32, Place, string)) *Title {
	passage, fresh := t.passage(mix(0, text))
	if i := slices.IndexFunc(t.titles, func(title *Title) bool { return title.Passage == passage }); !fresh && i >= 0 {
		return t.titles[i]
	}
	title := &Title{Text: strings.Clone(text), Passage: passage}
	t.titles = append(t.titles, title)
	index(passage, InTitle, text)
	return title
}

func (t *Timeline) passage(key uint64) (number int32, fresh bool) {
	number, seen := t.passages[key]
	if !seen {
		number = int32(len(t.keys))
		t.passages[key] = number
		t.keys = append(t.keys, key)
	}
	return number, !seen
}

// PassageSum identifies the first count passages, so that an index of them can be trusted later.
func (t *Timeline) PassageSum(count int) (sum int64) {
	for _, key := range t.keys[:min(count, len(t.keys))] {
		sum = sum*1099511628211 + int64(key)
	}
	return sum
}

// Apply moves the timeline to the next revision.
func (t *Timeline) Apply(number int, at time.Time, changes []TableChange) {
	step := &step{Timeline: t, Revision: Revision{Number: number, At: at}, left: map[uint64][]*thread{}}
	step.apply(changes)
}

// numberPresent numbers from 1 those of the messages, given in reading order, that are not erased.
func numberPresent(inOrder []*thread) {
	var number int32
	for _, thread := range inOrder {
		if !thread.erased {
			number++
			thread.number = number
		}
	}
}

// inOrder returns all messages in reading order.
func (t *Timeline) inOrder() []*thread {
	all := slices.Clone(t.threads)
	slices.SortStableFunc(all, func(a, b *thread) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.position, b.position), oneIf(b.erased)-oneIf(a.erased), cmp.Compare(a.rank, b.rank))
	})
	return all
}

// damage returns the faults of the latest revision's unreadable rows.
func (t *Timeline) damage() (faults []*Fact) {
	if !t.anyDamage {
		return nil
	}
	for _, rows := range t.tables {
		for _, row := range rows {
			if row.fact.damage != "" {
				faults = append(faults, row.fact)
			}
		}
	}
	return faults
}

// Continues reports whether parts can be a later state of this timeline. They cannot if
// its ledger rows are all gone and no message is shared: then the harness gave the id
// and the second of creation to a new session.
func (t *Timeline) Continues(parts func(yield func(Part) bool)) bool {
	if len(t.ledger) == 0 {
		return true
	}
	marks := make(map[Mark]bool, len(t.threads))
	for _, thread := range t.threads {
		marks[thread.entry.Mark] = true
	}
	empty := true
	for part := range parts {
		if part.Spend != nil && t.booked[part.Spend.identity()] || part.Message != nil && marks[MarkOf(part.Message)] {
			return true
		}
		empty = empty && part.Spend == nil && part.Message == nil
	}
	return empty
}

// identity is equal for the same ledger row in any revision. Usage is carried forward
// again when an older database is put back, under another id and time.
func (s Spend) identity() Spend {
	if s.Source == CarriedForward {
		s.Row, s.At, s.Until = 0, 0, 0
	}
	return s
}
