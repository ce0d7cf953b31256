package index

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"
	"github.com/blevesearch/mmap-go"
	"golang.org/x/sync/errgroup"
)

// ErrUnusable means that the index is damaged or incomplete, and must be rebuilt.
var ErrUnusable = errors.New("the index must be rebuilt")

// Index is a set of shards opened for searching. It serves one goroutine at a time.
type Index struct{ shards []*openShard }

type openShard struct {
	index  bleve.Index
	reader bleve.IndexReader
	path   string
	// filters is mapped when a phrase first needs it.
	filters mmap.MMap
}

// Open opens the given shards of a home.
func Open(home string, shards []Shard) (*Index, error) {
	x := &Index{shards: make([]*openShard, len(shards))}
	for i := range shards {
		x.shards[i] = &openShard{path: filepath.Join(Folder(home), shards[i].Name)}
	}
	err := x.each(func(i int, shard *openShard) (err error) {
		if err = shards[i].Check(home, false); err != nil {
			return err
		}
		config := map[string]any{"path": shard.path, "read_only": true}
		opened, err := scorch.NewScorch(scorch.Name, config, nil)
		if err == nil {
			err = opened.Open()
		}
		if err == nil {
			shard.index = opened
			shard.reader, err = opened.Reader()
		}
		// Bleve takes a segment that it cannot load, such as one deleted just now, for an empty index.
		if err == nil {
			if count, _ := shard.reader.DocCount(); count == 0 {
				err = fmt.Errorf("shard %s has no readable segment", shards[i].Name)
			}
		}
		return err
	})
	if err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

func (x *Index) Close() {
	for _, shard := range x.shards {
		if shard.filters != nil {
			_ = shard.filters.Unmap()
		}
		if shard.reader != nil {
			_ = shard.reader.Close()
		}
		if shard.index != nil {
			_ = shard.index.Close()
		}
	}
}

// each runs on all cores. Bleve trusts its mapped files, so a damaged one shows as a panic or a fault.
func (x *Index) each(use func(int, *openShard) error) error {
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(x.shards))
	for worker := range workers {
		group.Go(func() (err error) {
			debug.SetPanicOnFault(true)
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("%w: %v", ErrUnusable, cause)
				}
			}()
			for i := worker; i < len(x.shards) && err == nil; i += workers {
				err = use(i, x.shards[i])
			}
			if _, tooWide := errors.AsType[*TooWideError](err); err != nil && !tooWide && !errors.Is(err, ErrUnusable) {
				err = fmt.Errorf("%w: %w", ErrUnusable, err)
			}
			return err
		})
	}
	return group.Wait()
}

func (s *openShard) span(document uint64) (Span, error) {
	id, err := s.reader.ExternalID(bleve.NewIndexInternalID(nil, document))
	if err != nil {
		return Span{}, err
	}
	return parseSpan(id)
}

// eachPosting visits a term's documents in rising order.
func (s *openShard) eachPosting(term string, visit func(document uint64, w weight)) error {
	postings, err := s.reader.TermFieldReader(context.Background(), []byte(term), textField, true, false, false)
	if err != nil {
		return err
	}
	defer postings.Close()
	var reused bleve.TermFieldDoc
	for {
		posting, err := postings.Next(reused.Reset())
		if posting == nil {
			return err
		}
		visit(posting.ID.Value(), weightOf(posting.Freq))
	}
}

func eachEntry(dictionary bleve.FieldDict, visit func(*bleve.DictEntry) error) error {
	defer dictionary.Close()
	for {
		entry, err := dictionary.Next()
		if entry == nil {
			return err
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
}

// Spans returns what each document of the index covers.
func (x *Index) Spans() ([]Span, error) {
	byShard := make([][]Span, len(x.shards))
	err := x.each(func(i int, shard *openShard) error {
		count, err := shard.reader.DocCount()
		byShard[i] = make([]Span, count)
		for document := uint64(0); document < count && err == nil; document++ {
			byShard[i][document], err = shard.span(document)
		}
		return err
	})
	var spans []Span
	for _, some := range byShard {
		spans = append(spans, some...)
	}
	return spans, err
}
