package index

import (
	"encoding/binary"
	"math/bits"
	"os"
	"path/filepath"
)

// The index keeps no positions, so a phrase is checked in the logs. To spare most of that reading, each
// document has a Bloom filter of its neighbouring words, by the end of one and the start of the next.
// A shard's filters are in one file, each after its length.

const (
	neighboursFile = "neighbours"
	// edgeBytes is how much of each word, folded, makes a pair. A shorter word in a phrase matches only a whole word.
	edgeBytes = 3
	// A filter is built at its largest and halved while under maxFill percent of its bits are set.
	filterWords = 1 << 11
	maxFill     = 48
)

// edges are the first and last bytes of a folded word. Neither is ever zero.
type edges struct{ head, tail uint32 }

func edgesOf(folded []byte) (e edges) {
	for i := range min(len(folded), edgeBytes) {
		e.head, e.tail = e.head<<8|uint32(folded[i]), e.tail<<8|uint32(folded[len(folded)-1-i])
	}
	return e
}

// neighbours is the two bits that stand for a pair, in a filter of any size.
type neighbours [2]uint32

func neighboursOf(before, after edges) neighbours {
	hash := (uint64(before.tail)<<24 | uint64(after.head)) * 0x9E3779B97F4A7C15
	hash = (hash ^ hash>>29) * 0xBF58476D1CE4E5B9
	return neighbours{uint32(hash >> 47), uint32(hash>>30) & (filterWords*64 - 1)}
}

type filterBuilder [filterWords]uint64

func (f *filterBuilder) add(pair neighbours) {
	f[pair[0]/64%filterWords] |= 1 << (pair[0] % 64)
	f[pair[1]/64%filterWords] |= 1 << (pair[1] % 64)
}

// finish appends the filter and empties the builder.
func (f *filterBuilder) finish(to []byte) []byte {
	size := filterWords
	for ; size > 1; size /= 2 {
		set := 0
		for i, word := range f[:size/2] {
			set += bits.OnesCount64(word | f[size/2+i])
		}
		if set*100 > size/2*64*maxFill {
			break
		}
		for i, word := range f[size/2 : size] {
			f[i] |= word
		}
	}
	to = binary.LittleEndian.AppendUint16(to, uint16(size))
	for _, word := range f[:size] {
		to = binary.LittleEndian.AppendUint64(to, word)
	}
	clear(f[:])
	return to
}

// ruleOut clears the evidence of each document that lacks one of the pairs.
func (s *openShard) ruleOut(found []evidence, pairs []neighbours) (err error) {
	if s.filters == nil {
		if s.filters, err = os.ReadFile(filepath.Join(s.path, neighboursFile)); err != nil {
			return err
		}
	}
	rest := s.filters
	for document := range found {
		filter := rest[2:][:8*int(binary.LittleEndian.Uint16(rest))]
		rest = rest[2+len(filter):]
		for _, pair := range pairs {
			for _, bit := range pair {
				if filter[int(bit/8)%len(filter)]&(1<<(bit%8)) == 0 {
					found[document] = evidence{}
				}
			}
		}
	}
	return nil
}
