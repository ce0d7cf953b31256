// Package acceptance tests promises that span the whole pipeline, from a store to a query.
package acceptance

import (
	"encoding/json"
	"os"
	"testing"

	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

type rig struct{ *archivetest.Rig }

func newRig(t *testing.T) rig {
	r := rig{archivetest.New(t)}
	must.Do(os.Mkdir(r.Dir, 0o700))
	return r
}

func (r rig) take(probe bool) *importer.Report { return r.Take(importer.Options{Probe: probe}) }

func (r rig) read(id string, revision int) (*query.Transcript, []query.Message) {
	t := must.Get(r.Open(r.T.Context(), id, query.Version{Revision: revision}))
	defer t.Close()
	return t, t.Read(0, len(t.Entries))
}

func asJSON(values ...any) string { return string(must.Get(json.Marshal(values))) }
