package importer

import (
	"cmp"
	"math/bits"
	"slices"

	"hansard/archive"
	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
)

// Each small import makes a small shard. When mergeAt of them are within a factor of eight in
// size, their text is indexed again as one, so a search opens few and a text is redone at most thrice.
const (
	mergeAt       = 5
	smallestTier  = 16 << 10
	largestMerged = 1 << 20
)

func tier(shard index.Shard) int { return (bits.Len64(uint64(shard.Text/smallestTier)) + 2) / 3 }

func (b *batch) mergeSmallShards() error {
	for level := 0; level <= tier(index.Shard{Text: largestMerged - 1}); level++ {
		small := slices.DeleteFunc(slices.Clone(b.shards), func(shard index.Shard) bool { return tier(shard) != level })
		if len(small) < mergeAt {
			continue
		}
		if err := b.merge(small); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) merge(shards []index.Shard) error {
	opened, err := index.Open(b.Archive.Home, shards)
	if err != nil {
		return err
	}
	spans, err := opened.Spans()
	if opened.Close(); err != nil {
		return err
	}
	slices.SortFunc(spans, func(a, b index.Span) int { return cmp.Or(cmp.Compare(a.Log, b.Log), cmp.Compare(a.First, b.First)) })
	byLog := map[int64][]index.Span{}
	for _, span := range spans {
		byLog[span.Log] = append(byLog[span.Log], span)
	}
	builder := index.NewBuilder(b.ctx, b.Archive.Home, indexMemory)
	for id, log := range b.logs {
		if spans := byLog[log.Row]; len(spans) > 0 {
			if err := b.indexAgain(builder, id, spans); err != nil {
				return err
			}
		}
	}
	for _, shard := range shards {
		b.update.RemoveShard(shard.Name)
	}
	b.shards = slices.DeleteFunc(b.shards, func(shard index.Shard) bool { return slices.Contains(shards, shard) })
	b.builders = []*index.Builder{builder}
	return b.sealDuring(b.ctx.Err)
}

func (b *batch) indexAgain(builder *index.Builder, id archive.LogID, spans []index.Span) error {
	log := b.logs[id]
	outline, err := b.update.Outline(log.Row)
	if err != nil {
		return err
	}
	reader := logtext.Open(b.Archive, id, logtext.DecoderFor(b.Sources, log.Header.Source))
	defer reader.Close()
	passages := logtext.Passages(outline)
	for i, span := range spans {
		// Text between two spans may be in another shard, and a document is all of its range.
		if i > 0 && slices.ContainsFunc(logtext.Range(passages, spans[i-1].End, span.First), hasText) {
			builder.EndDocument()
		}
		for _, passage := range logtext.Range(passages, span.First, span.End) {
			if passage.Title != nil {
				builder.Add(log.Row, passage.Title.Passage, conversation.InTitle, passage.Title.Text)
			} else if hasText(passage) {
				reader.Message(*passage.Entry).EachText(func(place conversation.Place, text string) {
					builder.Add(log.Row, passage.Entry.Passage, place, text)
				})
			}
		}
	}
	return b.ctx.Err()
}

func hasText(passage logtext.Passage) bool {
	return passage.Title != nil || passage.Entry != nil && passage.Entry.Places != 0
}
