package importer

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
)

// reconcile derives every log that is not as the catalog has it. Stores come first, since they say how long the others must be.
func (b *batch) reconcile() error {
	b.reconciled = true
	sizes, err := b.Archive.Sizes()
	if err != nil {
		return err
	}
	for id, log := range b.logs {
		if _, exists := sizes[id]; !exists {
			b.remove(log)
		}
	}
	var stale, conversations []archive.LogID
	for id, size := range sizes {
		if log, known := b.logs[id]; !known || log.Size != size {
			stale = append(stale, id)
		}
	}
	if err := b.screen(stale); err != nil {
		return err
	}
	for _, id := range sortedIDs(stale) {
		if !id.IsStore() {
			conversations = append(conversations, id)
		} else if err := b.deriveStore(id); err != nil && !isUnreadable(err) {
			return err
		}
	}
	return b.parallel(func(submit func(int, job) error) error {
		for i, id := range conversations {
			if b.progress != nil {
				b.progress(i, len(conversations))
			}
			if err := submit(int(sizes[id]), func(builder *index.Builder) error { return b.deriveAgain(builder, id) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *batch) remove(log catalog.Log) {
	b.update.Remove(log)
	delete(b.logs, log.ID)
	if log.ID.IsStore() {
		// The next snapshot starts the log anew, and so must record every session.
		b.putStore(b.resetStore(log.ID), nil)
	}
	b.disprove()
}

// disprove has every store read again, for whatever it still has of something lost.
func (b *batch) disprove() {
	for id, store := range b.stores {
		if store.Proven != "" {
			store.Proven = ""
			b.stores[id] = store
			b.update.PutStore(store)
		}
	}
}

func (b *batch) deriveStore(id archive.LogID) error {
	before, known := b.logs[id]
	log, err := b.open(id)
	if err != nil {
		return err
	}
	if known && (log.Header.Format == 0 || log.Header.SameEdition(before.Header)) {
		log.Expect(before.Length)
	}
	store := b.resetStore(id)
	err = log.Replay(b.ctx, archive.Visitor{Snapshot: func(snapshot archive.Snapshot) {
		b.record(id, snapshot)
		store.Last = snapshot
	}})
	if err != nil || log.Length == 0 {
		return err
	}
	store.Source, store.Path = cmp.Or(log.Header.Source, store.Source), cmp.Or(log.Header.Store, store.Path)
	b.putStore(store, log)
	return nil
}

// resetStore drops all that was derived from a store's log.
func (b *batch) resetStore(id archive.LogID) catalog.Store {
	store := b.stores[id]
	store.ID, store.Last, store.Proven = id, archive.Snapshot{}, ""
	b.update.ClearRecorded(id)
	maps.DeleteFunc(b.recorded, func(_ archive.LogID, record catalog.Recorded) bool { return record.Store == id })
	return store
}

// record applies a snapshot's sessions to the catalog.
func (b *batch) record(store archive.LogID, snapshot archive.Snapshot) {
	for _, session := range snapshot.Sessions {
		b.update.Record(store, session, snapshot.Time)
		b.recorded[archive.LogID{Writer: store.Writer, Name: session.Log}] = catalog.Recorded{SessionRecord: session, Store: store}
	}
}

// putStore takes a nil log if the store's log did not change.
func (b *batch) putStore(store catalog.Store, log *archive.Log) {
	b.stores[store.ID] = store
	b.update.PutStore(store)
	if log == nil {
		return
	}
	entry := describe(log, b.rowFor(log.ID))
	entry.Header.Kind = archive.KindStore
	b.put(catalog.NewEntry(entry, nil))
}

func describe(log *archive.Log, row int64) catalog.Log {
	return catalog.Log{
		Row: row, ID: log.ID, Header: log.Header, Size: log.Size, Length: log.Length,
		Revision: log.Head.Revision, Fingerprint: log.Head.Fingerprint, LogDamaged: log.Damaged(),
	}
}

func (b *batch) rowFor(id archive.LogID) int64 {
	if log, known := b.logs[id]; known {
		return log.Row
	}
	b.lastRow++
	return b.lastRow
}

func (b *batch) put(entry *catalog.Entry) {
	if before, known := b.logs[entry.ID]; known {
		b.update.Remove(before)
	}
	b.update.Put(entry)
	b.logs[entry.ID] = entry.Log
}

// derivation is one conversation's log on its way into catalog and index.
type derivation struct {
	*logtext.Follower
	batch   *batch
	builder *index.Builder
	log     *archive.Log
	// before is what the catalog had, under the row that the log is to have.
	before catalog.Log
	// recorded is what the store's log said of this generation of the log.
	recorded archive.SessionRecord
	// identity stands in for a header that is lost.
	identity archive.Header
}

// derive opens a log to be followed. Passages that the index has are not indexed again, unless afresh is set.
func (b *batch) derive(builder *index.Builder, id archive.LogID, afresh bool) (*derivation, error) {
	b.mutex.Lock()
	before, known := b.logs[id]
	recorded, store := b.recorded[id], b.stores[b.recorded[id].Store]
	if !known || afresh {
		b.lastRow++
		before.Row, before.Passages, before.PassageSum = b.lastRow, 0, 0
	}
	b.mutex.Unlock()

	log, err := b.open(id)
	if err != nil {
		return nil, err
	}
	d := &derivation{batch: b, builder: builder, log: log, before: before, identity: log.Header}
	if log.Header.Format == 0 {
		d.identity = archive.Header{
			Kind: archive.KindOf(recorded.Key.Form), Generation: recorded.Generation, Writer: id.Writer,
			Source: store.Source, Store: store.Path, Key: recorded.Key, Owner: recorded.Owner,
		}
		if known {
			d.identity = before.Header
		}
	}
	if recorded.Generation == d.identity.Generation {
		d.recorded = recorded.SessionRecord
	}
	if before.Header.SameEdition(d.identity) {
		log.Expect(before.Length)
	}
	// Another machine's store log can arrive before the rest of what it wrote.
	if id.Writer == b.ownWriter {
		log.Expect(d.recorded.Length)
	}
	d.Follower = logtext.NewFollower(logtext.DecoderFor(b.Sources, d.identity.Source))
	d.Index = func(passage int32, place conversation.Place, text string) {
		if int(passage) >= before.Passages {
			builder.Add(before.Row, passage, place, text)
		}
	}
	return d, nil
}

func (b *batch) deriveAgain(builder *index.Builder, id archive.LogID) error {
	if err := b.deriveWhole(builder, id, false, "", ""); !isUnreadable(err) {
		return err
	}
	return nil
}

func (b *batch) deriveWhole(builder *index.Builder, id archive.LogID, afresh bool, seen, probe string) error {
	d, err := b.derive(builder, id, afresh)
	if err != nil {
		return err
	}
	if err := d.log.Replay(b.ctx, d.Visitor()); err != nil {
		return err
	}
	return d.finish(seen, probe)
}

// finish puts the log into the catalog.
func (d *derivation) finish(seen, probe string) error {
	b, log := d.batch, d.log
	d.builder.EndDocument()
	if d.PassageSum(d.before.Passages) != d.before.PassageSum {
		// Damage or a rewrite has renumbered the passages, so what the index has is dropped with the old row.
		return b.deriveWhole(d.builder, log.ID, true, seen, probe)
	}
	entry, summary := describe(log, d.before.Row), d.Summary()
	entry.Header, entry.Seen, entry.Probe = d.identity, seen, probe
	if seen == entry.Fingerprint {
		entry.Seen = ""
	}
	entry.Header.Kind = archive.KindOf(entry.Header.Key.Form)
	entry.Passages, entry.PassageSum, entry.Damage = summary.Passages, d.PassageSum(summary.Passages), summary.Damage
	if log.Damaged() {
		entry.Damage = cmp.Or(entry.Damage, "part of its log is damaged")
	}
	packed := catalog.NewEntry(entry, summary)

	b.mutex.Lock()
	defer b.mutex.Unlock()
	if log.Length == 0 {
		return nil // only a torn first write
	}
	b.put(packed)
	if log.Length > d.recorded.Length {
		b.unflushed = append(b.unflushed, log.ID)
	}
	return b.update.Err()
}

// unreadableError is a log that cannot be opened, or has a newer format. It is left as it is, stops nothing else,
// and is tried again at the next catch-up.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

func isUnreadable(err error) bool {
	_, is := errors.AsType[unreadableError](err)
	return is
}

func (b *batch) open(id archive.LogID) (*archive.Log, error) {
	log, err := b.Archive.Open(id)
	if err != nil {
		return nil, unreadableError{err}
	}
	return log, nil
}

func isInterrupt(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
