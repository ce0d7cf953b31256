package remote

import (
	"slices"

	"hansard/archive"
)

const stillTainted = "still holds forgotten bytes, since the rest of it cannot be read here; sync on a machine that has the key and those logs"

// scrub replaces the objects that hold forgotten bytes, whichever machine wrote them.
func (s *run) scrub() error {
	if !s.listedAll && len(s.tainted()) > 0 {
		if err := s.survey(true); err != nil {
			return err
		}
	}
	tainted := s.tainted()
	for i, o := range tainted {
		s.progress("Forgetting", i, len(tainted))
		if s.DryRun {
			s.report.Replaced++
		} else if replaced, err := s.replace(o.objectID, o.Pieces); err != nil {
			return err
		} else if replaced {
			s.report.Replaced++
		} else {
			s.problem(o.String(), stillTainted)
		}
	}
	return nil
}

// tainted returns the objects that hold something forgotten, each with only the pieces that must stay.
func (s *run) tainted() (tainted []object) {
	if len(s.local.tombstones.Files) == 0 {
		return nil
	}
	held := holdings(s.sound())
	for _, o := range s.journal.sorted() {
		if live := s.live(o.Pieces, held); len(live) < len(o.Pieces) {
			tainted = append(tainted, object{o.objectID, live})
		}
	}
	return tainted
}

func (s *run) live(pieces []piece, held map[archive.LogID]editions) []piece {
	return slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool {
		return s.local.tombstones.HasLog(p.id()) || held[p.id()].superseded(p)
	})
}

// replace puts an object with the given pieces in another's slot, and only then deletes that one.
// It does nothing if it cannot get them all.
func (s *run) replace(old objectID, pieces []piece) (replaced bool, err error) {
	if !s.hasSuccessor(old, pieces) {
		parts, err := s.gather(old, pieces)
		if err != nil || len(parts) < len(pieces) {
			return false, err
		}
		o, data, err := s.keys.pack(old.slot, parts)
		if err == nil {
			err = s.send(o, data)
		}
		if err != nil {
			return false, err
		} else if o.objectID == old {
			delete(s.faulty, old) // without encryption, the same pieces make the same object
			return true, nil
		}
	}
	if old.Sum != "" {
		if err := s.store.delete(s.ctx, old.String()); err != nil {
			return false, err
		}
	}
	s.journal.drop(old)
	delete(s.faulty, old)
	return true, nil
}

// hasSuccessor reports whether another machine, or a run that was cut short, has already put the replacement there.
func (s *run) hasSuccessor(old objectID, pieces []piece) bool {
	for id, o := range s.journal.objects {
		if id.slot == old.slot && id != old && s.faulty[id] == nil && slices.Equal(o.Pieces, pieces) {
			return true
		}
	}
	return false
}

// gather takes pieces from the logs here, and if any is lacking from the object.
func (s *run) gather(from objectID, pieces []piece) (parts []part, err error) {
	for _, p := range pieces {
		if part, ok, err := matching(s.archive.Archive, p); err != nil {
			return nil, err
		} else if ok {
			parts = append(parts, part)
		}
	}
	if len(parts) == len(pieces) || s.faulty[from] != nil {
		return parts, nil
	}
	all, err := s.readObject(s.ctx, s.journal.objects[from])
	if err != nil {
		return parts, s.excuse(from, err)
	}
	return slices.DeleteFunc(all, func(p part) bool { return !slices.Contains(pieces, p.piece) }), nil
}
