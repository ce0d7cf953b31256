package index

import (
	"unicode/utf8"

	"hansard/internal/conversation"
)

// weight is what a posting says of a term in a document: the places where it stands, and
// whether people said it often. It is kept as the term's frequency, so one field serves
// every place, and a term costs one posting however many places it is in.
type weight uint8

const (
	repeated    weight = 1 << 7
	repeatsFrom        = 3
	spoken             = conversation.InPrompt | conversation.InReply | conversation.InMemory
)

func (w weight) places() conversation.Place { return conversation.Place(w &^ repeated) }

// analyzer turns text into the terms of one document after another. Most words have been met
// before, so each spelling is taken apart once and then costs a single look-up.
type analyzer struct {
	splitter
	// slots is a hash table of spellings, whose bytes are in spellings and whose terms are in spelled.
	slots     []slot
	used      int
	spellings []byte
	spelled   []uint32

	terms   []string
	numbers map[string]uint32

	// document counts from 1. present lists the open document's terms, and tallies is by term number.
	document uint32
	present  []uint32
	tallies  []tally
}

type slot struct {
	hash, spelling, firstTerm uint32
	// seen is the document and place in which the spelling was last met.
	seen          uint32
	length, terms uint16
}

type tally struct {
	weight weight
	said   uint8
}

const (
	initialSlots = 1 << 10
	// maxSpelling is the longest word worth remembering.
	maxSpelling = 128
)

func newAnalyzer() *analyzer {
	return &analyzer{slots: make([]slot, initialSlots), numbers: map[string]uint32{}, document: 1}
}

func (a *analyzer) add(place conversation.Place, text string) {
	seen := a.document<<8 | uint32(place)
	for i := 0; i < len(text); {
		if c := text[i]; !wordBytes[c] && c < utf8.RuneSelf {
			i++
			continue
		}
		start, hash := i, uint32(0)
		for ; i < len(text) && wordBytes[text[i]]; i++ {
			hash = hash*33 + uint32(text[i])
		}
		if i < len(text) && text[i] >= utf8.RuneSelf || i-start > maxSpelling {
			i = a.addUnusual(place, text, start)
			continue
		}
		slot := a.slot(text[start:i], hash*0x9E3779B1)
		if slot.seen != seen || place&spoken != 0 {
			slot.seen = seen
			for _, term := range a.spelled[slot.firstTerm:][:slot.terms] {
				a.count(term, place)
			}
		}
	}
}

// addUnusual takes the next word the long way, and returns its end.
func (a *analyzer) addUnusual(place conversation.Place, text string, from int) int {
	start, end, kind := nextWord(text, from)
	a.split(text[start:end], kind)
	a.eachTerm(kind, func(term []byte) { a.count(a.number(term), place) })
	return end
}

func (a *analyzer) slot(word string, hash uint32) *slot {
	hash ^= hash >> 15
	for i := hash; ; i++ {
		s := &a.slots[i&uint32(len(a.slots)-1)]
		if s.hash == hash && string(a.spellings[s.spelling:][:s.length]) == word {
			return s
		} else if s.length == 0 {
			return a.learn(word, hash)
		}
	}
}

func (a *analyzer) learn(word string, hash uint32) *slot {
	if a.used++; a.used > len(a.slots)/2 {
		old := a.slots
		a.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s.length > 0 {
				*a.freeSlot(s.hash) = s
			}
		}
	}
	s := a.freeSlot(hash)
	*s = slot{hash: hash, spelling: uint32(len(a.spellings)), length: uint16(len(word)), firstTerm: uint32(len(a.spelled))}
	a.spellings = append(a.spellings, word...)
	a.split(word, letter)
	a.eachTerm(letter, func(term []byte) { a.spelled = append(a.spelled, a.number(term)) })
	s.terms = uint16(uint32(len(a.spelled)) - s.firstTerm)
	return s
}

func (a *analyzer) freeSlot(hash uint32) *slot {
	for i := hash; ; i++ {
		if s := &a.slots[i&uint32(len(a.slots)-1)]; s.length == 0 {
			return s
		}
	}
}

func (a *analyzer) number(term []byte) uint32 {
	number, known := a.numbers[string(term)]
	if !known {
		number = uint32(len(a.terms))
		a.terms, a.tallies = append(a.terms, string(term)), append(a.tallies, tally{})
		a.numbers[a.terms[number]] = number
	}
	return number
}

func (a *analyzer) count(term uint32, place conversation.Place) {
	t := &a.tallies[term]
	if t.weight == 0 {
		a.present = append(a.present, term)
	}
	t.weight |= weight(place)
	if place&spoken != 0 {
		if t.said++; t.said >= repeatsFrom {
			t.weight |= repeated
		}
	}
}

// posting is a term of a document.
type posting struct {
	term   uint32
	weight weight
}

// finish ends the open document and returns its postings.
func (a *analyzer) finish() []posting {
	postings := make([]posting, len(a.present))
	for i, term := range a.present {
		postings[i] = posting{term, a.tallies[term].weight}
		a.tallies[term] = tally{}
	}
	a.present = a.present[:0]
	a.document++
	return postings
}
