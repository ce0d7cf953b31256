package importer

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
	"hansard/internal/raw"
	"hansard/sources"
)

// The kinds of key in a tombstone. docs/safety.md says what each is made of.
const (
	keyID       = "id"
	keyCreated  = "created"
	keyMessage  = "message"
	keyFile     = "file"
	keyMigrated = "migrated"
	keySession  = "session"
	keyTwin     = "twin"
	keyThread   = "thread"
)

// witnesses is how many messages from each end of a conversation serve to know a copy of it.
const witnesses = 8

// subject is a conversation as far as a tombstone needs it.
type subject struct {
	log     archive.LogID
	header  archive.Header
	marks   []conversation.Mark
	threads []string
}

func storeOf(id archive.LogID, header archive.Header) archive.LogID {
	return archive.LogID{Writer: id.Writer, Name: archive.StoreName(header.Source, header.Store)}
}

func markText(mark conversation.Mark) string { return strconv.FormatUint(uint64(mark), 16) }

// bury adds the subject to a tombstone. A memory file is known by its log alone, since machines share paths.
func (s subject) bury(t *archive.Tombstone) {
	t.Logs = append(t.Logs, s.log.String())
	source, key, store := s.header.Source, s.header.Key, storeOf(s.log, s.header).String()
	if key.Form == sources.Memory || key.Form == "" {
		return
	}
	add := func(parts ...string) { t.Keys = append(t.Keys, archive.TombstoneKey(parts...)) }
	add(keyID, source, key.ID)
	if key.Form == sources.Database {
		add(keyCreated, source, key.ID, key.Created)
		add(keySession, store, key.ID)
	} else {
		add(keyTwin, store, key.ID)
	}
	for _, thread := range s.threads {
		add(keyThread, thread)
	}
	for i, mark := range s.marks {
		if i >= witnesses && i < len(s.marks)-witnesses {
			continue
		}
		// A migration from a file to a database gives messages new ids, and the session a new time of creation.
		if add(keyFile, source, key.ID, markText(mark.Content())); key.Form == sources.File {
			add(keyMigrated, source, key.ID, markText(mark.Content()))
		} else {
			add(keyMessage, source, key.ID, key.Created, markText(mark))
		}
	}
}

// copyOfForgotten knows the twins of one store, a file and a database session, by their id. Any other
// copy needs a shared message, since two machines can give one id and second to different sessions.
func (s subject) copyOfForgotten(stones *archive.Tombstones) bool {
	source, key, store := s.header.Source, s.header.Key, storeOf(s.log, s.header).String()
	if key.Form == sources.File && stones.HasKey(keySession, store, key.ID) || key.Form == sources.Database && stones.HasKey(keyTwin, store, key.ID) {
		return true
	}
	return slices.ContainsFunc(s.marks, func(mark conversation.Mark) bool {
		if key.Form == sources.File {
			return stones.HasKey(keyFile, source, key.ID, markText(mark.Content()))
		}
		return stones.HasKey(keyMessage, source, key.ID, key.Created, markText(mark)) || stones.HasKey(keyMigrated, source, key.ID, markText(mark.Content()))
	})
}

func (im *Importer) ties(source string) func(raw.Row) (session, thread string) {
	for _, candidate := range im.Sources {
		if tied, ok := candidate.(sources.Tied); ok && candidate.Name() == source {
			return tied.Ties
		}
	}
	return func(raw.Row) (string, string) { return "", "" }
}

// noter returns a function that adds to the subject what one of its rows holds.
func (im *Importer) noter(s *subject) func(raw.Row) {
	decode, ties, seen := logtext.DecoderFor(im.Sources, s.header.Source), im.ties(s.header.Source), map[conversation.Mark]bool{}
	return func(row raw.Row) {
		if _, thread := ties(row); thread != "" {
			s.threads = append(s.threads, thread)
		}
		if part := decode(row); part.Message != nil && part.Damage == "" {
			if mark := conversation.MarkOf(part.Message); !seen[mark] {
				seen[mark], s.marks = true, append(s.marks, mark)
			}
		}
	}
}

