// Package raw holds rows exactly as a harness stored them, before any decoding.
package raw

import (
	"math"
	"slices"
	"unsafe"
)

// Limits on what one store may hold. Input past them is refused, never cut.
const (
	MaxSessions     = 250_000
	MaxSessionRows  = 250_000
	MaxSessionBytes = 1 << 30
	MaxRowBytes     = 256 << 20
)

// Kind is a SQLite storage class.
type Kind uint8

const (
	Null Kind = iota
	Integer
	Real
	Text
	Blob
)

// Value is one column of one row.
type Value struct {
	Kind Kind
	// IsJSON is set by a decoder that has parsed Text as one JSON value in valid UTF-8.
	// A log then embeds the text and saves escaping it. It is no part of the value's identity.
	IsJSON bool
	// Number is an Integer, or the bits of a Real.
	Number int64
	// Text is the bytes of a Text or Blob. They need not be UTF-8.
	Text string
}

func IntegerValue(n int64) Value { return Value{Kind: Integer, Number: n} }
func RealValue(f float64) Value  { return Value{Kind: Real, Number: int64(math.Float64bits(f))} }
func TextValue(s string) Value   { return Value{Kind: Text, Text: s} }
func BlobValue(s string) Value   { return Value{Kind: Blob, Text: s} }

// Float returns a Real or an Integer as a number, and reports whether the value is one.
func (v Value) Float() (float64, bool) {
	if v.Kind == Real {
		return math.Float64frombits(uint64(v.Number)), true
	}
	return float64(v.Number), v.Kind == Integer
}

// Layout names a table and its columns. Rows share one, so it is never changed.
type Layout struct {
	Table   string
	Columns []string
	digest  Digest
}

func NewLayout(table string, columns ...string) *Layout {
	layout := &Layout{Table: table, Columns: columns}
	layout.digest = digestLayout(layout)
	return layout
}

// Row is one row of a table, with a value for each column of its layout.
type Row struct {
	*Layout
	Values []Value
}

// Field returns the named column for changing in place, or nil if the table has none.
func (r Row) Field(column string) *Value {
	if i := slices.Index(r.Columns, column); i >= 0 {
		return &r.Values[i]
	}
	return nil
}

// Get returns the named column, or NULL if the table has none.
func (r Row) Get(column string) Value {
	if field := r.Field(column); field != nil {
		return *field
	}
	return Value{}
}

// Size is the bytes of text that the row holds.
func (r Row) Size() (size int) {
	for i := range r.Values {
		size += len(r.Values[i].Text)
	}
	return size
}

// Counter is a named number that changes at nearly every write, such as a table's next row id.
type Counter struct {
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// Bytes views s without a copy. The result must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// String views b without a copy. b must not be changed while the result is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
