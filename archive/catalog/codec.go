package catalog

import (
	"encoding/binary"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"hansard/internal/raw"
	"hansard/internal/zframe"
)

// Outlines and ledgers are kept as runs of varints: a table row for each message would make
// the catalog ten times larger, and JSON would make usage ten times slower.

var squeezer = zframe.NewPacker(zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(1<<17))

// squeeze also adds a checksum, which SQLite does not keep.
func squeeze(data string) []byte { return squeezer.Append(nil, raw.Bytes(data)) }

func unsqueeze(packed []byte) ([]byte, error) {
	data, err := zframe.Unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return data, nil
}

type squeezedText string

func (t *squeezedText) Scan(value any) error {
	packed, _ := value.([]byte)
	text, err := unsqueeze(packed)
	*t = squeezedText(raw.String(text))
	return err
}

type packer []byte

func (p *packer) int(n int64) { *p = binary.AppendVarint(*p, n) }

func (p *packer) text(text string) {
	p.int(int64(len(text)))
	*p = append(*p, text...)
}

func (p *packer) flags(flags ...bool) {
	var bits int64
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	p.int(bits)
}

// unpacker gives zeros once the data runs out, and remembers that it did.
type unpacker struct {
	data   []byte
	broken bool
}

func (u *unpacker) int() int64 {
	n, size := binary.Varint(u.data)
	if size <= 0 {
		u.broken = true
		return 0
	}
	u.data = u.data[size:]
	return n
}

// count reads a length that the remaining data could hold.
func (u *unpacker) count() int {
	n := u.int()
	if n < 0 || n > int64(len(u.data)) {
		u.broken = true
		return 0
	}
	return int(n)
}

func (u *unpacker) take(n int) []byte {
	if n > len(u.data) {
		u.broken = true
		return make([]byte, n)
	}
	taken := u.data[:n]
	u.data = u.data[n:]
	return taken
}

func (u *unpacker) text() string { return raw.String(u.take(u.count())) }

func (u *unpacker) flags(flags ...*bool) {
	bits := u.int()
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

func (u *unpacker) err() error {
	if u.broken || len(u.data) > 0 {
		return fmt.Errorf("%w: a summary is damaged", ErrUnusable)
	}
	return nil
}
