package index

import (
	"context"
	"errors"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

func init() { scorch.RegisterSegmentPlugin(&draftPlugin{}, false) }

// draftPlugin is Bleve's own segment plugin, except that it makes a new segment from a draft.
type draftPlugin struct{ zap.ZapPlugin }

func (*draftPlugin) New(documents []bleve.Document) (segment.Segment, uint64, error) {
	if parcel, ok := documents[0].(*parcel); ok {
		return draftSegment{parcel: parcel}, 0, nil
	}
	return nil, 0, errors.New("only a draft can be indexed")
}

// parcel carries a whole draft through Bleve's offline builder, which asks no more of it than this.
type parcel struct {
	bleve.Document
	ctx   context.Context
	draft *draft
}

func (*parcel) ID() string                     { return "draft" }
func (*parcel) AddIDField()                    {}
func (*parcel) VisitFields(bleve.FieldVisitor) {}
func (*parcel) HasComposite() bool             { return false }

// draftSegment is only ever persisted. Bleve opens the file afresh to use it.
type draftSegment struct {
	segment.Segment
	parcel *parcel
}

func (s draftSegment) Persist(path string) error {
	return writeSegment(s.parcel.ctx, path, s.parcel.draft)
}

// writeShard makes a Bleve index of a draft at path, working in the folder aside.
func writeShard(ctx context.Context, path, aside string, d *draft) error {
	builder, err := scorch.NewBuilder(map[string]any{
		"path": path, "buildPathPrefix": aside, "forceSegmentType": zap.Type, "forceSegmentVersion": int(zap.Version),
	})
	if err == nil {
		err = builder.Index(&parcel{ctx: ctx, draft: d})
	}
	if err != nil {
		return err
	}
	return builder.Close()
}
