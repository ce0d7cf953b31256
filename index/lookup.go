package index

import (
	"fmt"

	bleve "github.com/blevesearch/bleve_index_api"

	"hansard/internal/conversation"
)

// maxExpansion is how many different words a prefix may stand for in one shard.
const maxExpansion = 20_000

// TooWideError is a prefix that stands for too many words to search them all.
type TooWideError struct{ Prefix string }

func (e *TooWideError) Error() string {
	return fmt.Sprintf("%s* stands for more than the limit of %d words: type more of it", e.Prefix, maxExpansion)
}

func (e *TooWideError) Unwrap() error { return ErrBadQuery }

// evidence is what the postings say of a term in a document.
type evidence struct {
	weight weight
	// sure is false if only the text can tell whether the term is there.
	sure bool
}

// finding is a document with the evidence for each group of a query, and then for each excluded term.
type finding struct {
	Span
	evidence []evidence
}

// lookup returns the documents that may hold any part of the query in the given places.
// Bleve's own AND and NOT work within a document, and ours within a conversation, so terms are looked up singly.
func (x *Index) lookup(clauses [][]*term, required int, places conversation.Place) ([]finding, error) {
	byShard := make([][]finding, len(x.shards))
	err := x.each(func(i int, shard *openShard) (err error) {
		byShard[i], err = shard.lookup(clauses, required, weight(places))
		return err
	})
	var findings []finding
	for _, some := range byShard {
		findings = append(findings, some...)
	}
	return findings, err
}

func (s *openShard) lookup(clauses [][]*term, required int, places weight) ([]finding, error) {
	count, err := s.reader.DocCount()
	if err != nil {
		return nil, err
	}
	table, mentioned := make([]evidence, int(count)*len(clauses)), make([]bool, count)
	for c, clause := range clauses {
		allowed := places
		if c >= required {
			allowed = weight(conversation.Anywhere)
		}
		for _, t := range clause {
			found, err := s.lookupTerm(t, int(count))
			if err != nil {
				return nil, err
			}
			for document, e := range found {
				if e.weight&allowed != 0 {
					cell := &table[document*len(clauses)+c]
					cell.weight, cell.sure, mentioned[document] = cell.weight|e.weight&(allowed|repeated), cell.sure || e.sure, true
				}
			}
		}
	}
	var findings []finding
	for document, has := range mentioned {
		if has {
			span, err := s.span(uint64(document))
			if err != nil {
				return nil, err
			}
			findings = append(findings, finding{span, table[document*len(clauses):][:len(clauses)]})
		}
	}
	return findings, nil
}

// lookupTerm returns the evidence by document. Words in a row must at least share a place.
func (s *openShard) lookupTerm(t *term, count int) (found []evidence, err error) {
	for i := range t.words {
		next, err := s.lookupWord(&t.words[i], count)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			found = next
		}
		for document := range found {
			found[document].weight &= next[document].weight
			found[document].sure = found[document].sure && len(t.words) == 1 && t.dashes == ""
		}
	}
	if wanted := t.neighbours(); len(wanted) > 0 {
		err = s.ruleOut(found, wanted)
	}
	return found, err
}

func (s *openShard) lookupWord(w *word, count int) ([]evidence, error) {
	found := make([]evidence, count)
	for i, pair := range w.pairs {
		next := make([]evidence, count)
		err := s.eachPosting(pair, func(document uint64, has weight) {
			if i > 0 {
				has &= found[document].weight
			}
			next[document].weight = has
		})
		if found = next; err != nil {
			return nil, err
		}
	}
	if !w.whole {
		return found, nil
	}
	terms, err := s.expand(w)
	sure := make([]weight, count)
	for i := 0; i < len(terms) && err == nil; i++ {
		err = s.eachPosting(terms[i], func(document uint64, has weight) { sure[document] |= has })
	}
	for document, has := range sure {
		if has != 0 {
			// Only the places that are certain may vouch for the document.
			found[document] = evidence{found[document].weight | has, len(w.text) < maxTerm && found[document].weight.places()&^has.places() == 0}
		}
	}
	return found, err
}

// expand returns the indexed terms that a word stands for.
func (s *openShard) expand(w *word) (terms []string, err error) {
	stem := cutTerm([]byte(w.text))
	if !w.prefix && !w.hash || len(stem) == maxTerm {
		return []string{string(stem)}, nil
	}
	dictionary, err := s.reader.FieldDictPrefix(textField, stem)
	if err != nil {
		return nil, err
	}
	err = eachEntry(dictionary, func(entry *bleve.DictEntry) error {
		if w.accepts(entry.Term) {
			terms = append(terms, entry.Term)
		}
		if len(terms) > maxExpansion {
			return &TooWideError{w.text}
		}
		return nil
	})
	return terms, err
}
