// Package zframe packs bytes into single zstd frames with a checksum, and unpacks them.
package zframe

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"hansard/internal/raw"
)

// maxUnpacked holds the largest row even if every byte is escaped.
const maxUnpacked = 7 * raw.MaxRowBytes

// Packer serves any number of goroutines. It keeps an encoder for each core, because
// handing one's tables from core to core can double the time.
type Packer struct{ encoders sync.Pool }

// NewPacker takes options that are known to be valid.
func NewPacker(options ...zstd.EOption) *Packer {
	options = append(options, zstd.WithEncoderCRC(true), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	return &Packer{sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, options...)
		return encoder
	}}}
}

// Under shortData bytes, making entropy tables takes several times as long as the rest and saves little.
const shortData = 200

var shortPacker = NewPacker(zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithNoEntropyCompression(true), zstd.WithWindowSize(zstd.MinWindowSize))

// Append adds a frame of the data.
func (p *Packer) Append(to, data []byte) []byte {
	if len(data) < shortData {
		p = shortPacker
	}
	encoder := p.encoders.Get().(*zstd.Encoder)
	defer p.encoders.Put(encoder)
	return encoder.EncodeAll(data, to)
}

var decoders = sync.Pool{New: func() any {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxUnpacked))
	return decoder
}}

// Unpack returns a frame's data in new memory.
func Unpack(frame []byte) ([]byte, error) {
	decoder := decoders.Get().(*zstd.Decoder)
	defer decoders.Put(decoder)
	return decoder.DecodeAll(frame, nil)
}
