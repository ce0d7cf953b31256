package index

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/cespare/xxhash/v2"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// analyzer turns text into the postings of a draft's open document. Most words have been met
// before, so each spelling is taken apart once and then costs a single look-up.
type analyzer struct {
	*draft
	splitter
	runs runScanner
	// slots is a hash table of spellings. Those with several terms have them in spelled.
	slots   []slot
	used    int
	spelled []uint32
	// open are the terms of the open document, and tallies is by their number.
	open    []uint32
	tallies []tally
	filter  filterBuilder
	// batch has the spellings of the runs in hand, and fetched keeps the loads of their slots from being optimised away.
	batch   [batchRuns]spelling
	fetched uint16
}

// spelling is a word's own bytes, or a hash of 120 bits if it has more than spellingBytes. It is never zero.
type spelling struct{ low, high uint64 }

const (
	spellingBytes = 16
	maxSlots      = 1 << 18
)

// slot fills half a cache line.
type slot struct {
	spelling
	edges edges
	// terms is a lone term marked as lastTerm, noTerm, or where the terms begin in spelled.
	terms uint32
	// The spelling was last counted in this document, in these places.
	document uint16
	places   conversation.Place
}

type tally struct {
	weight weight
	said   uint8
}

const (
	// lastTerm marks the last of a spelling's terms, and noTerm one that has none, such as "_".
	lastTerm = 1 << 31
	noTerm   = 1<<32 - 1
)

func newAnalyzer() *analyzer { return &analyzer{draft: newDraft(), slots: make([]slot, initialSlots)} }

func (s spelling) hash() uint32 {
	hash := (s.low ^ s.high*0xBF58476D1CE4E5B9) * 0x9E3779B97F4A7C15
	return uint32((hash ^ hash>>32) * 0x94D049BB133111EB >> 32)
}

// spellingMasks keep the first bytes of a spelling, by their number.
var spellingMasks = func() (masks [spellingBytes + 1]spelling) {
	for length := range masks {
		masks[length] = spelling{1<<(8*length) - 1, 1<<(8*max(0, length-8)) - 1}
	}
	return masks
}()

// spell is given the text from the word on, since it is quicker to read past the end and mask.
func (a *analyzer) spell(text string, length int) spelling {
	if length > spellingBytes {
		return spelling{xxhash.Sum64String(text[:length]) << 8, maphash.String(a.seed, text[:length])}
	}
	var padded [spellingBytes]byte
	copy(padded[:], text)
	return spellingAt(padded[:], length)
}

func spellingAt(text []byte, length int) spelling {
	mask := &spellingMasks[length]
	return spelling{binary.LittleEndian.Uint64(text) & mask.low, binary.LittleEndian.Uint64(text[8:]) & mask.high}
}

func (a *analyzer) add(place conversation.Place, text string) {
	a.filter.beginText()
	a.runs.each(text, func(bounds []int32) {
		for i, word := range a.prefetch(text, bounds) {
			if run := text[bounds[2*i]:bounds[2*i+1]]; word == (spelling{}) {
				a.addUnusual(place, run)
			} else {
				a.addWord(place, run, word)
			}
		}
	})
}

// prefetch brings the runs' slots into the cache. It spells those that are one short ASCII word, and leaves the others zero.
func (a *analyzer) prefetch(text string, bounds []int32) []spelling {
	batch, fetched := a.batch[:len(bounds)/2], uint16(0)
	for i := range batch {
		start, length := int(bounds[2*i]), int(bounds[2*i+1]-bounds[2*i])
		var word spelling
		if length <= spellingBytes && start+spellingBytes <= len(text) {
			word = spellingAt(raw.Bytes(text[start:]), length)
		} else if length <= spellingBytes {
			word = a.spell(text[start:], length)
		}
		if (word.low|word.high)&highBits != 0 {
			word = spelling{}
		}
		batch[i] = word
	}
	for _, word := range batch {
		fetched += a.slots[int(word.hash())&(len(a.slots)-1)].document
	}
	a.fetched = fetched
	return batch
}