// tombstone describes subjects, with the threads that their stores' own rows tie them to.
func (im *Importer) tombstone(ctx context.Context, subjects []subject) (archive.Tombstone, error) {
	var t archive.Tombstone
	threads := map[archive.LogID]map[string][]string{}
	for _, s := range subjects {
		store := storeOf(s.log, s.header)
		if threads[store] == nil {
			threads[store] = im.threadsBySession(ctx, store, s.header.Source)
		}
		if s.header.Key.Form == sources.Database {
			s.threads = slices.Concat(s.threads, threads[store][s.header.Key.ID])
		}
		s.bury(&t)
	}
	return t, ctx.Err()
}

func (im *Importer) threadsBySession(ctx context.Context, store archive.LogID, source string) map[string][]string {
	threads, ties := map[string][]string{}, im.ties(source)
	if log, err := im.Archive.Open(store); err == nil {
		// A store's log that cannot be read is reported when the tombstone is applied.
		_ = log.Replay(ctx, archive.Visitor{Row: func(row archive.StoredRow) {
			if session, thread := ties(row.Row); session != "" && thread != "" && !slices.Contains(threads[session], thread) {
				threads[session] = append(threads[session], thread)
			}
		}})
	}
	return threads
}

// rowEdit returns what tombstones make of a log's rows: they blank text, and drop a store's rows that tell of forgotten sessions.
func (im *Importer) rowEdit(stones *archive.Tombstones, id archive.LogID, source string) func(raw.Row) (edited raw.Row, keep, changed bool) {
	ties, store := im.ties(source), id.String()
	return func(row raw.Row) (raw.Row, bool, bool) {
		if id.IsStore() {
			if session, thread := ties(row); session != "" && stones.HasKey(keySession, store, session) || thread != "" && stones.HasKey(keyThread, thread) {
				return row, false, true
			}
		}
		edited, changed := stones.Blanker.Row(row)
		return edited, true, changed
	}
}

// permitted returns rows as the tombstones let a log hold them, and whether that differs.
func (p *pass) permitted(id archive.LogID, rows []raw.Row) (kept []raw.Row, differs bool) {
	if len(p.stones.Files) == 0 || rows == nil {
		return rows, false
	}
	edit, kept := p.rowEdit(p.stones, id, p.source.Name()), make([]raw.Row, 0, len(rows))
	for _, row := range rows {
		edited, keep, changed := edit(row)
		if differs = differs || changed; keep {
			kept = append(kept, edited)
		}
	}
	return kept, differs
}

// forgotten reports whether the rows are a copy of a forgotten conversation. Such a copy gets
// a tombstone of its own, so that it stays out however it changes.
func (s *session) forgotten(rows []raw.Row) bool {
	source, key := s.source.Name(), s.listed.Key
	if !s.stones.HasKey(keyID, source, key.ID) {
		return false
	}
	met := subject{log: s.free, header: archive.Header{Source: source, Store: s.store.Path(), Key: key}}
	note := s.noter(&met)
	for _, row := range rows {
		note(row)
	}
	if !met.copyOfForgotten(s.stones) {
		// With no message there is nothing to tell it apart by, and nothing to lose.
		return len(met.marks) == 0 && len(s.owners) == 0 && s.stones.HasKey(keyCreated, source, key.ID, key.Created)
	}
	if !s.buried && len(s.owners) == 0 {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.copies = append(s.copies, met)
	}
	return true
}

// buryCopies gives a tombstone to logs or sessions that were only recognised, so that their stores' records of them go too.
func (im *Importer) buryCopies(ctx context.Context, stones *archive.Tombstones, copies []subject) error {
	if len(copies) == 0 {
		return nil
	}
	t, err := im.tombstone(ctx, copies)
	if err != nil {
		return err
	}
	return errors.Join(im.Archive.AddTombstone(t.Encode()), stones.Add(t.Encode()))
}
