package query_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hansard/importer"
	"hansard/internal/conversation"
	g "hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
	"hansard/internal/raw"
	"hansard/sources"
	"hansard/sources/goose"
)

// meter is Goose, counting the stores opened, the sessions read and the rows decoded.
type meter struct {
	goose.Source
	opens, reads, decodes atomic.Int64
}

func (m *meter) Decode(row raw.Row) conversation.Part {
	m.decodes.Add(1)
	return m.Source.Decode(row)
}

func (m *meter) Stores() []sources.Store {
	return []sources.Store{meteredStore{m.Source.Stores()[0], m}}
}

type meteredStore struct {
	sources.Store
	*meter
}

func (s meteredStore) Open(ctx context.Context) (sources.Snapshot, error) {
	s.opens.Add(1)
	snapshot, err := s.Store.Open(ctx)
	return meteredSnapshot{snapshot, s.meter}, err
}

type meteredSnapshot struct {
	sources.Snapshot
	*meter
}

func (s meteredSnapshot) Read(session sources.Session) ([]raw.Row, error) {
	s.reads.Add(1)
	return s.Snapshot.Read(session)
}

func TestWorkIsInProportionToTheQuestion(t *testing.T) {
	const sessions, turns = 50, 20
	f, m := newFixture(t), &meter{}
	f.Sources = []sources.Source{m}
	store := f.goose()
	store.Batch(func() {
		for s := range sessions {
			var messages []g.Message
			for n := range turns {
				messages = append(messages, g.User(g.Text(fmt.Sprintf("red and green word%dx%d", s, n))), g.Assistant(g.Text(strings.Repeat("blue ", 20))))
			}
			store.NewSession(g.Session{}, messages...)
		}
	})
	for !m.Stores()[0].Stat().Settled {
		time.Sleep(20 * time.Millisecond)
	}
	const rowsEach = 1 + 2*turns
	for _, step := range []struct {
		name                  string
		run                   func()
		opens, reads, decodes int64
	}{
		{"first import", func() { f.run(importer.Options{}) }, 1, sessions, sessions * rowsEach},
		{"import of untouched files", func() { f.run(importer.Options{}) }, 0, 0, 0},
		{"exact pass", func() { f.run(importer.Options{Force: true}) }, 1, sessions, 0},
		{"list and usage", func() { f.All(); f.rows(query.Filter{}, query.ByDay) }, 0, 0, 0},
		{"last messages", func() {
			last := must.Get(f.Open(t.Context(), "last", query.Version{}))
			defer last.Close()
			must.Equal(t, "read", len(last.Read(2*turns-2, 2*turns)), 2)
		}, 0, 0, 3},
		{"rare word", func() { f.finds(1, "word7x3") }, 0, 0, 4},
		{"common word", func() {
			must.Equal(t, "hits", len(must.Get(f.Search(t.Context(), query.SearchRequest{Query: "red", Limit: 5})).Hits), 5)
		}, 0, 0, 30},
		{"absent phrase of common words", func() { f.finds(0, `"green red and and"`) }, 0, 0, 5 * turns},
		{"probe after a new turn", func() {
			store.Turn(store.IDs()[3], "more", "yes")
			f.run(importer.Options{Probe: true})
		}, 1, 1, rowsEach + 5},
	} {
		step.run()
		if opens, reads, decodes := m.opens.Swap(0), m.reads.Swap(0), m.decodes.Swap(0); opens != step.opens || reads != step.reads || decodes > step.decodes {
			t.Errorf("%s: %d opens, %d reads, %d decodes; want %d, %d and at most %d", step.name, opens, reads, decodes, step.opens, step.reads, step.decodes)
		}
	}
}

// stamped is Goose with files that look as the test says.
type stamped struct {
	goose.Source
	stat sources.Stat
}

type stampedStore struct {
	sources.Store
	stat sources.Stat
}

func (s stampedStore) Stat() sources.Stat { return s.stat }

func (s stamped) Stores() []sources.Store {
	return []sources.Store{stampedStore{s.Source.Stores()[0], s.stat}}
}

func TestAStoreReadJustAfterAWriteIsWorthOneMoreProbe(t *testing.T) {
	f := newFixture(t)
	f.goose().Chat("title", "prompt", "reply")
	for _, settled := range []bool{false, true} {
		f.Sources = []sources.Source{stamped{stat: sources.Stat{Exists: true, Token: "same", Settled: settled}}}
		f.run(importer.Options{Probe: true})
		must.Equal(t, "behind", must.Get(f.Behind(t.Context(), f.Sources)), false)
		must.Equal(t, "worth probing", must.Get(f.WorthProbing(t.Context(), f.Sources)), !settled)
	}
}
