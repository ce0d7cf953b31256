package index

import (
	"bytes"
	"cmp"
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

// draft is a shard's documents before they are inverted. It holds no pointers, so it costs the collector nothing.
type draft struct {
	// Terms are numbered as they come. Term n is text[ends[n]:ends[n+1]], and table finds it by hash.
	text  []byte
	ends  []uint32
	table []termSlot
	seed  maphash.Seed

	// Document d covers spans[d], and has the postings up to postingEnds[d].
	spans       []Span
	postingEnds []int
	terms       []uint32
	weights     []weight
	// filters are the documents' neighbouring words.
	filters []byte
}

// termSlot holds a term's number plus one, so that zero is free.
type termSlot struct{ hash, term uint32 }

const initialSlots = 1 << 10

func newDraft() *draft {
	return &draft{ends: []uint32{0}, table: make([]termSlot, initialSlots), seed: maphash.MakeSeed()}
}

func (d *draft) termCount() int { return len(d.ends) - 1 }

func (d *draft) term(number uint32) []byte { return d.text[d.ends[number]:d.ends[number+1]] }

// number returns a term's number, giving it one if it is new.
func (d *draft) number(term []byte) uint32 {
	hash := uint32(maphash.Bytes(d.seed, term))
	for i := hash; ; i++ {
		slot := &d.table[i&uint32(len(d.table)-1)]
		if slot.term == 0 {
			d.text = append(d.text, term...)
			d.ends = append(d.ends, uint32(len(d.text)))
			*slot = termSlot{hash, uint32(d.termCount())}
			d.table = grown(d.table, d.termCount(), func(s termSlot) uint32 { return s.hash })
			return uint32(d.termCount() - 1)
		} else if slot.hash == hash && bytes.Equal(d.term(slot.term-1), term) {
			return slot.term - 1
		}
	}
}

// grown doubles an open-addressed table that is two thirds full.
func grown[Slot comparable](table []Slot, used int, hash func(Slot) uint32) []Slot {
	if used < len(table)*2/3 {
		return table
	}
	var free Slot
	larger := make([]Slot, 2*len(table))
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

func (d *draft) endDocument(span Span) {
	d.spans, d.postingEnds = append(d.spans, span), append(d.postingEnds, len(d.terms))
}

// absorb adds another draft's documents.
func (d *draft) absorb(other *draft) {
	d.filters = append(d.filters, other.filters...)
	start := 0
	for document, end := range other.postingEnds {
		for _, term := range other.terms[start:end] {
			d.terms = append(d.terms, d.number(other.term(term)))
		}
		d.weights, start = append(d.weights, other.weights[start:end]...), end
		d.endDocument(other.spans[document])
	}
}

// posting is a document of a term.
type posting struct {
	document uint16
	weight   weight
}

// eachTerm inverts the draft, and visits its terms in byte order with their postings in document order.
func (d *draft) eachTerm(visit func(term []byte, postings []posting) error) error {
	next := make([]uint32, d.termCount()+1)
	for _, term := range d.terms {
		next[term+1]++
	}
	for term := range d.termCount() {
		next[term+1] += next[term]
	}
	postings, at := make([]posting, len(d.terms)), 0
	for document, end := range d.postingEnds {
		for ; at < end; at++ {
			postings[next[d.terms[at]]] = posting{uint16(document), d.weights[at]}
			next[d.terms[at]]++
		}
	}
	d.terms, d.weights, d.table = nil, nil, nil
	// Each entry of next has moved on to where the following term begins.
	for _, key := range d.sortedTerms() {
		first := uint32(0)
		if key.term > 0 {
			first = next[key.term-1]
		}
		if err := visit(d.term(key.term), postings[first:next[key.term]]); err != nil {
			return err
		}
	}
	return nil
}

// sortKey has a term's first bytes, which settle most comparisons without a look at its text.
type sortKey struct {
	head uint64
	term uint32
}

func (d *draft) sortedTerms() []sortKey {
	keys := make([]sortKey, d.termCount())
	for term := range keys {
		var head [8]byte
		copy(head[:], d.term(uint32(term)))
		keys[term] = sortKey{binary.BigEndian.Uint64(head[:]), uint32(term)}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return bytes.Compare(d.term(a.term), d.term(b.term))
	})
	return keys
}
