package remote

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"hansard/archive"
)

// push uploads what the logs hold past their acknowledged offsets.
func (s *run) push() error {
	pieces := s.unpushed()
	batches := batch(pieces, s.objectSize)
	if s.DryRun {
		s.report.Pushed.Logs, s.report.Pushed.Objects = len(pieces), len(batches)
		for _, p := range pieces {
			s.report.Pushed.Bytes += p.size()
		}
		return nil
	}
	if len(batches) > 0 && s.local.writer == "" {
		if err := s.archive.Locked(s.ctx, func() (err error) {
			s.local.writer, err = s.archive.Archive.EnsureWriter()
			return err
		}); err != nil {
			return err
		}
	}
	return s.upload(batches)
}

// unpushed returns a piece for each log of which the remote lacks something. That includes other
// writers' logs, so a home that has moved, or a new remote, ends up with the whole archive.
// Stores come last, and not at all if a log that they refer to is left out.
func (s *run) unpushed() (pieces []piece) {
	held, narrowed := holdings(s.journal.sorted()), map[string]bool{}
	for _, id := range slices.SortedFunc(maps.Keys(s.local.logs), storesLast) {
		log, from := s.local.logs[id], int64(0)
		if same := held[id].named(log.edition); same != nil {
			from = same.reach
		}
		switch best := held[id].best(); {
		case from >= log.length || s.local.tombstones.HasLog(id):
		case log.Relayed && best != nil && (log.damaged || best.name != log.edition && log.compare(best.standing) <= 0):
		case tooOld(log.active, s.Since) || id.IsStore() && narrowed[id.Writer]:
			narrowed[id.Writer] = true
		default:
			pieces = append(pieces, piece{Writer: id.Writer, Log: id.Name, Edition: log.edition, From: from, To: log.length, standing: log.standing, Active: log.active})
		}
	}
	return pieces
}

// storesLast counts on "store-" sorting behind every hexadecimal name.
func storesLast(a, b archive.LogID) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Writer, b.Writer))
}

// batch fills objects with pieces, and cuts those that are larger than an object.
func batch(pieces []piece, size int64) (batches [][]piece) {
	room := int64(0)
	for _, rest := range pieces {
		for rest.size() > 0 {
			next := rest
			next.To = min(rest.To, rest.From+size)
			next.More, rest.From = next.To < rest.To, next.To
			if next.size() > room || len(batches[len(batches)-1]) == maxPieces {
				batches, room = append(batches, nil), size
			}
			batches[len(batches)-1], room = append(batches[len(batches)-1], next), room-next.size()
		}
	}
	return batches
}

// upload packs objects ahead, but sends one at a time: a gap in a machine's numbers then always means a loss.
func (s *run) upload(batches [][]piece) error {
	type job struct {
		at     slot
		pieces []piece
	}
	type packed struct {
		object
		data []byte
	}
	writer, jobs := s.local.writer, make([]job, len(batches))
	for i, pieces := range batches {
		jobs[i] = job{slot{writer, s.last[writer] + int64(i) + 1}, pieces}
	}
	return parallel(s.ctx, jobs, concurrentObjects, func(_ context.Context, j job) (p packed, err error) {
		parts, err := s.readPieces(j.pieces)
		if err == nil {
			p.object, p.data, err = s.keys.pack(j.at, parts)
		}
		return p, err
	}, func(_ job, p packed, err error) error {
		if s.progress("Pushing", s.report.Pushed.Objects, len(jobs)); err != nil {
			return err
		} else if err := s.send(p.object, p.data); err != nil {
			return err
		}
		s.report.Pushed.count(p.Pieces)
		return nil
	})
}

// readPieces leaves out a log that a forget has just removed or rewritten. The next sync sees to that.
func (s *run) readPieces(pieces []piece) (parts []part, err error) {
	for _, p := range pieces {
		if part, err := readPiece(s.archive.Archive, p); err == nil {
			parts = append(parts, part)
		} else if !errors.Is(err, errNotHere) {
			return nil, err
		}
	}
	return parts, nil
}

// send advances the acknowledged offsets, once the store has confirmed the bytes.
func (s *run) send(o object, data []byte) error {
	if err := s.store.put(s.ctx, o.String(), data); err != nil {
		return err
	}
	s.last[o.Machine] = max(s.last[o.Machine], o.Number)
	s.journal.add(o)
	return s.saveJournal()
}
