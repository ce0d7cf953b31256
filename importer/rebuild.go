package importer

import (
	"context"

	"hansard/archive"
	"hansard/archive/catalog"
)

// RebuildOptions change how catalog and index are made again.
type RebuildOptions struct {
	// Merged makes the smallest and quickest index, which takes longer.
	Merged bool
	// Progress is called with logs begun and to do.
	Progress func(done, total int)
}

// Rebuild makes catalog and index again from the logs alone. Readers see the old ones until it is done.
func (im *Importer) Rebuild(ctx context.Context, options RebuildOptions) error {
	return im.Locked(ctx, func() error { return im.RebuildLocked(ctx, options) })
}

func (im *Importer) RebuildLocked(ctx context.Context, options RebuildOptions) error {
	return im.honouring(ctx, func() error { return im.rebuildLocked(ctx, options, func(*batch) error { return nil }) })
}

func (im *Importer) rebuildLocked(ctx context.Context, options RebuildOptions, then func(*batch) error) error {
	before := im.lastFindings()
	update, err := catalog.Replace(im.Archive.Home)
	if err != nil {
		return err
	}
	return im.runBatch(&batch{ctx: ctx, update: update, merged: options.Merged, progress: options.Progress}, func(b *batch) error {
		b.stores = before
		if err := b.reconcile(); err != nil {
			return err
		}
		return then(b)
	})
}

// lastFindings carries over what the last import found, which no log holds, but not its proof that a store needs no reading.
func (im *Importer) lastFindings() map[archive.LogID]catalog.Store {
	findings := map[archive.LogID]catalog.Store{}
	for id, store := range catalog.LastStores(im.Archive.Home) {
		store.Proven, store.Last = "", archive.Snapshot{}
		findings[id] = store
	}
	return findings
}
