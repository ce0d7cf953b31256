package importer

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
)

// batch is one change to the archive, made under its lock. Nothing derived shows until commit.
type batch struct {
	*Importer
	ctx    context.Context
	dryRun bool
	// merged gives one worker all the memory, which makes the fewest shards and the smallest index.
	merged   bool
	progress func(done, total int)

	builders []*index.Builder
	// ownWriter is this home's writer id, if it has one yet.
	ownWriter  string
	reconciled bool
	// stones are the tombstones that can be read, and stonesErr tells of the others. purged is set if they were just applied.
	stones    *archive.Tombstones
	stonesErr error
	purged    bool

	// updating guards update while workers run. Writing to it takes long, so it does not hold up the rest.
	updating sync.Mutex
	update   *catalog.Update

	// mutex guards what follows while workers run.
	mutex    sync.Mutex
	logs     map[archive.LogID]catalog.Log
	recorded map[archive.LogID]catalog.Recorded
	stores   map[archive.LogID]catalog.Store
	shards   []index.Shard
	lastRow  int64
	// unflushed are logs that must be on disk before anything refers to them.
	unflushed []archive.LogID
}

// load reads what the catalog knows.
func (b *batch) load(view *catalog.View) error {
	logs, err := view.Logs()
	if err != nil {
		return err
	}
	recorded, err := view.Recorded()
	if err != nil {
		return err
	}
	b.logs, b.recorded = make(map[archive.LogID]catalog.Log, len(logs)), make(map[archive.LogID]catalog.Recorded, len(recorded))
	for _, log := range logs {
		b.logs[log.ID] = log
	}
	for _, record := range recorded {
		b.recorded[archive.LogID{Writer: record.Store.Writer, Name: record.Log}] = record
	}
	var storesErr, rowErr, shardsErr error
	b.stores, storesErr = view.Stores()
	b.lastRow, rowErr = view.LastRow()
	b.shards, shardsErr = b.soundShards(view)
	return errors.Join(storesErr, rowErr, shardsErr)
}

// Shards lists the index's shards as the catalog has them.
func Shards(view *catalog.View) ([]index.Shard, error) {
	listed, err := view.Shards()
	shards := make([]index.Shard, len(listed))
	for i, shard := range listed {
		shards[i] = index.Shard(shard)
	}
	return shards, err
}

func (im *Importer) soundShards(view *catalog.View) ([]index.Shard, error) {
	shards, err := Shards(view)
	for i := 0; i < len(shards) && err == nil; i++ {
		err = shards[i].Check(im.Archive.Home, false)
	}
	return shards, err
}

// flush puts the logs written so far on disk.
func (b *batch) flush() error {
	logs := b.unflushed
	b.unflushed = nil
	return b.Archive.Flush(logs)
}

// sealDuring finishes the open shards while the logs are flushed, since one needs the processor and the other the disk.
func (b *batch) sealDuring(flush func() error) error {
	for i := 1; i < len(b.builders); i++ {
		b.builders[0].Absorb(b.builders[i])
	}
	var group errgroup.Group
	sealed := make([][]index.Shard, len(b.builders))
	for i, builder := range b.builders {
		group.Go(func() (err error) {
			sealed[i], err = builder.Finish()
			return err
		})
	}
	err := errors.Join(flush(), group.Wait())
	b.builders = nil
	for _, shards := range sealed {
		for _, shard := range shards {
			b.update.AddShard(catalog.Shard(shard))
			b.shards = append(b.shards, shard)
		}
	}
	return err
}

// commit makes the batch visible, in the order that leaves nothing referring to what a crash could lose.
func (b *batch) commit() error {
	if err := b.sealDuring(b.flush); err != nil {
		return err
	}
	if err := b.mergeSmallShards(); err != nil {
		return err
	}
	if err := errors.Join(b.ctx.Err(), b.update.Err()); err != nil {
		return err
	}
	if err := b.update.Commit(); err != nil {
		return err
	}
	// Windows cannot delete a shard that a search has open. The next batch will.
	_ = index.RemoveOthers(b.Archive.Home, b.shards)
	return b.Archive.ClearPending()
}
