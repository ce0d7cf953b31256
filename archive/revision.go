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

type hashedRow struct {
	at     Location
	digest raw.Digest
}

// choose replays a log and keeps, of the revisions to consider, the last that was better than the best before it.
func (a Archive) choose(ctx context.Context, id LogID, consider func(Header, Commit) bool, better func(next, best *Revision) bool) (best *Revision, err error) {
	log, err := a.Open(id)
	if err != nil {
		return nil, err
	}
	var hasher raw.Hasher
	rows := map[string]map[int32]hashedRow{}
	err = log.Replay(ctx, Visitor{
		Row: func(row StoredRow) {
			if rows[row.Table] == nil {
				rows[row.Table] = map[int32]hashedRow{}
			}
			rows[row.Table][row.Number] = hashedRow{row.At, hasher.Digest(row.Row)}
		},
		Commit: func(commit Commit, tables []TableRows) {
			if !consider(log.Header, commit) {
				return
			}
			if next := newRevision(log, commit, tables, rows); better(next, best) {
				best = next
			}
		},
	})
	return best, err
}

func newRevision(log *Log, commit Commit, tables []TableRows, rows map[string]map[int32]hashedRow) *Revision {
	r := &Revision{Commit: commit, log: log, tables: map[string][]Location{}}
	digests := map[string][]raw.Digest{}
	for _, table := range tables {
		for _, number := range table.Numbers {
			if row, found := rows[table.Table][number]; found {
				r.tables[table.Table] = append(r.tables[table.Table], row.at)
				digests[table.Table] = append(digests[table.Table], row.digest)
			} else {
				r.Lost++
			}
		}
		r.hollow = r.hollow || len(table.Numbers) > 0 && r.tables[table.Table] == nil
	}
	r.whole = raw.Fingerprint(digests) == commit.Fingerprint
	return r
}
