package importer

import (
	"cmp"
	"context"
	"errors"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
)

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
		d.identity = recorded.StandIn(archive.Header{Writer: id.Writer, Source: store.Source, Store: store.Path})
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
	if log.Length == 0 {
		return nil // only a torn first write
	}
	if log.Length > d.recorded.Length {
		b.mutex.Lock()
		b.unflushed = append(b.unflushed, log.ID)
		b.mutex.Unlock()
	}
	return b.put(catalog.NewEntry(entry, summary).Squeeze())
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
