package index

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/durable"
)

const (
	// documentText bounds what must be read from a log to check a phrase or make a snippet.
	documentText = 128 << 10
	// leastText is what even the shortest document counts as, so that a shard full of them is not taken for small.
	leastText = 1 << 10
	// fewPostings is what is not worth a shard of its own.
	fewPostings = 100_000
)

// Builder writes passages to new shards. It serves one goroutine, and its first error sticks.
type Builder struct {
	ctx    context.Context
	folder string
	// memory is the size in bytes at which a draft is sealed.
	memory int

	analyzer *analyzer
	open     Span
	openText int
	text     int64

	shards []Shard
	err    error
}

// NewBuilder makes shards as large as the given bytes of memory allow. Larger ones take less disk and less time to search.
func NewBuilder(ctx context.Context, home string, memory int) *Builder {
	return &Builder{ctx: ctx, folder: Folder(home), memory: memory, analyzer: newAnalyzer()}
}

// Add indexes one text of a passage. A log's passages must come in rising order.
func (b *Builder) Add(log int64, passage int32, place conversation.Place, text string) {
	if log != b.open.Log || passage >= b.open.End && b.openText >= documentText {
		b.EndDocument()
	}
	if b.openText == 0 {
		b.open = Span{Log: log, First: passage}
	}
	b.open.End = passage + 1
	b.openText += len(text) + 1
	b.analyzer.add(place, text)
}

// EndDocument keeps the next passage out of the open document.
func (b *Builder) EndDocument() {
	if b.openText == 0 {
		return
	}
	b.analyzer.finish(b.open)
	b.text, b.openText = b.text+int64(max(b.openText, leastText)), 0
	if b.analyzer.memory() >= b.memory || len(b.analyzer.documents) == maxDocuments {
		b.seal()
	}
}

// Absorb takes over another builder's unsealed documents if they are few, so that a small import makes one shard.
func (b *Builder) Absorb(other *Builder) {
	b.EndDocument()
	other.EndDocument()
	if other.analyzer.postings < fewPostings && len(b.analyzer.documents)+len(other.analyzer.documents) < maxDocuments {
		b.analyzer.absorb(other.analyzer.draft)
		b.text, other.analyzer, other.text = b.text+other.text, newAnalyzer(), 0
	}
}

// Finish seals what is left and returns all shards made. They count once the catalog lists them.
func (b *Builder) Finish() ([]Shard, error) {
	b.EndDocument()
	b.seal()
	return b.shards, b.err
}

// Err returns the first error so far.
func (b *Builder) Err() error { return b.err }

func (b *Builder) seal() {
	draft, shard := b.analyzer.draft, Shard{Name: strings.ToLower(rand.Text()[:12]), Text: b.text}
	b.analyzer, b.text = newAnalyzer(), 0
	if len(draft.documents) == 0 || b.err != nil {
		return
	}
	if b.err = b.write(filepath.Join(b.folder, shard.Name), draft); b.err == nil {
		shard.Size, shard.Checksum, b.err = measure(filepath.Join(b.folder, shard.Name), true)
		b.shards = append(b.shards, shard)
	}
}

func (b *Builder) write(path string, draft *draft) error {
	if err := errors.Join(b.ctx.Err(), durable.Check(path), os.MkdirAll(b.folder, 0o700)); err != nil {
		return err
	}
	if err := writeShard(b.ctx, path, b.folder, draft); err != nil {
		return fmt.Errorf("write index shard %s: %w", path, err)
	}
	return errors.Join(durable.WriteFile(filepath.Join(path, neighboursFile), draft.filters()), durable.SyncDir(b.folder))
}
