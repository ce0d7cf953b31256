package index

import (
	"bytes"
	"cmp"
	"slices"
)

// posting is a document of a term.
type posting struct {
	document uint16
	weight   weight
}

// eachTerm inverts the draft, and visits its terms in byte order with their postings in document order.
func (d *draft) eachTerm(visit func(term []byte, postings []posting) error) error {
	next := make([]uint32, d.termCount()+1)
	for _, document := range d.documents {
		for _, term := range document.terms {
			next[term+1]++
		}
	}
	for term := range d.termCount() {
		next[term+1] += next[term]
	}
	postings := make([]posting, d.postings)
	for number := range d.documents {
		document := &d.documents[number]
		for i, term := range document.terms {
			postings[next[term]] = posting{uint16(number), document.weights[i]}
			next[term]++
		}
		document.terms, document.weights = nil, nil
	}
	d.table = nil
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
		keys[term] = sortKey{headOf(d.term(uint32(term))), uint32(term)}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return bytes.Compare(d.term(a.term), d.term(b.term))
	})
	return keys
}
