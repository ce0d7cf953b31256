package index

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"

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

// frequency is 0 for the commonest weight, that of a tool's output alone, because Bleve then stores no norm.
func (w weight) frequency() uint64 {
	if w == weight(conversation.InResult) {
		return 0
	}
	return uint64(w)
}

func weightOf(frequency uint64) weight { return max(weight(frequency), weight(conversation.InResult)) }

// draft is a shard's documents before they are inverted. It holds few pointers, so it costs the collector little.
type draft struct {
	// Terms are numbered as they come. Term n is text[ends[n]:ends[n+1]], and table finds it by hash.
	text  []byte
	ends  []uint32
	table []termSlot
	seed  maphash.Seed

	documents []draftDocument
	// postings and filterBytes are sums over the documents.
	postings, filterBytes int
}

// draftDocument has slices of its own, because one for the whole draft would be copied each time that it grew.
type draftDocument struct {
	Span
	terms   []uint32
	weights []weight
	// filter has its neighbouring words.
	filter []byte
}

// termSlot holds a term's number plus one, so that zero is free. Its head spares a look at the text of a short term.
type termSlot struct {
	head       uint64
	hash, term uint32
}

// headOf returns a term's first bytes, which sort as the terms do.
func headOf(term []byte) uint64 {
	var head [headBytes]byte
	copy(head[:], term)
	return binary.BigEndian.Uint64(head[:])
}

const headBytes = 8

const initialSlots = 1 << 10

func newDraft() *draft {
	return &draft{ends: []uint32{0}, table: make([]termSlot, initialSlots), seed: maphash.MakeSeed()}
}

func (d *draft) termCount() int { return len(d.ends) - 1 }

func (d *draft) term(number uint32) []byte { return d.text[d.ends[number]:d.ends[number+1]] }

// number returns a term's number, giving it one if it is new.
func (d *draft) number(term []byte) uint32 {
	head, hash := headOf(term), uint32(maphash.Bytes(d.seed, term))
	for i := hash; ; i++ {
		slot := &d.table[i&uint32(len(d.table)-1)]
		if slot.term == 0 {
			d.text = append(roomy(d.text, len(term)), term...)
			d.ends = append(roomy(d.ends, 1), uint32(len(d.text)))
			*slot = termSlot{head, hash, uint32(d.termCount())}
			d.table = grown(d.table, d.termCount(), func(s termSlot) uint32 { return s.hash })
			return uint32(d.termCount() - 1)
		} else if slot.hash == hash && slot.head == head && (len(term) < headBytes || bytes.Equal(d.term(slot.term-1), term)) {
			return slot.term - 1
		}
	}
}

// roomy doubles a slice that lacks room. By itself a large one grows by a quarter, and so is copied five times over.
func roomy[T byte | uint32 | tally](items []T, more int) []T {
	if len(items)+more <= cap(items) {
		return items
	}
	return slices.Grow(items, len(items)+more)
}

// grown doubles an open-addressed table that is two thirds full.
func grown[Slot comparable](table []Slot, used int, hash func(Slot) uint32) []Slot {
	if used < len(table)*2/3 {
		return table
	}
	var free Slot
	larger := make([]Slot, 2*len(table))
	clear(larger) // a new page that is read before it is written faults twice
	for _, slot := range table {
		if slot != free {
			i := hash(slot) & uint32(len(larger)-1)
			for larger[i] != free {
				i = (i + 1) & uint32(len(larger)-1)
			}
			larger[i] = slot
		}
	}
	return larger
}

func (d *draft) addDocument(document draftDocument) {
	d.documents = append(d.documents, document)
	d.postings, d.filterBytes = d.postings+len(document.terms), d.filterBytes+len(document.filter)
}

// absorb takes over another draft's documents.
func (d *draft) absorb(other *draft) {
	for _, document := range other.documents {
		for i, term := range document.terms {
			document.terms[i] = d.number(other.term(term))
		}
		d.addDocument(document)
	}
}

// filters returns the shard's file of neighbours.
func (d *draft) filters() []byte {
	all := make([]byte, 0, d.filterBytes)
	for _, document := range d.documents {
		all = append(all, document.filter...)
	}
	return all
}
