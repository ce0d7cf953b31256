package raw

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"maps"
	"slices"
)

// Digest is the SHA-256 of one row. docs/archive-format.md defines the bytes that are hashed.
type Digest [sha256.Size]byte

// copyLimit is the longest text worth copying to save a call into the hash.
const copyLimit = 512

func digestLayout(layout *Layout) Digest {
	data := appendText(nil, layout.Table)
	for _, column := range layout.Columns {
		data = appendText(data, column)
	}
	return sha256.Sum256(data)
}

func appendText(data []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint32(data, uint32(len(text))), text...)
}

// Hasher digests rows. Its zero value is ready, and it serves one goroutine.
type Hasher struct {
	hash    hash.Hash
	pending []byte
}

func (h *Hasher) Digest(row Row) Digest {
	if h.hash == nil {
		h.hash = sha256.New()
	}
	h.hash.Reset()
	data := append(h.pending[:0], row.digest[:]...)
	for i := range row.Values {
		value := &row.Values[i]
		data = append(data, byte(value.Kind))
		switch {
		case value.Kind == Null:
		case value.Kind == Integer || value.Kind == Real:
			data = binary.BigEndian.AppendUint64(data, uint64(value.Number))
		case len(value.Text) <= copyLimit:
			data = appendText(data, value.Text)
		default:
			h.hash.Write(binary.BigEndian.AppendUint32(data, uint32(len(value.Text))))
			h.hash.Write(Bytes(value.Text))
			data = data[:0]
		}
	}
	h.hash.Write(data)
	h.pending = h.hash.Sum(data[:0])
	return Digest(h.pending)
}

// State is a set of rows at one moment, each table's in order, with their hashes.
type State struct {
	Rows        []Row
	Digests     []Digest
	Fingerprint string
}

func NewState(rows []Row) State {
	var hasher Hasher
	digests := make([]Digest, len(rows))
	tables := map[string][]Digest{}
	start := 0
	for i, row := range rows {
		digests[i] = hasher.Digest(row)
		if i+1 == len(rows) || rows[i+1].Table != row.Table {
			tables[row.Table] = append(tables[row.Table], digests[start:i+1]...)
			start = i + 1
		}
	}
	return State{Rows: rows, Digests: digests, Fingerprint: Fingerprint(tables)}
}

// Fingerprint hashes the row digests of every table, in order of table name.
func Fingerprint(tables map[string][]Digest) string {
	sum := sha256.New()
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		digests := tables[table]
		for i := range digests {
			sum.Write(digests[i][:])
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
