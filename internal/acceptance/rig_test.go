// Package acceptance tests promises that span the whole pipeline, from a store to a query.
package acceptance

import (
	"encoding/json"
	"testing"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/query"
	"hansard/sources"
	"hansard/sources/goose"
)

// rig is an archive that follows one sessions folder.
type rig struct {
	*testing.T
	query.Archive
	folder string
}

func newRig(t *testing.T) rig {
	folder := t.TempDir()
	t.Setenv("HANSARD_GOOSE_DIR", folder)
	t.Setenv("HANSARD_GOOSE_DB", "")
	im := &importer.Importer{Archive: archive.Archive{Home: t.TempDir()}, Sources: []sources.Source{goose.Source{}}}
	return rig{t, query.Archive{Importer: im}, folder}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r rig) take(probe bool) *importer.Report {
	return must(r.Import(r.Context(), importer.Options{Sources: r.Sources, Probe: probe}))
}

func (r rig) list() []query.Conversation {
	return must(r.List(r.Context(), query.Filter{}, query.Page{WithEmpty: true}))
}

func (r rig) search(text string) []query.Hit {
	return must(r.Search(r.Context(), query.SearchRequest{Query: text})).Hits
}

func (r rig) read(id string, revision int) (*query.Transcript, []query.Message) {
	t := must(r.Open(r.Context(), id, query.Version{Revision: revision}))
	defer t.Close()
	return t, t.Read(0, len(t.Entries))
}

func asJSON(values ...any) string { return string(must(json.Marshal(values))) }
