package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"hansard/internal/raw"
)

// Span is a range of bytes in a log.
type Span struct{ From, To int64 }

// Log is a whole log, opened to be replayed and perhaps appended to. It serves one goroutine.
type Log struct {
	Reader
	ID LogID
	// Header has Format 0 if the log is new or its header is lost.
	Header Header
	// Size is that of the file. Length leaves out a torn write, and is where the next one goes.
	Size, Length int64

	// Head, Damage and Mended are set by Replay.
	Head   Commit
	Damage []Span
	// Mended counts the leading Damage that a later revision has made good.
	Mended int

	path string
	// lists are the head's row numbers by table, and next each table's first unused number.
	lists map[string][]int32
	next  map[string]int32
}

// Open reads a log. A missing one is empty.
func (a Archive) Open(id LogID) (*Log, error) {
	data, err := os.ReadFile(a.Path(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return ParseLog(id, a.Path(id), data)
}

// ParseLog is Open for bytes that are already in memory. Appending writes to path.
func ParseLog(id LogID, path string, data []byte) (*Log, error) {
	size := int64(len(data))
	l := &Log{
		Reader: Reader{file: bytes.NewReader(data), size: size, data: data},
		ID:     id, Size: size, path: path, lists: map[string][]int32{}, next: map[string]int32{},
	}
	// A header that was lost is written again with the next revision.
	for offset := int64(0); offset < size && l.Header.Format == 0; {
		var frame *frame
		if frame, offset = l.nextFrame(offset); frame == nil {
			continue
		} else if err := l.readHeader(frame.lines[0]); err != nil {
			return nil, err
		}
	}
	l.Length = l.committed()
	return l, nil
}

// Expect gives, before Replay, a length that the log is known to have had. Whatever is
// unreadable below it is damage, and is never taken for a torn write.
func (l *Log) Expect(length int64) { l.Length = max(l.Length, length) }

func (l *Log) readHeader(record line) error {
	if record.kind() != typeHeader || l.Header.Format != 0 {
		return nil
	}
	// A newer header may not fit ours, but it always has its format.
	err := json.Unmarshal(raw.Bytes(record.text), &l.Header)
	if l.Header.Format > Format {
		return &NewerFormatError{Path: l.path, Format: l.Header.Format}
	} else if err != nil {
		l.Header = Header{}
	}
	return nil
}

// committed returns the end of the last frame that completes a write.
func (l *Log) committed() (length int64) {
	for offset := int64(0); offset < l.Size; {
		end, err := frameEnd(l.file, offset, l.Size)
		if err != nil {
			break
		}
		if end == l.Size {
			if last, err := l.frame(offset); err == nil && last.endsWrite() {
				return l.Size
			}
		}
		offset = end
	}
	for offset := int64(0); offset < l.Size; {
		frame, next := l.nextFrame(offset)
		if frame != nil && frame.endsWrite() {
			length = frame.end
		}
		offset = next
	}
	return length
}

// nextFrame returns the frame at offset, or nil if it is damaged, and where to look next.
func (l *Log) nextFrame(offset int64) (*frame, int64) {
	if frame, err := l.frame(offset); err == nil {
		return frame, frame.end
	}
	if skipped := bytes.Index(l.data[offset+1:], []byte(frameMagic)); skipped >= 0 {
		return nil, offset + 1 + int64(skipped)
	}
	return nil, l.Size
}

// Damaged reports whether the log has damage that no later revision has made good.
func (l *Log) Damaged() bool { return len(l.Damage) > l.Mended }

func (l *Log) noteDamage(from, to int64) {
	if n := len(l.Damage); n > l.Mended && l.Damage[n-1].To >= from {
		l.Damage[n-1].To = max(to, l.Damage[n-1].To)
		return
	}
	l.Damage = append(l.Damage, Span{from, to})
}
