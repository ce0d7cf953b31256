package archive

import (
	"encoding/json"
	"sync"

	"hansard/internal/durable"
	"hansard/internal/raw"
)

// writeEvery gathers frames, so that most logs are written with one call.
const writeEvery = 1 << 20

// output packs records into frames at the end of a log. The first error sticks.
type output struct {
	file *durable.Appender
	*buffers
	// offset is where the open frame will begin.
	offset int64
	lines  int32
	layout *raw.Layout
	err    error
}

type buffers struct{ text, packed []byte }

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// newOutput drops whatever lies past length, or pads up to it, so that an offset is never used twice.
func newOutput(path string, length int64) *output {
	file, err := durable.OpenAppender(path, length)
	return &output{file: file, buffers: bufferPool.Get().(*buffers), offset: length, err: err}
}

type record interface {
	Header | columns | Commit | SessionRecord | Snapshot
}

func writeRecord[T record](o *output, kind string, fields T) {
	encoded, err := json.Marshal(fields)
	if err != nil {
		o.fail(err)
		return
	}
	o.text = append(append(append(append(o.text, `{"type":"`...), kind...), `",`...), encoded[1:]...)
	o.endLine()
}

func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

func (o *output) endLine() {
	o.text = append(o.text, '\n')
	o.lines++
}

// makeRoom ends the open frame if size more bytes would take it past its target.
func (o *output) makeRoom(size int) {
	if len(o.text)+size > frameTarget {
		o.endFrame()
	}
}

// beginRow returns where the next row will be.
func (o *output) beginRow(row raw.Row, number int32) Location {
	o.makeRoom(row.Size())
	if o.layout != row.Layout {
		o.layout = row.Layout
		writeRecord(o, typeColumns, columns{Table: row.Table, First: number, Columns: row.Columns})
	}
	return Location{Frame: o.offset, Line: o.lines}
}

// writeRow refers to the values that stored has, and holds the others itself.
func (o *output) writeRow(row raw.Row, stored func(raw.Value) (valueRef, bool)) {
	o.text = append(o.text, rowPrefix...)
	for i, value := range row.Values {
		if i > 0 {
			o.text = append(o.text, ',')
		}
		if ref, found := stored(value); found {
			o.text = appendRef(o.text, ref)
		} else {
			o.text = appendValue(o.text, value)
		}
	}
	o.text = append(o.text, rowSuffix...)
	o.endLine()
}

func (o *output) endFrame() {
	if len(o.text) == 0 {
		return
	}
	before := len(o.packed)
	o.packed = packer.Append(o.packed, o.text)
	o.offset += int64(len(o.packed) - before)
	o.text, o.lines, o.layout = o.text[:0], 0, nil
	if len(o.packed) >= writeEvery {
		o.write()
	}
}

func (o *output) write() {
	if o.err == nil {
		o.err = o.file.Append(o.packed)
	}
	o.packed = o.packed[:0]
}

// close writes what is left and returns the log's new length. It does not flush.
func (o *output) close() (int64, error) {
	o.endFrame()
	o.write()
	if o.file != nil {
		o.fail(o.file.Close())
	}
	if cap(o.text) <= 4*frameTarget {
		bufferPool.Put(o.buffers)
	}
	return o.offset, o.err
}
