package index

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"slices"

	bleve "github.com/blevesearch/bleve_index_api"
	"github.com/blevesearch/vellum"
	zap "github.com/blevesearch/zapx/v17"
)

// Bleve builds a segment through a map and a bitmap for each term, which was half the cost of an
// import. A draft is already a list of postings, so this file writes it out as a segment of
// Bleve's zap format 17, which Bleve then reads like any other. A test compares the two.

const (
	idField, textField = "_id", "t"
	// maxDocuments keeps every posting list in one array container of a roaring bitmap.
	maxDocuments = 4096
	// chunkSize is how many documents share a chunk of frequencies.
	chunkSize = 1024
	// The norm is the field's length, which ranking does not use.
	norm1 = 1
)

// segmentWriter tracks the offset and checksum that the format refers to.
type segmentWriter struct {
	out      *bufio.Writer
	offset   uint64
	checksum uint32
	pending  []byte
}

func (w *segmentWriter) at() uint64 { return w.offset + uint64(len(w.pending)) }

func (w *segmentWriter) varints(numbers ...uint64) {
	for _, number := range numbers {
		w.pending = binary.AppendUvarint(w.pending, number)
	}
}

func (w *segmentWriter) fixed(numbers ...uint64) {
	for _, number := range numbers {
		w.pending = binary.BigEndian.AppendUint64(w.pending, number)
	}
}

// spill passes on what is pending. The buffered writer keeps any error for its Flush.
func (w *segmentWriter) spill() {
	_, _ = w.out.Write(w.pending)
	w.offset, w.checksum, w.pending = w.at(), crc32.Update(w.checksum, crc32.IEEETable, w.pending), w.pending[:0]
}

func writeSegment(ctx context.Context, path string, d *draft) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	w, ids := &segmentWriter{out: bufio.NewWriter(file)}, newDraft()
	stored := w.storedIDs(d.documents, ids)
	idSection, err := w.dictionary(ctx, ids)
	if err != nil {
		return err
	}
	textSection, err := w.dictionary(ctx, d)
	if err != nil {
		return err
	}
	fields := []uint64{w.field(idField, bleve.IndexField|bleve.StoreField, idSection), w.field(textField, bleve.IndexField, textSection)}
	fieldIndex := w.at()
	w.varints(uint64(len(fields)))
	w.fixed(fields...)
	w.footer(uint64(len(d.documents)), stored, fieldIndex)
	return errors.Join(w.out.Flush(), file.Sync())
}

// storedIDs writes each document's id, notes it as a term in ids, and returns the offset of their index.
func (w *segmentWriter) storedIDs(documents []draftDocument, ids *draft) uint64 {
	const emptySnappyBlock = 0
	offsets := make([]uint64, len(documents))
	for i, document := range documents {
		id := document.id()
		offsets[i] = w.at()
		w.varints(1, uint64(len(id)+1), uint64(len(id)))
		w.pending = append(append(w.pending, id...), emptySnappyBlock)
		ids.addDocument(draftDocument{terms: []uint32{ids.number([]byte(id))}, weights: []weight{1}})
	}
	index := w.at()
	w.fixed(offsets...)
	w.varints(0) // no nested documents
	return index
}

// dictionary writes a field's postings and terms, and returns the offset of its section.
func (w *segmentWriter) dictionary(ctx context.Context, d *draft) (uint64, error) {
	terms := bytes.NewBuffer(make([]byte, 0, len(d.text)+4*d.termCount()))
	// Sharing the ends of terms would cost more time than it saves space.
	builder, err := vellum.New(terms, &vellum.BuilderOpts{Encoder: 1, RegistryTableSize: 0, RegistryMRUSize: 1})
	if err != nil {
		return 0, err
	}
	chunks := (len(d.documents)-1)/chunkSize + 1
	err = d.eachTerm(func(term []byte, postings []posting) error {
		if len(w.pending) > 1<<18 {
			if w.spill(); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return builder.Insert(term, w.postings(postings, chunks))
	})
	if err = errors.Join(err, builder.Close()); err != nil {
		return 0, err
	}
	dictionary := w.at()
	w.varints(uint64(terms.Len()))
	w.spill()
	w.pending = terms.Bytes()
	section := w.at()
	const noDocValues = math.MaxUint64
	w.varints(noDocValues, noDocValues, dictionary)
	return section, nil
}

// postings writes one term's frequencies and documents, and returns its value in the dictionary.
func (w *segmentWriter) postings(postings []posting, chunks int) uint64 {
	if len(postings) == 1 && postings[0].weight == 1 {
		return zap.FSTValEncode1Hit(uint64(postings[0].document), norm1)
	}
	frequencies, size, next := w.at(), uint64(0), 0
	w.varints(uint64(chunks))
	for chunk := range chunks {
		for ; next < len(postings) && int(postings[next].document) < (chunk+1)*chunkSize; next++ {
			size += uint64(storedWeights[postings[next].weight].size)
		}
		w.varints(size)
	}
	out := slices.Grow(w.pending, int(size)+len(storedWeight{}.bytes))
	for _, p := range postings {
		stored := &storedWeights[p.weight]
		*(*[3]byte)(out[len(out):][:3]) = stored.bytes
		out = out[:len(out)+int(stored.size)]
	}
	w.pending = out
	// A roaring bitmap of one array container: its cookie, no runs, key 0, the count less one, the values.
	const roaringHead, noLocations = "\x3b\x30\x00\x00\x00\x00\x00", 0
	start := w.at()
	w.varints(frequencies, noLocations, uint64(len(roaringHead)+2+2*len(postings)))
	out = binary.LittleEndian.AppendUint16(append(w.pending, roaringHead...), uint16(len(postings)-1))
	for _, p := range postings {
		out = binary.LittleEndian.AppendUint16(out, p.document)
	}
	w.pending = out
	return start
}

// storedWeight is a frequency with no locations and, unless it is 0, a norm.
type storedWeight struct {
	bytes [3]byte
	size  uint8
}

var storedWeights = func() (all [256]storedWeight) {
	for w := range all {
		stored := binary.AppendUvarint(all[w].bytes[:0], weight(w).frequency()<<1)
		if stored[0] != 0 {
			stored = append(stored, norm1)
		}
		all[w].size = uint8(len(stored))
	}
	return all
}()

func (w *segmentWriter) field(name string, options bleve.FieldIndexingOptions, section uint64) uint64 {
	start := w.at()
	w.varints(uint64(len(name)))
	w.pending = append(w.pending, name...)
	w.varints(uint64(options), 1)
	w.pending = binary.BigEndian.AppendUint16(w.pending, zap.SectionInvertedTextIndex)
	w.fixed(section)
	return start
}

func (w *segmentWriter) footer(documents, stored, fields uint64) {
	w.pending = binary.BigEndian.AppendUint32(w.pending, 0) // no encryption
	w.fixed(documents, stored, fields)
	w.pending = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(w.pending, chunkSize), zap.Version)
	w.spill()
	w.pending = binary.BigEndian.AppendUint32(w.pending, w.checksum)
	w.spill()
}
