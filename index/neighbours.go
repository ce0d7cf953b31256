package index

import (
	"encoding/binary"
	"math/bits"
	"os"
	"path/filepath"

	"github.com/blevesearch/mmap-go"
)

// The index keeps no positions, so a phrase is checked in the logs. To spare most of that reading, each
// document has a Bloom filter of its neighbouring words, by the end of one and the start of the next.
// Pairs with a word like "the" or "is" are in most documents, so the three around a short word go in too.
// A shard's filters are in one file, each after its length.

const (
	neighboursFile = "neighbours"
	// edgeBytes is how much of each word, folded, makes a pair. A shorter word in a phrase matches only a whole word.
	edgeBytes = 3
	// A filter is built at its largest and halved while under maxFill percent of its bits are set.
	filterWords = 1 << 12
	maxFill     = 48
)

// edges are the first and last bytes of a folded word, and zero if it has none.
type edges struct{ head, tail uint32 }

// shortWord is set in the tail of a word of at most edgeBytes.
const shortWord = 1 << 31

func edgesOf(folded []byte) (e edges) {
	for i := range min(len(folded), edgeBytes) {
		e.head, e.tail = e.head<<8|uint32(folded[i]), e.tail<<8|uint32(folded[len(folded)-1-i])
	}
	if len(folded) <= edgeBytes {
		e.tail |= shortWord
	}
	return e
}

// neighbours is the hash of two or three words in a row.
type neighbours uint64

func pairOf(before, after edges) neighbours {
	return neighbours(before.tail &^ shortWord).then(after)
}

func (n neighbours) then(after edges) neighbours {
	hash := (n ^ neighbours(after.head)<<24) * 0x9E3779B97F4A7C15
	return (hash ^ hash>>29) * 0xBF58476D1CE4E5B9
}

// word and bits say what stands for the neighbours in a filter of any size.
func (n neighbours) word() int    { return int(n>>40) % filterWords }
func (n neighbours) bits() uint64 { return 1<<(n>>58) | 1<<(n>>52%64) }

type filterBuilder struct {
	words [filterWords]uint64
	// previous is the word before, and pair ends with it.
	previous edges
	pair     neighbours
	added    int
}

func (f *filterBuilder) beginText() { f.previous = edges{} }

func (f *filterBuilder) add(word edges) {
	if word.head == 0 {
		return
	}
	pair, three := pairOf(f.previous, word), f.pair.then(word)
	f.words[pair.word()] |= pair.bits()
	f.words[three.word()] |= three.bits() * uint64(f.previous.tail/shortWord)
	f.previous, f.pair, f.added = word, pair, f.added+1
}

// finish returns the filter and empties the builder.
func (f *filterBuilder) finish() []byte {
	size := filterWords
	for ; size > 1 && f.fits(size/2); size /= 2 {
		for i, word := range f.words[size/2 : size] {
			f.words[i] |= word
		}
	}
	filter := binary.LittleEndian.AppendUint16(make([]byte, 0, 2+8*size), uint16(size))
	for _, word := range f.words[:size] {
		filter = binary.LittleEndian.AppendUint64(filter, word)
	}
	*f = filterBuilder{}
	return filter
}

// fits reports whether a filter of twice the size would be sparse enough if halved.
func (f *filterBuilder) fits(size int) bool {
	const bitsForEachWord = 4
	room, set := size*64*maxFill/100, 0
	for i := 0; i < size && f.added*bitsForEachWord > room; i++ {
		set += bits.OnesCount64(f.words[i] | f.words[size+i])
	}
	return set <= room
}

// neighbours are those that a text must have if the term is in it.
func (t *term) neighbours() (all []neighbours) {
	var pair neighbours
	for i := 1; i < len(t.words); i++ {
		first, second := t.words[i-1], t.words[i]
		// How a hash or a prefix goes on is not known.
		if first.hash || second.prefix && len(second.text) < edgeBytes {
			pair = 0
			continue
		}
		before, after := edgesOf([]byte(first.text)), edgesOf([]byte(second.text))
		if pair != 0 && before.tail&shortWord != 0 {
			all = append(all, pair.then(after))
		}
		pair = pairOf(before, after)
		all = append(all, pair)
	}
	return all
}

// ruleOut clears the evidence of each document that lacks any of the neighbours.
func (s *openShard) ruleOut(found []evidence, wanted []neighbours) (err error) {
	if s.filters == nil {
		if s.filters, err = mapFile(filepath.Join(s.path, neighboursFile)); err != nil {
			return err
		}
	}
	rest := s.filters
	for document := range found {
		size := int(binary.LittleEndian.Uint16(rest))
		filter := rest[2:][:8*size]
		rest = rest[2+len(filter):]
		for i := 0; i < len(wanted) && found[document].weight != 0; i++ {
			if bits := wanted[i].bits(); binary.LittleEndian.Uint64(filter[8*(wanted[i].word()%size):])&bits != bits {
				found[document] = evidence{}
			}
		}
	}
	return nil
}

func mapFile(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}
