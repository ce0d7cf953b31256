package index

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"hansard/internal/raw"
)

// A run is the bytes between ASCII separators: nearly always one word. Runs are found a block at a
// time, because a branch at the end of each word would be mispredicted.

const (
	blockBytes = 64
	everyByte  = 0x0101010101010101
	highBits   = utf8.RuneSelf * everyByte
)

// runScanner gives a text's runs in batches. Its zero value is ready.
type runScanner struct {
	bounds [2*batchRuns + blockBytes]int32
}

// batchRuns is enough look-ups in a row for the processor to wait for many at once.
const batchRuns = 128

// each visits the start and end of every run, in order and at most batchRuns at a time.
func (s *runScanner) each(text string, visit func(bounds []int32)) {
	count, inRun := 0, uint64(0)
	for base := 0; base <= len(text); base += blockBytes {
		mask := runMask(text[base:])
		for changes := mask ^ (mask<<1 | inRun); changes != 0; changes &= changes - 1 {
			s.bounds[count] = int32(base + bits.TrailingZeros64(changes))
			count++
		}
		if inRun = mask >> (blockBytes - 1); count >= 2*batchRuns {
			visit(s.bounds[:2*batchRuns])
			count = copy(s.bounds[:], s.bounds[2*batchRuns:count])
		}
	}
	visit(s.bounds[:count])
}

// runMask has a bit for each of the first blockBytes that belongs to a run.
func runMask(text string) (mask uint64) {
	block := raw.Bytes(text)
	if len(block) < blockBytes {
		var padded [blockBytes]byte
		copy(padded[:], text)
		block = padded[:]
	}
	for i := 0; i < blockBytes; i += 8 {
		eight := binary.LittleEndian.Uint64(block[i:])
		ascii := eight &^ highBits
		marked := eight | between(ascii|0x20*everyByte, 'a', 'z') | between(ascii, '0', '9') | between(ascii, '_', '_')
		const gatherHighBits = 0x0002040810204081
		mask = mask>>8 | (marked&highBits)*gatherHighBits&(0xFF<<56)
	}
	return mask
}

// between sets the high bit of each of eight ASCII bytes that lies in a range.
func between(ascii, first, last uint64) uint64 {
	return (ascii + (0x80-first)*everyByte) &^ (ascii + (0x7F-last)*everyByte)
}
