package importer

import (
	"cmp"
	"maps"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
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
	return b.parallel(len(conversations), func(i int) (job, int, error) {
		if b.progress != nil {
			b.mutex.Lock()
			defer b.mutex.Unlock()
			b.progress(i, len(conversations))
		}
		id := conversations[i]
		return func(builder *index.Builder) error { return b.deriveAgain(builder, id) }, int(sizes[id]), nil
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
	_ = b.put(catalog.NewEntry(entry, nil).Squeeze()) // the commit returns the error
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

func (b *batch) put(entry catalog.Squeezed) error {
	b.mutex.Lock()
	before, known := b.logs[entry.ID]
	b.logs[entry.ID] = entry.Log
	b.mutex.Unlock()

	b.updating.Lock()
	defer b.updating.Unlock()
	if known {
		b.update.Remove(before)
	}
	b.update.Put(entry)
	return b.update.Err()
}
