package importer

import (
	"context"
	"maps"
	"slices"

	"hansard/archive"
	"hansard/internal/raw"
)

// purge applies tombstones to the logs. It needs no catalog, and each step can be done twice, so it can stop anywhere.
type purge struct {
	*Importer
	Forgotten
	ctx    context.Context
	stones *archive.Tombstones
	*survey
	// generations has each conversation's log as it now stands.
	generations map[archive.LogID]int
}

func (im *Importer) newPurge(ctx context.Context) (*purge, error) {
	// A tombstone that cannot be read must not keep the others from being applied. Import and verify report it.
	stones, _ := im.Archive.Tombstones()
	survey, err := im.survey(ctx)
	return &purge{Importer: im, ctx: ctx, stones: stones, survey: survey, generations: map[archive.LogID]int{}}, err
}

func (p *purge) run() error {
	var kept []archive.LogID
	for _, id := range p.conversations {
		if p.stones.HasLog(id) {
			p.Removed = append(p.Removed, id)
		} else {
			kept = append(kept, id)
		}
	}
	if err := p.Archive.Remove(p.Removed); err != nil {
		return err
	}
	if err := p.purgeConversations(kept); err != nil {
		return err
	}
	for _, id := range p.stores {
		if err := p.purgeStore(id); err != nil {
			return err
		}
	}
	p.Removed, p.Rewritten = sortedIDs(p.Removed), sortedIDs(p.Rewritten)
	return p.Archive.Remove(nil)
}

// subject describes a log, or what its store recorded of it if it cannot be read.
func (p *purge) subject(id archive.LogID) subject {
	s := subject{log: id, header: p.identity(id)}
	if log, header, err := p.open(id); err == nil {
		s.header = header
		note := p.noter(&s)
		_ = log.Replay(p.ctx, archive.Visitor{Row: func(row archive.StoredRow) { note(row.Row) }}) // the caller sees an interrupt
	}
	return s
}

func (p *purge) purgeConversations(logs []archive.LogID) error {
	type result struct {
		id              archive.LogID
		generation      int
		copy            *subject
		torn, rewritten bool
		unreadable      error
	}
	var results lockedList[result]
	err := eachLog(p.ctx, logs, func(id archive.LogID) error {
		log, header, err := p.open(id)
		if err != nil {
			results.add(result{unreadable: err})
			return nil
		}
		found := p.inspect(p.ctx, p.stones, log, header)
		// Bytes that cannot be read may still give away what is to be forgotten.
		wipe := log.Opaque() && (!p.stones.Blanker.Empty() || p.stones.HasKey(keyID, header.Source, header.Key.ID))
		done := result{id: id, generation: header.Generation, copy: found.copy, torn: wipe && log.Length == 0}
		if found.copy == nil && !done.torn && (found.edits || wipe) {
			done.rewritten, done.generation, err = true, max(1, header.Generation)+1, p.rewrite(id, nil)
		}
		results.add(done)
		return err
	})
	if err != nil {
		return err
	}
	var copies []subject
	var gone []archive.LogID
	for _, done := range results.items {
		switch p.generations[done.id] = done.generation; {
		case done.unreadable != nil:
			p.Unreadable = append(p.Unreadable, done.unreadable)
		case done.copy != nil:
			copies, gone, p.Removed = append(copies, *done.copy), append(gone, done.id), append(p.Removed, done.id)
		case done.torn:
			gone = append(gone, done.id)
		case done.rewritten:
			p.Rewritten = append(p.Rewritten, done.id)
		}
	}
	if err := p.buryCopies(p.ctx, p.stones, copies); err != nil {
		return err
	}
	return p.Archive.Remove(gone)
}

func (p *purge) rewrite(id archive.LogID, session func(archive.SessionRecord) (archive.SessionRecord, bool)) error {
	log, header, err := p.open(id)
	if err != nil {
		return err
	}
	edit := p.rowEdit(p.stones, id, header.Source)
	return p.Archive.Rewrite(p.ctx, log, header, archive.Edit{Session: session, Row: func(row raw.Row) (raw.Row, bool) {
		edited, keep, _ := edit(row)
		return edited, keep
	}})
}

func (p *purge) purgeStore(id archive.LogID) error {
	log, header, err := p.open(id)
	if err != nil {
		p.Unreadable = append(p.Unreadable, err)
		return nil
	}
	inspector, refresh, outdated := p.newInspector(p.stones, id, header), p.refresher(id.Writer), false
	err = log.Replay(p.ctx, archive.Visitor{Row: inspector.row, Snapshot: func(snapshot archive.Snapshot) {
		inspector.snapshot(snapshot)
		outdated = outdated || slices.ContainsFunc(snapshot.Sessions, func(s archive.SessionRecord) bool { return refresh(s) != s })
	}})
	if err != nil || !inspector.edits && !outdated && !log.Opaque() {
		return err
	}
	p.Rewritten = append(p.Rewritten, id)
	return p.rewrite(id, func(session archive.SessionRecord) (archive.SessionRecord, bool) {
		return refresh(session), !p.stones.HasLog(archive.LogID{Writer: id.Writer, Name: session.Log})
	})
}

// refresher returns a function that restates a session record in terms of its log's present generation.
func (p *purge) refresher(writer string) func(archive.SessionRecord) archive.SessionRecord {
	type rewritten struct {
		commits map[int]archive.Commit
		size    int64
	}
	read := map[archive.LogID]rewritten{}
	return func(session archive.SessionRecord) archive.SessionRecord {
		id := archive.LogID{Writer: writer, Name: session.Log}
		if session.Generation >= p.generations[id] {
			return session
		}
		now, known := read[id]
		if !known {
			now.commits = map[int]archive.Commit{}
			if log, err := p.Archive.Open(id); err == nil {
				now.size = log.Size
				_ = log.Replay(p.ctx, archive.Visitor{Commit: func(c archive.Commit, _ []archive.TableRows) { // the caller's own replay sees an interrupt
					if !c.Salvaged {
						now.commits[c.Revision] = c
					}
				}})
			}
			read[id] = now
		}
		commit, found := now.commits[session.Revision]
		switch {
		case found:
			session.Length, session.Fingerprint = commit.End, commit.Fingerprint
		case writer != p.writer:
			return session // that revision has not arrived here
		case slices.ContainsFunc(slices.Collect(maps.Keys(now.commits)), func(n int) bool { return n > session.Revision }):
			session.Length = 0
		default:
			session.Length = now.size
		}
		session.Generation = p.generations[id]
		return session
	}
}
