package importer

import (
	"context"
	"errors"
	"fmt"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/blank"
)

// Forgotten is what applying tombstones did.
type Forgotten struct {
	Removed, Rewritten []archive.LogID
	// Unreadable are the faults of logs that could not be looked into. They are tried again at every catch-up.
	Unreadable []error
}

// Forget removes logs with every trace of them, and keeps them from being imported again.
func (im *Importer) Forget(ctx context.Context, logs []archive.LogID) (Forgotten, error) {
	return im.forget(ctx, func() (archive.Tombstone, error) {
		p, err := im.newPurge(ctx)
		if err != nil {
			return archive.Tombstone{}, err
		}
		subjects := make([]subject, len(logs))
		for i, id := range logs {
			subjects[i] = p.subject(id)
		}
		return im.tombstone(ctx, subjects)
	})
}

// ForgetText blanks secrets in every log, now and in later imports.
func (im *Importer) ForgetText(ctx context.Context, secrets []blank.Secret) (Forgotten, error) {
	return im.forget(ctx, func() (archive.Tombstone, error) { return archive.Tombstone{Text: secrets}, nil })
}

func (im *Importer) forget(ctx context.Context, describe func() (archive.Tombstone, error)) (done Forgotten, err error) {
	err = im.Locked(ctx, func() error {
		tombstone, err := describe()
		if err != nil {
			return err
		}
		if err := im.Archive.AddTombstone(tombstone.Encode()); err != nil {
			return err
		}
		done, err = im.ApplyTombstonesLocked(ctx)
		return err
	})
	return done, err
}

// ApplyTombstonesLocked makes every log, of any writer, honour the tombstones, and then makes catalog and
// index again with nothing left of the old. Any change to the archive does this by itself when it is due.
func (im *Importer) ApplyTombstonesLocked(ctx context.Context) (Forgotten, error) {
	if err := im.Archive.SetForgetting(); err != nil {
		return Forgotten{}, err
	}
	p, err := im.newPurge(ctx)
	if err == nil {
		err = p.run()
	}
	if err == nil {
		err = im.rebuildClean(ctx)
	}
	if err != nil {
		return Forgotten{}, fmt.Errorf("forgetting is unfinished, and the next command will take it up: %w", err)
	}
	return p.Forgotten, im.Archive.ClearForgetting()
}

// rebuildClean keeps the catalog's file, which readers may have open, and scrubs it.
func (im *Importer) rebuildClean(ctx context.Context) error {
	update, err := catalog.Replace(im.Archive.Home)
	if err != nil {
		return err
	}
	b := &batch{ctx: ctx, update: update, purged: true}
	if err := im.runBatch(b, (*batch).reconcile); err != nil {
		return err
	}
	// The scrub outwaits readers, who could otherwise keep an old shard from being deleted.
	if err := catalog.Scrub(im.Archive.Home); err != nil {
		return err
	}
	return index.RemoveOthers(im.Archive.Home, b.shards)
}

// errForbidden stops a batch before it derives anything from a log that holds what was forgotten.
var errForbidden = errors.New("a log holds what was forgotten")

// honouring runs a change with all tombstones applied before it and after.
func (im *Importer) honouring(ctx context.Context, change func() error) error {
	apply := func(due bool) (err error) {
		if due || im.Archive.Forgetting() {
			_, err = im.ApplyTombstonesLocked(ctx)
		}
		return err
	}
	if err := apply(false); err != nil {
		return err
	}
	err := change()
	if errors.Is(err, errForbidden) {
		if err = apply(true); err == nil {
			err = change()
		}
	}
	if err != nil {
		return err
	}
	return apply(false)
}

// screen looks into logs that came from outside an import: from another machine, or from a backup.
func (b *batch) screen(logs []archive.LogID) error {
	if b.purged || len(b.stones.Files) == 0 {
		return nil
	}
	return eachLog(b.ctx, logs, func(id archive.LogID) error {
		if b.stones.HasLog(id) {
			return errForbidden
		}
		log, err := b.Archive.Open(id)
		if err != nil {
			return nil // nothing will be derived from it
		}
		if found := b.inspect(b.ctx, b.stones, log, log.Header); found.copy != nil || found.edits {
			return errForbidden
		}
		return nil
	})
}
