package index

import (
	"encoding/binary"
	"errors"
)

// Span is what one document covers: passages First up to End of a log.
type Span struct {
	Log        int64
	First, End int32
}

// id is the document's id in Bleve.
func (s Span) id() string {
	return string(binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(s.Log)), uint64(s.First)), uint64(s.End)))
}

func parseSpan(id string) (Span, error) {
	var numbers [3]uint64
	rest := []byte(id)
	for i := range numbers {
		number, size := binary.Uvarint(rest)
		if size <= 0 {
			return Span{}, errors.New("a document has a malformed id")
		}
		numbers[i], rest = number, rest[size:]
	}
	return Span{Log: int64(numbers[0]), First: int32(numbers[1]), End: int32(numbers[2])}, nil
}