func (a *analyzer) addWord(place conversation.Place, text string, word spelling) {
	var s *slot
	for i := int(word.hash()); ; i++ {
		if s = &a.slots[i&(len(a.slots)-1)]; s.spelling == word {
			break
		} else if s.spelling == (spelling{}) {
			*s = a.learn(text, word)
			break
		}
	}
	a.filter.add(s.edges)
	if document := uint16(len(a.documents)); s.document != document {
		s.document, s.places = document, 0
	} else if s.places&place&^spoken != 0 {
		return
	}
	s.places |= place
	a.countAll(s.terms, place)
	if a.used >= len(a.slots)*2/3 {
		a.makeRoom()
	}
}

// makeRoom forgets all spellings once the table is at its largest. Most were met only once, and the common ones are soon back.
func (a *analyzer) makeRoom() {
	if len(a.slots) < maxSlots {
		a.slots = grown(a.slots, a.used, slot.hash)
		return
	}
	clear(a.slots)
	a.used, a.spelled = 0, a.spelled[:0]
}

func (a *analyzer) countAll(terms uint32, place conversation.Place) {
	if terms&lastTerm != 0 {
		if terms != noTerm {
			a.count(terms&^lastTerm, place)
		}
		return
	}
	for _, term := range a.spelled[terms:] {
		if a.count(term&^lastTerm, place); term&lastTerm != 0 {
			return
		}
	}
}

func (a *analyzer) learn(text string, word spelling) slot {
	first := len(a.spelled)
	a.used++
	a.split(text, letter)
	a.splitter.eachTerm(letter, func(term []byte) { a.spelled = append(roomy(a.spelled, 1), a.tallied(term)) })
	s := slot{spelling: word, edges: edgesOf(a.folded), terms: uint32(first)}
	switch last := len(a.spelled) - 1; {
	case last < first:
		s.terms = noTerm
	case last == first:
		s.terms, a.spelled = a.spelled[last]|lastTerm, a.spelled[:last]
	default:
		a.spelled[last] |= lastTerm
	}
	return s
}

// addUnusual takes a run that is long, or may be several words.
func (a *analyzer) addUnusual(place conversation.Place, run string) {
	for start, end, kind := nextWord(run, 0); start < len(run); start, end, kind = nextWord(run, end) {
		if kind == letter {
			a.addWord(place, run[start:end], a.spell(run[start:], end-start))
			continue
		}
		a.split(run[start:end], kind)
		a.filter.add(edgesOf(a.folded))
		a.splitter.eachTerm(kind, func(term []byte) { a.count(a.tallied(term), place) })
	}
}

// tallied returns the number of a term, and sees that it has a tally.
func (a *analyzer) tallied(term []byte) uint32 {
	number := a.number(term)
	for int(number) >= len(a.tallies) {
		a.tallies = append(roomy(a.tallies, 1), tally{})
	}
	return number
}

func (a *analyzer) count(term uint32, place conversation.Place) {
	t := &a.tallies[term]
	if t.weight == 0 {
		a.open = append(a.open, term)
	}
	t.weight |= weight(place)
	if place&spoken != 0 {
		if t.said++; t.said >= repeatsFrom {
			t.weight |= repeated
		}
	}
}

// finish ends the open document.
func (a *analyzer) finish(span Span) {
	weights := make([]weight, len(a.open))
	for i, term := range a.open {
		weights[i], a.tallies[term] = a.tallies[term].weight, tally{}
	}
	a.addDocument(draftDocument{Span: span, terms: slices.Clone(a.open), weights: weights, filter: a.filter.finish()})
	a.open = a.open[:0]
}

// memory is about the most that the draft will take, in bytes, by the time it is written.
func (a *analyzer) memory() int {
	return 10*a.postings + 72*a.termCount() + 40*len(a.slots) + a.filterBytes
}
