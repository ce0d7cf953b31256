package archive

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"hansard/internal/raw"
	"hansard/internal/zframe"
)

const (
	// frameTarget is the text in a frame: what must be unpacked to read one message. A longer row has a frame to itself.
	frameTarget = 512 << 10
	frameMagic  = "\x28\xb5\x2f\xfd"
)

var errBadFrame = errors.New("damaged frame")

var packer = zframe.NewPacker(zstd.WithWindowSize(1 << 20))

// frameEnd finds where the frame at offset ends, by its block headers alone.
func frameEnd(file io.ReaderAt, offset, limit int64) (int64, error) {
	var buffer [zstd.HeaderMaxSize]byte
	n, _ := file.ReadAt(buffer[:], offset)
	var header zstd.Header
	if header.Decode(buffer[:n]) != nil || header.Skippable || !header.HasCheckSum {
		return 0, errBadFrame
	}
	const blockHeaderSize, checksumSize, runLengthBlock = 3, 4, 1
	end := offset + int64(header.HeaderSize)
	for last := false; !last; {
		if n, _ := file.ReadAt(buffer[:blockHeaderSize], end); n < blockHeaderSize {
			return 0, errBadFrame
		}
		bits := int64(buffer[0]) | int64(buffer[1])<<8 | int64(buffer[2])<<16
		size := bits >> 3
		if bits>>1&3 == runLengthBlock {
			size = 1
		}
		last, end = bits&1 != 0, end+blockHeaderSize+size
		if bits == 0 || end+checksumSize > limit {
			return 0, errBadFrame
		}
	}
	return end + checksumSize, nil
}

// frame is an unpacked frame.
type frame struct {
	offset, end int64
	lines       []line
}

// line is a record. A row has the layout and number that the columns record before it gives.
type line struct {
	text   string
	layout *raw.Layout
	number int32
}

// kind is the record's type, which every record states first.
func (l line) kind() string {
	rest, _ := strings.CutPrefix(l.text, `{"type":"`)
	kind, _, _ := strings.Cut(rest, `"`)
	return kind
}

// endsWrite reports whether the frame completes a revision or snapshot.
func (f *frame) endsWrite() bool {
	kind := f.lines[len(f.lines)-1].kind()
	return kind == typeCommit || kind == typeSnapshot
}

func unpack(packed []byte, offset int64) (*frame, error) {
	text, err := zframe.Unpack(packed)
	if err != nil || len(text) == 0 {
		return nil, errBadFrame
	}
	f := &frame{offset: offset, end: offset + int64(len(packed))}
	var layout *raw.Layout
	var number int32
	for record := range strings.Lines(raw.String(text)) {
		current := line{text: strings.TrimSuffix(record, "\n")}
		if strings.HasPrefix(record, rowPrefix) {
			current.layout, current.number = layout, number
			number++
		} else if current.kind() == typeColumns {
			if layout, number, err = parseColumns(current.text); err != nil {
				return nil, errBadFrame
			}
		}
		f.lines = append(f.lines, current)
	}
	return f, nil
}

// maxRowNumber bounds what a damaged or foreign log can make a reader allocate.
const maxRowNumber = 1 << 26

func parseColumns(text string) (*raw.Layout, int32, error) {
	var record columns
	if err := json.Unmarshal(raw.Bytes(text), &record); err != nil || record.First < 0 || record.First > maxRowNumber {
		return nil, 0, errBadFrame
	}
	return raw.NewLayout(record.Table, record.Columns...), record.First, nil
}
