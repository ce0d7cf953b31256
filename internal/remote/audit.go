package remote

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// audit reads every object, and compares SHA-256 from its name down to the bytes in the logs here.
func (s *run) audit() error {
	objects, done := s.sound(), 0
	err := parallel(s.ctx, objects, concurrentObjects, s.readObject, func(o object, parts []part, err error) error {
		s.progress("Auditing", done, len(objects))
		if done++; err != nil {
			return s.excuse(o.objectID, err)
		}
		s.report.Audited.Objects++
		return s.compareLogs(o, parts)
	})
	if err != nil {
		return err
	}
	if s.Repair {
		if err := s.repair(); err != nil {
			return err
		}
	}
	s.auditChains()
	for _, o := range s.tainted() {
		s.problem(o.String(), "holds forgotten bytes, which the next `hansard sync` removes")
	}
	s.report.Unpushed = len(s.unpushed())
	return nil
}

// compareLogs takes no parts on a machine that cannot read them. The manifest's sums serve it as well.
func (s *run) compareLogs(o object, parts []part) error {
	a := s.archive.Archive
	for i, p := range o.Pieces {
		s.report.Audited.Bytes += p.size()
		here, err := readPiece(a, p)
		if errors.Is(err, errNotHere) || err == nil && (p.To > s.local.logs[p.id()].length || checksum(here.data) == p.Sum) {
			continue
		} else if err != nil {
			return err
		}
		problem := Problem{Name: a.Path(p.id()), Fault: fmt.Sprintf("differs in bytes %d to %d from %s", p.From, p.To, o)}
		if s.Repair && parts != nil {
			if problem.Repaired, err = s.mend(parts[i]); err != nil {
				return err
			}
		}
		s.report.Problems = append(s.report.Problems, problem)
	}
	return nil
}

func (s *run) mend(p part) (mended bool, err error) {
	err = s.change(func() (err error) {
		if mended, err = s.archive.Archive.Mend(s.ctx, p.id(), p.Edition, p.From, p.data); err != nil {
			return err
		}
		return s.archive.CatchUpLocked(s.ctx, p.id())
	})
	return mended, err
}

// auditChains names the logs that could not be put together from the remote alone.
func (s *run) auditChains() {
	held := holdings(s.journal.sorted())
	for _, id := range slices.SortedFunc(maps.Keys(held), storesLast) {
		if s.local.tombstones.HasLog(id) {
			continue
		}
		s.report.Audited.Logs++
		if e := held[id][0]; e.reach < e.end && s.keys.canRead() {
			s.problem("the log "+id.String(), fmt.Sprintf("is missing from byte %d on; sync on a machine that has it", e.reach))
		}
	}
}

// repair writes missing and altered objects again from the logs here.
func (s *run) repair() error {
	held := holdings(s.sound())
	for _, id := range s.sortedFaulty() {
		fault := s.faulty[id]
		o, known := s.journal.objects[id]
		// An object whose manifest is lost gives way to an empty one. What it held is then past the
		// acknowledged offsets of every machine, and whichever has it sends it again. One that is
		// still there is given up only by the machine that wrote it, which has all it held.
		if !errors.Is(fault, errMissing) && (!errors.Is(fault, errAltered) || !known && id.Machine != s.local.writer) {
			continue
		}
		if replaced, err := s.replace(id, s.live(o.Pieces, held)); err != nil {
			return err
		} else if replaced {
			s.report.Problems = append(s.report.Problems, Problem{Name: id.name(), Fault: fault.Error(), Repaired: true})
		}
	}
	return s.push()
}
