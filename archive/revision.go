package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hansard/internal/raw"
)

// Revision is one state of a log, whose rows are read on demand. It serves one goroutine.
type Revision struct {
	Commit
	// Lost counts the rows that it lists and that damage has taken.
	Lost int
	// whole is set if the rows hash to the commit's fingerprint, and hollow if a table has lost them all.
	whole, hollow bool
	log           *Log
	tables        map[string][]Location
}

// Tables names the tables that have rows.
func (r *Revision) Tables() []string { return slices.Sorted(maps.Keys(r.tables)) }

// Each visits a table's rows in order, until visit fails.
func (r *Revision) Each(table string, visit func(raw.Row) error) error {
	for _, at := range r.tables[table] {
		row, err := r.log.Row(at)
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Whole reports whether the revision has every row that its fingerprint covers, and no other.
func (r *Revision) Whole() bool { return r.whole }

// ErrNoRevision is a log of which nothing usable is left.
var ErrNoRevision = errors.New("its log is missing or too damaged")

// Recorded returns the state that a store's log recorded: a whole revision with that fingerprint, in
// this log or in another writer's log of the same session. If there is none, exact is false and the
// revision is the nearest thing left. A record with no fingerprint asks by number alone.
func (a Archive) Recorded(ctx context.Context, id LogID, record SessionRecord) (revision *Revision, exact bool, err error) {
	if !id.Valid() {
		return nil, false, fmt.Errorf("%q is not the name of a log", id.Name)
	}
	if revision, err = a.sameState(ctx, id, record); revision != nil || err != nil {
		return revision, true, err
	}
	if revision, err = a.otherWriters(ctx, id, record); revision != nil || err != nil {
		return revision, true, err
	}
	revision, err = a.choose(ctx, id, func(Header, Commit) bool { return true }, func(next, best *Revision) bool {
		return next.nearness(record.Revision) > best.nearness(record.Revision)
	})
	if revision == nil && err == nil {
		err = ErrNoRevision
	}
	return revision, false, err
}

func (a Archive) sameState(ctx context.Context, id LogID, record SessionRecord) (*Revision, error) {
	return a.choose(ctx, id, func(header Header, commit Commit) bool {
		// Blanking a secret changes fingerprints, under a new generation, and keeps the numbers.
		byNumber := record.Fingerprint == "" || header.Generation > record.Generation
		return byNumber && commit.Revision == record.Revision || commit.Fingerprint == record.Fingerprint
	}, func(next, best *Revision) bool { return best == nil && next.whole })
}

func (a Archive) otherWriters(ctx context.Context, id LogID, record SessionRecord) (*Revision, error) {
	sizes, err := a.Sizes()
	for other := range sizes {
		if other.Name != id.Name || other == id {
			continue
		}
		found, _ := a.choose(ctx, other, func(_ Header, commit Commit) bool { return commit.Fingerprint == record.Fingerprint },
			func(next, _ *Revision) bool { return next.whole })
		if found != nil {
			return found, nil
		}
	}
	return nil, err
}

// nearness ranks stand-ins for a lost revision: what is left of itself, then the latest whole one
// before it, then the first whole one after it, then any remains.
func (r *Revision) nearness(wanted int) int64 {
	const rank = 1 << 40
	switch {
	case r == nil || r.hollow:
		return 0
	case r.Revision == wanted:
		return 4 * rank
	case r.whole && r.Revision < wanted:
		return 3*rank + int64(r.Revision)
	case r.whole:
		return 2*rank - int64(r.Revision)
	}
	return 1 + int64(r.Revision)
}

// choose replays a log and keeps, of the revisions to consider, the last that was better than the best before it.
func (a Archive) choose(ctx context.Context, id LogID, consider func(Header, Commit) bool, better func(next, best *Revision) bool) (best *Revision, err error) {
	log, err := a.Open(id)
	if err != nil {
		return nil, err
	}
	var digests Digests
	places := map[rowNumber]Location{}
	err = log.Replay(ctx, Visitor{
		Row: func(row StoredRow) {
			digests.Add(row)
			places[rowNumber{row.Table, row.Number}] = row.At
		},
		Commit: func(commit Commit, tables []TableRows) {
			if !consider(log.Header, commit) {
				return
			}
			fingerprint, lost := digests.Fingerprint(tables)
			next := &Revision{Commit: commit, Lost: lost, whole: lost == 0 && fingerprint == commit.Fingerprint, log: log}
			if next.locate(tables, places); better(next, best) {
				best = next
			}
		},
	})
	return best, err
}

func (r *Revision) locate(tables []TableRows, places map[rowNumber]Location) {
	r.tables = map[string][]Location{}
	for _, table := range tables {
		for _, number := range table.Numbers {
			if at, found := places[rowNumber{table.Table, number}]; found {
				r.tables[table.Table] = append(r.tables[table.Table], at)
			}
		}
		r.hollow = r.hollow || len(table.Numbers) > 0 && r.tables[table.Table] == nil
	}
}
