package index

import (
	"cmp"
	"sync"
	"unicode/utf8"

	bleve "github.com/blevesearch/bleve_index_api"
)

// Words shorter than these get no suggestion, or none that is two edits away: anything is near them.
const shortestForOneEdit, shortestForTwoEdits, longestForSuggestion = 3, 6, 32

// Suggest returns the query with each word that the index lacks replaced by the commonest
// near one, or "" if that changes nothing.
func (x *Index) Suggest(text string, query *Query) (string, error) {
	suggestion := text
	for _, terms := range query.groups {
		t := terms[0]
		var s splitter
		for start, end, kind := nextWord(t.typed, 0); start < len(t.typed); start, end, kind = nextWord(t.typed, end) {
			if s.split(t.typed[start:end], kind); kind != letter || end == len(t.typed) && t.words[len(t.words)-1].prefix {
				continue
			}
			near, err := x.nearest(string(s.folded))
			if err != nil {
				return "", err
			}
			if near != string(s.folded) && near != "" {
				suggestion = replaceWord(suggestion, t.typed[start:end], near)
			}
		}
	}
	if suggestion == text {
		return "", nil
	}
	return suggestion, nil
}

// replaceWord leaves alone the longer words that contain the old one.
func replaceWord(text, old, with string) string {
	for start, end, _ := nextWord(text, 0); start < len(text); start, end, _ = nextWord(text, end) {
		if text[start:end] == old {
			return text[:start] + with + text[end:]
		}
	}
	return text
}

// nearest returns the word itself if the index has it.
func (x *Index) nearest(word string) (string, error) {
	length := utf8.RuneCountInString(word)
	if length < shortestForOneEdit || length > longestForSuggestion {
		return "", nil
	}
	for edits := 1; edits <= 2 && (edits == 1 || length >= shortestForTwoEdits); edits++ {
		counts, err := x.near(word, edits)
		if _, has := counts[word]; has || err != nil {
			return word, err
		}
		best := ""
		for term, count := range counts {
			if best == "" || cmp.Or(cmp.Compare(count, counts[best]), cmp.Compare(best, term)) > 0 {
				best = term
			}
		}
		if best != "" {
			return best, nil
		}
	}
	return "", nil
}

func (x *Index) near(word string, edits int) (map[string]uint64, error) {
	counts := map[string]uint64{}
	var mutex sync.Mutex
	// People seldom get the first letter wrong as well as another, and keeping it saves most of the walk.
	prefix := ""
	if edits > 1 {
		prefix = word[:len(word)-len(dropRune(word))]
	}
	err := x.each(func(_ int, shard *openShard) error {
		dictionary, err := shard.reader.(bleve.IndexReaderFuzzy).FieldDictFuzzy(textField, word, edits, prefix)
		if err != nil {
			return err
		}
		return eachEntry(dictionary, func(entry *bleve.DictEntry) error {
			mutex.Lock()
			defer mutex.Unlock()
			counts[entry.Term] += entry.Count
			return nil
		})
	})
	return counts, err
}
