package remote

import (
	"context"
	"errors"
	"maps"
	"slices"

	"hansard/archive"
)

const (
	tombstonesFolder = "tombstones/"
	tombstoneLength  = 32
)

// tombstoneName is the same on every machine, and says nothing to one without the public key.
func (k keys) tombstoneName(data []byte) string {
	salt := ""
	if k.public != nil {
		salt = k.public.String()
	}
	return checksum(append([]byte(salt), data...))[:tombstoneLength]
}

// exchangeTombstones applies the remote's tombstones here, and sends those that it lacks.
func (s *run) exchangeTombstones() error {
	names, err := s.store.list(s.ctx, tombstonesFolder, "")
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !isHex(name, tombstoneLength) })
	if err := s.fetchTombstones(names); err != nil {
		return err
	}
	if s.buried = names; !s.Push && !s.Repair {
		return nil
	}
	return s.sendTombstones()
}

func (s *run) sendTombstones() error {
	own := s.ownTombstones()
	for _, name := range s.buried {
		delete(own, name)
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if err := s.sendTombstone(own[name]); err != nil {
			return err
		}
		s.buried = append(s.buried, name)
	}
	return nil
}

func (s *run) ownTombstones() map[string][]byte {
	own := map[string][]byte{}
	for _, data := range s.local.tombstones.Files {
		own[s.keys.tombstoneName(data)] = data
	}
	return own
}

func (s *run) sendTombstone(data []byte) error {
	if s.report.Pushed.Tombstones++; s.DryRun {
		return nil
	}
	sealed, err := s.keys.sealNote(data)
	if err != nil {
		return err
	}
	return s.store.put(s.ctx, tombstonesFolder+s.keys.tombstoneName(data), sealed)
}

// fetchTombstones reads the new ones, and in an audit all.
func (s *run) fetchTombstones(names []string) error {
	own := s.ownTombstones()
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return own[name] != nil && !s.Audit })
	var fetched [][]byte
	err := parallel(s.ctx, names, concurrentRequests, s.fetchTombstone, func(name string, data []byte, err error) error {
		if errors.Is(err, errAltered) {
			if s.problem(tombstonesFolder+name, err.Error()); s.Repair && own[name] != nil {
				s.report.Problems[len(s.report.Problems)-1].Repaired = true
				return s.sendTombstone(own[name])
			}
			return nil
		} else if err == nil && own[name] == nil {
			fetched = append(fetched, data)
		}
		return err
	})
	if err != nil || len(fetched) == 0 {
		return err
	}
	s.report.Pulled.Tombstones = len(fetched)
	return s.bury(fetched)
}

func (s *run) fetchTombstone(ctx context.Context, name string) ([]byte, error) {
	sealed, err := s.store.get(ctx, tombstonesFolder+name, maxNote)
	if err != nil {
		return nil, err
	}
	data, err := s.keys.openNote(sealed)
	if err != nil {
		return nil, err
	} else if s.keys.tombstoneName(data) != name {
		return nil, alteredf("it was written under another name")
	}
	// One of a newer format stops the sync, which might otherwise send what it forbids.
	err = new(archive.Tombstones).Add(data)
	if _, newer := errors.AsType[*archive.NewerFormatError](err); err != nil && !newer {
		err = alteredf("it is no tombstone")
	}
	return data, err
}

func (s *run) bury(tombstones [][]byte) error {
	if s.DryRun {
		for _, data := range tombstones {
			if err := s.local.tombstones.Add(data); err != nil {
				return err
			}
		}
		return nil
	}
	return s.change(func() error {
		for _, data := range tombstones {
			if err := s.archive.Archive.AddTombstone(data); err != nil {
				return err
			}
		}
		return s.archive.CatchUpLocked(s.ctx)
	})
}
