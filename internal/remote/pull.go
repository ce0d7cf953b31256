package remote

import (
	"context"
	"errors"
	"maps"
	"slices"

	"hansard/archive"
)

// writeEvery bounds what one hold of the archive's lock writes and indexes, and so how long an import can wait.
const writeEvery = 12 << 20

// fetch is what one log is to get: pieces that join up, from what this machine has to the end of a revision.
type fetch struct {
	id      archive.LogID
	edition string
	links   []link
	// had is the log as it is here, if it is.
	had localLog
	// data has the bytes of each link, once they have come.
	data    [][]byte
	awaited int
}

func (f *fetch) from() int64 { return f.links[0].From }

func (f *fetch) size() int64 { return f.links[len(f.links)-1].To - f.from() }

// pull fetches what the remote has beyond the logs here.
func (s *run) pull() error {
	p := &puller{run: s, wanted: map[objectID][]*fetch{}, incomplete: map[string]bool{}}
	p.plan()
	if s.DryRun {
		s.report.Pulled.Objects = len(p.wanted)
		return nil
	}
	ids, done := slices.SortedFunc(maps.Keys(p.wanted), objectID.compare), 0
	err := parallel(s.ctx, s.known(ids), concurrentObjects, s.readObject, func(o object, parts []part, err error) error {
		s.progress("Pulling", done, len(ids))
		if done++; err != nil {
			return s.excuse(o.objectID, err)
		}
		s.report.Pulled.Objects++
		return p.receive(o.objectID, parts)
	})
	if err != nil {
		return errors.Join(err, p.write())
	}
	return p.finish()
}

func (s *run) known(ids []objectID) (objects []object) {
	for _, id := range ids {
		objects = append(objects, s.journal.objects[id])
	}
	return objects
}

// readObject checks an object against its name, and with the key each piece against the manifest.
func (s *run) readObject(ctx context.Context, o object) (parts []part, err error) {
	packed, fetched := s.fetched[o.objectID]
	if !fetched {
		if packed, err = s.store.get(ctx, o.String(), maxObject); err != nil {
			return nil, err
		}
	}
	if err := o.check(packed); err != nil || !s.keys.canRead() {
		return nil, err
	}
	return s.keys.unpack(o, packed)
}

// sound returns the known objects that this run has found no fault with.
func (s *run) sound() []object {
	return slices.DeleteFunc(s.journal.sorted(), func(o object) bool { return s.faulty[o.objectID] != nil })
}

type puller struct {
	*run
	fetches []*fetch
	wanted  map[objectID][]*fetch
	// ready have all their bytes, which come to readyBytes.
	ready      []*fetch
	readyBytes int64
	// incomplete are the writers of which some log stays behind. Their stores' logs wait, since they would refer to what is not here.
	incomplete map[string]bool
}

func (p *puller) plan() {
	for id := range p.faulty {
		p.incomplete[id.Machine] = true
	}
	held := holdings(p.sound())
	for _, id := range slices.SortedFunc(maps.Keys(held), storesLast) {
		f := p.planLog(id, held[id])
		if f == nil {
			continue
		}
		p.fetches, f.data, f.awaited = append(p.fetches, f), make([][]byte, len(f.links)), len(f.links)
		for _, link := range f.links {
			if !slices.Contains(p.wanted[link.in], f) {
				p.wanted[link.in] = append(p.wanted[link.in], f)
			}
		}
		if p.DryRun {
			p.count(f)
		}
	}
}

func (p *puller) planLog(id archive.LogID, all editions) *fetch {
	best, had := all.best(), p.local.logs[id]
	if best == nil || p.local.tombstones.HasLog(id) || id.IsStore() && p.incomplete[id.Writer] {
		return nil
	}
	from := had.length
	if had.length > 0 && had.edition != best.name {
		if !had.Relayed || had.compare(best.standing) > 0 {
			return nil
		}
		from = 0
	}
	if from >= best.length {
		return nil
	} else if tooOld(best.active, p.Since) {
		p.incomplete[id.Writer] = true
		return nil
	}
	links := slices.DeleteFunc(slices.Clone(best.chain), func(l link) bool { return l.To <= from || l.To > best.length })
	return &fetch{id: id, edition: best.name, links: links, had: had}
}

func (p *puller) count(f *fetch) {
	p.report.Pulled.Logs++
	p.report.Pulled.Bytes += f.size()
}

func (p *puller) receive(in objectID, parts []part) error {
	data := make(map[piece][]byte, len(parts))
	for _, part := range parts {
		data[part.piece] = part.data
	}
	for _, f := range p.wanted[in] {
		for i, link := range f.links {
			if link.in == in {
				f.data[i] = slices.Clone(data[link.piece]) // or it would pin the whole object
				f.awaited--
			}
		}
		if f.awaited == 0 && !f.id.IsStore() {
			p.enqueue(f)
		}
	}
	if p.readyBytes < writeEvery {
		return nil
	}
	return p.write()
}

func (p *puller) enqueue(f *fetch) {
	p.ready, p.readyBytes = append(p.ready, f), p.readyBytes+f.size()
}

// finish writes the rest, and with it the stores' logs of the writers whose other logs have all come.
func (p *puller) finish() error {
	for _, f := range p.fetches {
		if f.awaited > 0 {
			p.incomplete[f.id.Writer] = true
		} else if f.id.IsStore() {
			p.enqueue(f)
		}
	}
	return p.write()
}

func (p *puller) write() error {
	ready := p.ready
	if p.ready, p.readyBytes = nil, 0; len(ready) == 0 {
		return nil
	}
	return p.change(func() error {
		a := p.archive.Archive
		// A forget may have come since the plan.
		tombstones, err := a.Tombstones()
		if err != nil {
			return err
		}
		var written []archive.LogID
		for _, f := range ready {
			if tombstones.HasLog(f.id) || f.id.IsStore() && p.incomplete[f.id.Writer] {
				continue
			} else if ok, err := p.writeLog(f); err != nil {
				return err
			} else if ok {
				written = append(written, f.id)
			}
		}
		if err := a.Flush(written); err != nil {
			return err
		}
		return p.archive.CatchUpLocked(p.ctx, written...)
	})
}

// writeLog takes bytes that the archive refuses for a problem of that log alone.
func (p *puller) writeLog(f *fetch) (written bool, err error) {
	data := make([]byte, 0, f.size())
	for i, link := range f.links {
		data = append(data, f.data[i][f.from()+int64(len(data))-link.From:]...)
	}
	f.data = nil
	a, graft := p.archive.Archive, archive.Graft{Edition: f.edition, From: f.from(), Data: data, Keep: f.had.length, Replaces: f.had.edition}
	if err = a.Graft(p.ctx, f.id, graft); err == nil {
		p.count(f)
		return true, nil
	} else if !errors.Is(err, archive.ErrMisfit) {
		return false, err
	}
	p.incomplete[f.id.Writer] = true
	p.problem(a.Path(f.id), "is left as it is: "+err.Error())
	return false, nil
}
