package importer

import (
	"context"
	"errors"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
)

// NeedsRebuild reports whether an error means that catalog or index is missing, damaged or outdated.
func NeedsRebuild(err error) bool { return catalog.Unusable(err) || errors.Is(err, index.ErrUnusable) }

// Locked runs work while no other process can change the archive. Inside it, call only methods named …Locked.
func (im *Importer) Locked(ctx context.Context, work func() error) error {
	unlock, err := im.Archive.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func (im *Importer) change(ctx context.Context, work func(*batch) error) error {
	return im.Locked(ctx, func() error { return im.changeLocked(ctx, work) })
}

// changeLocked runs work in a batch whose catalog has caught up with the logs, or been rebuilt if it had to be.
func (im *Importer) changeLocked(ctx context.Context, work func(*batch) error) error {
	return im.honouring(ctx, func() error { return im.writeOrRebuild(ctx, work) })
}

func (im *Importer) writeOrRebuild(ctx context.Context, work func(*batch) error) error {
	update, err := catalog.Write(im.Archive.Home)
	if err == nil {
		err = im.runBatch(&batch{ctx: ctx, update: update}, work)
	}
	if NeedsRebuild(err) {
		err = im.rebuildLocked(ctx, RebuildOptions{}, work)
	}
	return err
}

func (im *Importer) runBatch(b *batch, work func(*batch) error) error {
	b.Importer, b.ownWriter = im, im.Archive.Writer()
	b.stones, b.stonesErr = im.Archive.Tombstones()
	defer b.update.Close()
	if err := b.load(b.update.View); err != nil {
		return err
	}
	if err := work(b); err != nil {
		return err
	}
	return b.commit()
}

// rehearse runs work in a batch that writes nothing to the logs.
func (im *Importer) rehearse(ctx context.Context, work func(*batch) error) error {
	b := &batch{Importer: im, ctx: ctx, dryRun: true, ownWriter: im.Archive.Writer()}
	sizes, err := im.Archive.Sizes()
	if err != nil {
		return err
	}
	if len(sizes) > 0 {
		if err := im.CatchUp(ctx); err != nil {
			return err
		}
		view, err := catalog.Read(im.Archive.Home)
		if err != nil {
			return err
		}
		defer view.Close()
		if err := b.load(view); err != nil {
			return err
		}
	}
	b.stones, b.stonesErr = im.Archive.Tombstones()
	return work(b)
}

// CatchUp brings catalog and index up to date with logs that came, grew, changed in size or went,
// and rebuilds them if they are unusable.
func (im *Importer) CatchUp(ctx context.Context) error { return im.change(ctx, (*batch).reconcile) }

// CatchUpLocked is CatchUp for a caller that holds the lock. again are logs to read even if their size is the same.
func (im *Importer) CatchUpLocked(ctx context.Context, again ...archive.LogID) error {
	return im.changeLocked(ctx, func(b *batch) error {
		for _, id := range again {
			if log, known := b.logs[id]; known {
				log.Size = -1
				b.logs[id] = log
			}
		}
		return b.reconcile()
	})
}

// Resume finishes what an interrupted run left, unless a run is under way. It does wait for a forget,
// so that nothing shows or writes back what that has yet to remove.
func (im *Importer) Resume(ctx context.Context) error {
	if !im.Archive.Pending() {
		return nil
	} else if im.Archive.Forgetting() {
		return im.CatchUp(ctx)
	}
	unlock, err := im.Archive.TryLock()
	if unlock == nil {
		return err
	}
	defer unlock()
	return im.CatchUpLocked(ctx)
}
