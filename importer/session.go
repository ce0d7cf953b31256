package importer

import (
	"errors"
	"slices"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/config"
	"hansard/internal/conversation"
	"hansard/internal/raw"
	"hansard/sources"
)

type outcome int

const (
	unchanged outcome = iota
	added
	updated
	leftOut
)

// session is one session of a store on its way into the archive.
type session struct {
	*pass
	listed sources.Session
	// owners are the logs that have had its key, oldest first, and free the log that the next would get.
	owners []catalog.Log
	free   archive.LogID
	// freeOwner is the number of that next owner. buried is set if an earlier one was forgotten: then there is no next.
	freeOwner int
	buried    bool
}

func (p *pass) newSession(listed sources.Session) *session {
	s := &session{pass: p, listed: listed}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	ownerLog := func(owner int) archive.LogID {
		return archive.LogID{Writer: p.id.Writer, Name: archive.ConversationName(p.source.Name(), p.store.Path(), listed.Key, owner)}
	}
	for s.freeOwner = 1; ; s.freeOwner++ {
		s.free = ownerLog(s.freeOwner)
		if log, exists := p.logs[s.free]; exists {
			s.owners = append(s.owners, log)
		} else if p.stones.HasLog(s.free) {
			s.buried = true
		} else if p.recorded[s.free].Log == "" || p.recorded[ownerLog(s.freeOwner+1)].Log == "" {
			return s // a lost log is begun again only if no later owner took over its key
		}
	}
}

// take archives the session's rows if they differ from its log's head.
func (s *session) take(builder *index.Builder, rows []raw.Row) error {
	if s.excluded(rows) || s.forgotten(rows) {
		s.omit()
		return nil
	}
	state := raw.NewState(rows)
	seen := state.Fingerprint
	if s.archived(seen, seen) {
		return nil
	}
	if blanked, differs := s.permitted(s.free, rows); differs {
		if s.forgotten(blanked) {
			s.omit()
			return nil
		} else if state = raw.NewState(blanked); s.archived(state.Fingerprint, seen) {
			return nil
		}
	}
	switch {
	case !s.recent(rows):
		s.settle(leftOut, archive.LogID{})
	case s.dryRun:
		s.rehearse(rows)
	default:
		err := s.write(builder, state, seen)
		if !isUnreadable(err) {
			return err
		}
		s.skip(err)
	}
	return nil
}

// archived settles the session if a log's head has the fingerprint. seen is its fingerprint in the store.
func (s *session) archived(fingerprint, seen string) bool {
	for _, log := range s.owners {
		if !log.LogDamaged && (log.Fingerprint == fingerprint || log.Seen == fingerprint) {
			s.noteSeen(log, seen)
			s.settle(unchanged, log.ID)
			return true
		}
	}
	return false
}

func (s *session) parts(rows []raw.Row) func(func(conversation.Part) bool) {
	return func(yield func(conversation.Part) bool) {
		for i := len(rows) - 1; i >= 0 && yield(s.source.Decode(rows[i])); i-- {
		}
	}
}

func (s *session) excluded(rows []raw.Row) bool {
	if len(s.Exclude) == 0 {
		return false
	}
	for _, row := range rows {
		if part := s.source.Decode(row); part.Header != nil {
			return config.Config{Exclude: s.Exclude}.Excludes(part.Header.Folder)
		} else if part.Message != nil {
			break
		}
	}
	return false
}

// recent reports whether the session had any activity since the import's cut-off.
func (s *session) recent(rows []raw.Row) bool {
	since := s.options.Since
	if since.IsZero() {
		return true
	}
	active := false
	for part := range s.parts(rows) {
		active = active || part.Message != nil || part.Spend != nil
		if part.Message != nil && !part.Message.Time.Before(since) || part.Spend != nil && part.Spend.At >= since.Unix() ||
			part.Header != nil && !active && !part.Header.CreatedAt.Before(since) {
			return true
		}
	}
	return false
}

func (s *session) rehearse(rows []raw.Row) {
	for part := range s.parts(rows) {
		if part.Damage != "" {
			s.skip(errors.New("would be archived with unreadable rows (" + part.Damage + ")"))
			return
		}
	}
	if len(s.owners) == 0 {
		s.settle(added, s.free)
	} else {
		s.settle(updated, s.owners[len(s.owners)-1].ID)
	}
}

