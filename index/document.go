package index

import (
	"encoding/binary"
	"errors"

	bleve "github.com/blevesearch/bleve_index_api"
)

const textField = "t"

// Span is what one document covers: passages First up to End of a log.
type Span struct {
	Log        int64
	First, End int32
}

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

// frequencies has one value for each weight, which all postings share.
var frequencies = func() (table [256]bleve.TokenFreq) {
	for weight := range table {
		table[weight].SetFrequency(weight)
	}
	return table
}()

// document is analysed before Bleve sees it, and so bypasses its mapping and token streams.
type document struct {
	id, text field
}

func newDocument(span Span, postings []posting, terms *[]string) *document {
	id := span.id()
	return &document{
		id:   field{name: "_id", value: id, options: bleve.IndexField | bleve.StoreField, postings: []posting{{0, 1}}, terms: &[]string{id}},
		text: field{name: textField, options: bleve.IndexField, postings: postings, terms: terms},
	}
}

func (d *document) ID() string                                 { return d.id.value }
func (d *document) VisitFields(visit bleve.FieldVisitor)       { visit(&d.id); visit(&d.text) }
func (d *document) VisitComposite(bleve.CompositeFieldVisitor) {}
func (d *document) HasComposite() bool                         { return false }
func (d *document) AddIDField()                                {}
func (d *document) Indexed() bool                              { return true }
func (d *document) Size() int                                  { return 0 }
func (d *document) NumPlainTextBytes() uint64                  { return 0 }
func (d *document) StoredFieldsBytes() uint64                  { return 0 }

type field struct {
	name, value string
	options     bleve.FieldIndexingOptions
	postings    []posting
	terms       *[]string
	analyzed    bleve.TokenFrequencies
}

func (f *field) Name() string                        { return f.name }
func (f *field) Value() []byte                       { return []byte(f.value) }
func (f *field) Options() bleve.FieldIndexingOptions { return f.options }
func (f *field) ArrayPositions() []uint64            { return nil }
func (f *field) EncodedFieldType() byte              { return 't' }
func (f *field) Analyze()                            {}
func (f *field) AnalyzedLength() int                 { return 1 }
func (f *field) NumPlainTextBytes() uint64           { return 0 }

// AnalyzedTokenFrequencies makes the map only when a segment is being built, because it is six times the size of the postings.
func (f *field) AnalyzedTokenFrequencies() bleve.TokenFrequencies {
	if f.analyzed == nil {
		f.analyzed = make(bleve.TokenFrequencies, len(f.postings))
		terms := *f.terms
		for _, posting := range f.postings {
			f.analyzed[terms[posting.term]] = &frequencies[posting.weight]
		}
	}
	return f.analyzed
}
