package index

import (
	"unicode/utf8"

	"hansard/internal/conversation"
)

// analyzer turns text into the postings of a draft's open document. Most words have been met
// before, so each spelling is taken apart once and then costs a single look-up.
type analyzer struct {
	*draft
	splitter
	// slots is a hash table of spellings, whose bytes are in spellings and whose terms are in spelled.
	slots     []slot
	used      int
	spellings []byte
	spelled   []uint32
	// tallies is by term number, for the open document.
	tallies []tally
	filter  filterBuilder
	// previous is the word before, or zero at the start of a text.
	previous edges
}

type slot struct {
	hash, spelling, firstTerm uint32
	edges                     edges
	// The spelling was last counted in this document, in these places.
	document uint16
	places   conversation.Place
	length   uint8
}

type tally struct {
	weight weight
	said   uint8
}

const (
	// maxSpelling is the longest word worth remembering.
	maxSpelling = 128
	// lastTerm marks the last of a spelling's terms, and noTerm one that has none, such as "_".
	lastTerm = 1 << 31
	noTerm   = 1<<32 - 1
)

func newAnalyzer() *analyzer { return &analyzer{draft: newDraft(), slots: make([]slot, initialSlots)} }

func (a *analyzer) add(place conversation.Place, text string) {
	a.previous = edges{}
	for i := 0; i < len(text); {
		if c := text[i]; !wordBytes[c] && c < utf8.RuneSelf {
			i++
			continue
		}
		start, hash := i, uint32(0)
		for ; i < len(text) && wordBytes[text[i]]; i++ {
			hash = hash*97 + uint32(text[i])
		}
		if i < len(text) && text[i] >= utf8.RuneSelf || i-start > maxSpelling {
			i = a.addUnusual(place, text, start)
		} else {
			a.addSpelling(place, text[start:i], hash)
		}
	}
}

func (a *analyzer) addSpelling(place conversation.Place, word string, hash uint32) {
	hash *= 0x9E3779B1
	hash ^= hash >> 15
	var s *slot
	for i := hash; ; i++ {
		if s = &a.slots[i&uint32(len(a.slots)-1)]; s.hash == hash && string(a.spellings[s.spelling:][:s.length]) == word {
			break
		} else if s.length == 0 {
			*s = a.learn(word, hash)
			break
		}
	}
	a.follow(s.edges)
	if document := uint16(len(a.spans)); s.document != document {
		s.document, s.places = document, 0
	} else if s.places&place&^spoken != 0 {
		return
	}
	s.places |= place
	for i, last := s.firstTerm, s.firstTerm == noTerm; !last; i++ {
		last = a.spelled[i]&lastTerm != 0
		a.count(a.spelled[i]&^lastTerm, place)
	}
	if a.used >= len(a.slots)*2/3 {
		a.slots = grown(a.slots, a.used, func(s slot) uint32 { return s.hash })
	}
}

func (a *analyzer) follow(word edges) {
	if word.head != 0 {
		a.filter.add(neighboursOf(a.previous, word))
		a.previous = word
	}
}

func (a *analyzer) learn(word string, hash uint32) slot {
	s := slot{hash: hash, spelling: uint32(len(a.spellings)), length: uint8(len(word)), firstTerm: uint32(len(a.spelled))}
	a.spellings, a.used = append(a.spellings, word...), a.used+1
	if a.split(word, letter); len(a.parts) == 0 {
		s.firstTerm = noTerm
		return s
	}
	a.splitter.eachTerm(letter, func(term []byte) { a.spelled = append(a.spelled, a.number(term)) })
	a.spelled[len(a.spelled)-1] |= lastTerm
	s.edges = edgesOf(a.folded)
	return s
}

// addUnusual takes the next word the long way, and returns its end.
func (a *analyzer) addUnusual(place conversation.Place, text string, from int) int {
	start, end, kind := nextWord(text, from)
	a.split(text[start:end], kind)
	a.follow(edgesOf(a.folded))
	a.splitter.eachTerm(kind, func(term []byte) {
		if len(term) > 0 {
			a.count(a.number(term), place)
		}
	})
	return end
}

func (a *analyzer) count(term uint32, place conversation.Place) {
	for int(term) >= len(a.tallies) {
		a.tallies = append(a.tallies, tally{})
	}
	t := &a.tallies[term]
	if t.weight == 0 {
		a.terms = append(a.terms, term)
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
	for _, term := range a.terms[len(a.weights):] {
		a.weights = append(a.weights, a.tallies[term].weight)
		a.tallies[term] = tally{}
	}
	a.filters = a.filter.finish(a.filters)
	a.endDocument(span)
}

// memory is about the most that the draft will take, in bytes, by the time it is written.
func (a *analyzer) memory() int {
	return 10*len(a.terms) + 56*a.termCount() + 72*a.used + len(a.filters)
}