// write appends the state to the log that it continues, or else to a new one. seen is its fingerprint in the store.
func (s *session) write(builder *index.Builder, state raw.State, seen string) error {
	for _, owner := range slices.Backward(s.owners) {
		if written, err := s.writeTo(builder, owner.ID, owner.Header.Owner, state, seen); written || err != nil {
			return err
		}
	}
	if s.buried {
		s.omit()
		return nil
	}
	_, err := s.writeTo(builder, s.free, s.freeOwner, state, seen)
	return err
}

func (s *session) writeTo(builder *index.Builder, id archive.LogID, owner int, state raw.State, seen string) (written bool, err error) {
	d, err := s.derive(builder, id, false)
	if err != nil {
		return false, err
	}
	header := s.header(archive.KindOf(s.listed.Form))
	header.Key, header.Owner, header.Generation = s.listed.Key, owner, max(1, d.identity.Generation)
	d.identity, d.Decode = header, s.source.Decode
	if d.log.Header.Format != 0 {
		d.identity = d.log.Header
	}
	pending, err := d.log.Prepare(s.ctx, state, d.Visitor())
	if err != nil {
		return false, err
	}
	if id != s.free && !d.log.Damaged() && !d.Continues(s.parts(state.Rows)) {
		return false, nil
	}
	result := unchanged
	if pending.Changed() {
		if result = updated; d.log.Length == 0 {
			result = added
		}
		pending.Release = true
		if err := pending.Commit(s.ctx, header, d.recorded.Revision, s.now); err != nil {
			return false, err
		}
	}
	if err := d.finish(seen, s.listed.Probe); err != nil {
		return false, err
	}
	s.settle(result, id)
	return true, nil
}

func (s *session) noteSeen(log catalog.Log, seen string) {
	if (log.Probe != s.listed.Probe || log.Seen != seen && log.Fingerprint != seen) && !s.dryRun {
		s.updating.Lock()
		defer s.updating.Unlock()
		s.update.SetSeen(log.Row, seen, s.listed.Probe)
	}
}

// settle counts the session. One with unreadable rows is reported as skipped, with what was kept.
func (s *session) settle(result outcome, holder archive.LogID) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.holders[s.listed.Key] = holder
	switch damage := s.logs[holder].Damage; {
	case damage != "" && (!s.dryRun || result == unchanged):
		s.addSkip("archived raw, with "+damage, result != unchanged && !s.hadDamage(damage))
	case result == added:
		s.report.Added++
	case result == updated:
		s.report.Updated++
	case result == leftOut:
		s.report.LeftOut++
	default:
		s.report.Unchanged++
	}
	s.advance()
}

// hadDamage reports whether the same rows were unreadable before, however the session has grown since.
func (s *session) hadDamage(damage string) bool {
	return slices.ContainsFunc(s.owners, func(log catalog.Log) bool {
		return conversation.DamageCause(log.Damage) == conversation.DamageCause(damage)
	})
}

// omit leaves the session out, and with it what other tables repeat of it.
func (s *session) omit() {
	s.settle(leftOut, archive.LogID{})
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.omitted = append(s.omitted, s.listed)
}

// skip reports a session that could not be read. What is archived of it stays as it is.
func (s *session) skip(cause error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, harmless := errors.AsType[sources.Skip](cause)
	reason := errorText(cause)
	if len(s.owners) > 0 && !s.dryRun {
		reason, harmless = reason+"; its archived copy is kept", false
	}
	s.failed = s.failed || !harmless
	known := slices.Contains(s.stores[s.id].Skipped, Skip{SourceID: s.listed.ID, Reason: reason, Store: s.store.Path()})
	s.addSkip(reason, !harmless && !known)
	s.advance()
}

func (s *session) addSkip(reason string, isNew bool) {
	s.report.Skipped = append(s.report.Skipped, Skip{SourceID: s.listed.ID, Reason: reason, Store: s.store.Path()})
	s.report.NewDamage = s.report.NewDamage || isNew
}

func (s *session) advance() {
	if s.done++; s.options.Progress != nil {
		s.options.Progress(s.done, s.total)
	}
}
