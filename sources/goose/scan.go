package goose

import (
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// scanner reads JSON in one pass. A value of an unexpected type is skipped, since Goose's
// shapes change between releases; only broken syntax is an error, and the first one sticks.
type scanner struct {
	json    jx.Decoder
	scratch []byte
	err     error
}

const maxScratch = 4 << 20

var scanners = sync.Pool{New: func() any { return new(scanner) }}

var errBrokenJSON = errors.New("broken or cut-off JSON")

// scan runs read on a text that must be one JSON value. exact is false if bad UTF-8 had to be replaced.
func scan(text string, read func(*scanner)) (exact bool, err error) {
	if exact = utf8.ValidString(text); !exact {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	s := scanners.Get().(*scanner)
	s.json.ResetBytes(raw.Bytes(text))
	s.err = nil
	read(s)
	if s.err == nil && s.json.Skip() != io.EOF { //nolint:errorlint // a wrapped EOF is a cut-off second value
		s.err = errBrokenJSON
	}
	err = s.err
	s.json.ResetBytes(nil)
	if cap(s.scratch) <= maxScratch {
		scanners.Put(s)
	}
	return exact && err == nil, err
}

// fail keeps only the kind of fault: the library's message would quote the text.
func (s *scanner) fail(err error) {
	if err == nil || s.err != nil {
		return
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	s.err = errBrokenJSON
	if strings.Contains(err.Error(), "depth") {
		s.err = errTooDeep
	}
}

func (s *scanner) skip() { s.fail(s.json.Skip()) }

// is reports whether the next value has the given type, and skips it if not.
func (s *scanner) is(kind jx.Type) bool {
	if s.json.Next() == kind {
		return true
	}
	s.skip()
	return false
}

// object calls member for each key, which must read or skip the value. The key is valid only until then.
func (s *scanner) object(member func(key string)) {
	if s.is(jx.Object) {
		s.fail(s.json.ObjBytes(func(_ *jx.Decoder, key []byte) error {
			member(raw.String(key))
			return s.err
		}))
	}
}

func (s *scanner) array(element func()) {
	if s.is(jx.Array) {
		s.fail(s.json.Arr(func(*jx.Decoder) error {
			element()
			return s.err
		}))
	}
}

// member reads one key of an object and skips the others.
func (s *scanner) member(name string, read func()) {
	s.object(func(key string) {
		if key == name {
			read()
		} else {
			s.skip()
		}
	})
}

func (s *scanner) text() string {
	if !s.is(jx.String) {
		return ""
	}
	text, err := s.json.StrAppend(s.scratch[:0])
	s.fail(err)
	s.scratch = text
	return string(text)
}

// flag returns fallback for anything but true or false.
func (s *scanner) flag(fallback bool) bool {
	if !s.is(jx.Bool) {
		return fallback
	}
	value, err := s.json.Bool()
	s.fail(err)
	return value
}

// source returns the next value as it is written.
func (s *scanner) source() string {
	text, err := s.json.Raw()
	s.fail(err)
	return strings.TrimSpace(raw.String(text))
}

// fields appends the leaves of the next value, each under its nearest key.
func (s *scanner) fields(fields []conversation.Field, name string) []conversation.Field {
	switch s.json.Next() {
	case jx.Object:
		s.object(func(key string) { fields = s.fields(fields, strings.Clone(key)) })
	case jx.Array:
		s.array(func() { fields = s.fields(fields, name) })
	case jx.String:
		fields = append(fields, conversation.Field{Name: name, Value: s.text()})
	case jx.Null:
		s.skip()
	default:
		fields = append(fields, conversation.Field{Name: name, Value: strings.Clone(s.source())})
	}
	return fields
}

// leaves flattens JSON that is known to be sound, or gives nothing.
func leaves(source string) (fields []conversation.Field) {
	_, _ = scan(source, func(s *scanner) { fields = s.fields(nil, "") })
	return fields
}

func fieldValue(fields []conversation.Field, name string) string {
	for _, field := range fields {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

var errTooDeep = errors.New("JSON nested deeper than the limit of 10,000")
