package remote

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/internal/query"
)

// localLog is a log as this machine has committed and flushed it.
type localLog struct {
	edition string
	length  int64
	standing
	active  int64
	damaged bool
}

// local is the archive at one moment.
type local struct {
	writer     string
	tombstones *archive.Tombstones
	logs       map[archive.LogID]localLog
}

// readLocal takes the tombstones first, so that the logs have had at least those applied.
func readLocal(ctx context.Context, a query.Archive) (l local, err error) {
	if l.tombstones, err = a.Archive.Tombstones(); err != nil {
		return l, err
	}
	if a.Archive.Forgetting() {
		if err := a.CatchUp(ctx); err != nil {
			return l, err
		}
	}
	l.writer = a.Archive.Writer()
	err = a.Read(ctx, func(view *catalog.View) error { return l.readLogs(a.Archive, view) })
	return l, err
}

func (l *local) readLogs(a archive.Archive, view *catalog.View) error {
	logs, logsErr := view.Logs()
	stores, storesErr := view.Stores()
	active, activeErr := view.LastActive()
	sizes, sizesErr := a.Sizes()
	if err := errors.Join(logsErr, storesErr, activeErr, sizesErr); err != nil {
		return err
	}
	l.logs = make(map[archive.LogID]localLog, len(logs))
	for _, log := range logs {
		entry := localLog{
			edition: log.Header.Edition, length: min(log.Length, sizes[log.ID]), active: active[log.Row], damaged: log.LogDamaged,
			standing: standing{Revision: log.Revision, Tombstones: len(l.tombstones.Files), Relayed: log.ID.Writer != l.writer},
		}
		if log.ID.IsStore() {
			entry.Revision = stores[log.ID].Last.Number
		}
		if entry.length > 0 {
			l.logs[log.ID] = entry
		}
	}
	return nil
}

// errNotHere means that this machine does not have a piece's bytes, or no longer.
var errNotHere = errors.New("the log is gone, shorter or rewritten")

// readPiece reads from a log without the lock. Committed bytes change only by a rewrite, which changes the edition.
func readPiece(a archive.Archive, p piece) (part, error) {
	data, header, err := a.ReadRange(p.id(), p.From, p.To)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (int64(len(data)) < p.size() || header.Format != 0 && header.Edition != p.Edition) {
		err = errNotHere
	}
	return part{p, data}, err
}

// matching returns a piece from this machine's logs, if they have the very bytes.
func matching(a archive.Archive, p piece) (found part, ok bool, err error) {
	if found, err = readPiece(a, p); errors.Is(err, errNotHere) {
		return found, false, nil
	}
	return found, err == nil && checksum(found.data) == p.Sum, err
}

// tooOld takes 0 for the activity of a log that is not a conversation's, which no date leaves out.
func tooOld(active int64, since time.Time) bool { return active != 0 && active < since.Unix() }
