package remote

// secedeIfDoubled gives this home a new id if the remote has bytes under the old one that were not
// written here. That is a cloned machine or a home put back from a backup, which the writers file cannot tell.
func (s *run) secedeIfDoubled(learned []object) error {
	for _, o := range learned {
		for _, p := range o.Pieces {
			if foreign, err := s.writtenElsewhere(p); err != nil {
				return err
			} else if foreign {
				return s.secede()
			}
		}
	}
	return nil
}

func (s *run) writtenElsewhere(p piece) (bool, error) {
	if p.Writer != s.local.writer || s.local.tombstones.HasLog(p.id()) {
		return false, nil
	}
	if log, exists := s.local.logs[p.id()]; exists && log.edition != p.Edition {
		return p.Revision > log.Revision, nil
	}
	_, same, err := matching(s.archive.Archive, p)
	return !same, err
}

func (s *run) secede() error {
	if s.report.Seceded = true; s.DryRun {
		return nil
	}
	return s.change(func() error {
		if err := s.archive.Archive.Secede(); err != nil {
			return err
		}
		return s.archive.CatchUpLocked(s.ctx)
	})
}
