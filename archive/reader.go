package archive

import (
	"io"
	"os"
	"slices"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// Location is a row's frame, by byte offset, and its line in that frame, from 0.
type Location = conversation.Location

// cachedFrames lets a row and the rows that it refers to be read in order without unpacking twice.
const cachedFrames = 4

// Reader reads single rows of a log. It serves one goroutine.
type Reader struct {
	file io.ReaderAt
	size int64
	// data is the whole file, if that is in memory.
	data   []byte
	recent []*frame
}

// OpenReader opens a log for reading rows by location.
func (a Archive) OpenReader(id LogID) (*Reader, error) {
	file, err := os.Open(a.Path(id))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &Reader{file: file, size: info.Size()}, nil
}

func (r *Reader) Close() error {
	if closer, ok := r.file.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (r *Reader) frame(offset int64) (*frame, error) {
	if i := slices.IndexFunc(r.recent, func(f *frame) bool { return f.offset == offset }); i >= 0 {
		found := r.recent[i]
		r.recent = append(slices.Delete(r.recent, i, i+1), found)
		return found, nil
	}
	end, err := frameEnd(r.file, offset, r.size)
	if err != nil {
		return nil, err
	}
	packed, err := r.bytes(offset, end)
	if err != nil {
		return nil, err
	}
	unpacked, err := unpack(packed, offset)
	if err != nil {
		return nil, err
	}
	if len(r.recent) == cachedFrames {
		r.recent = slices.Delete(r.recent, 0, 1)
	}
	r.recent = append(r.recent, unpacked)
	return unpacked, nil
}

func (r *Reader) bytes(from, to int64) ([]byte, error) {
	if r.data != nil {
		return r.data[from:to], nil
	}
	data := make([]byte, to-from)
	_, err := r.file.ReadAt(data, from)
	return data, err
}

// Row returns the row at a location. Its texts share memory with the whole frame.
func (r *Reader) Row(at Location) (raw.Row, error) {
	return r.row(at, func(_ int, ref valueRef) (raw.Value, error) { return r.resolve(ref) })
}

func (r *Reader) row(at Location, resolve func(int, valueRef) (raw.Value, error)) (raw.Row, error) {
	frame, err := r.frame(at.Frame)
	if err != nil {
		return raw.Row{}, err
	}
	if at.Line < 0 || int(at.Line) >= len(frame.lines) || frame.lines[at.Line].layout == nil {
		return raw.Row{}, errBadRow
	}
	line := frame.lines[at.Line]
	values, err := parseValues(line.text, len(line.layout.Columns), resolve)
	return raw.Row{Layout: line.layout, Values: values}, err
}

// resolve follows one reference. References never chain.
func (r *Reader) resolve(ref valueRef) (raw.Value, error) {
	row, err := r.row(ref.Location, func(column int, _ valueRef) (raw.Value, error) {
		if column == ref.column {
			return raw.Value{}, errBadRow
		}
		return raw.Value{}, nil
	})
	if err != nil || ref.column >= len(row.Values) {
		return raw.Value{}, errBadRow
	}
	return row.Values[ref.column], nil
}
