package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/internal/raw"
	"hansard/sources"
)

// finish records the snapshot in the store's log, once the logs that it refers to are on disk.
func (p *pass) finish(stat sources.Stat, snapshot sources.Snapshot) error {
	next := archive.Snapshot{Time: p.now, Sessions: p.changedSessions(snapshot)}
	if p.dryRun {
		return nil
	}
	if err := p.buryCopies(p.ctx, p.stones, p.copies); err != nil {
		return err
	}
	var rest []raw.Row
	if snapshot != nil {
		var err error
		if rest, next.Counters, err = snapshot.Rest(p.omitted); isInterrupt(err) {
			return err
		}
		p.storeErr = errors.Join(p.storeErr, err)
	}
	rest, _ = p.permitted(p.id, rest)
	logFault := p.storeLogFault()
	if logFault != nil {
		p.storeErr = errors.Join(p.storeErr, fmt.Errorf("no snapshot was recorded: %w", logFault))
	}
	next.Partial = p.options.Probe || !p.options.Since.IsZero() || p.failed || p.storeErr != nil
	return p.sealDuring(func() error {
		if err := p.flush(); err != nil || logFault != nil {
			return err
		}
		store := p.stores[p.id]
		log, err := p.appendSnapshot(&store, next, rest)
		if err != nil {
			return err
		}
		p.noteFindings(&store, stat, !next.Partial)
		p.putStore(store, log)
		return p.flush()
	})
}

// changedSessions lists the logs that are not as the store's log last recorded them.
func (p *pass) changedSessions(snapshot sources.Snapshot) (records []archive.SessionRecord) {
	for id, log := range p.logs {
		if id.Writer != p.id.Writer || id.IsStore() || log.Header.Store != p.store.Path() || log.Header.Source != p.source.Name() {
			continue
		}
		before := p.recorded[id].SessionRecord
		record := archive.SessionRecord{
			Log: id.Name, Key: log.Header.Key, Owner: log.Header.Owner, Generation: log.Header.Generation,
			Revision: log.Revision, Length: log.Length, Fingerprint: log.Fingerprint, Gone: before.Gone,
		}
		if holder, listed := p.holders[record.Key]; !listed {
			record.Gone = record.Gone || snapshot != nil && snapshot.Lists(record.Key.Form)
		} else if holder != (archive.LogID{}) {
			record.Gone = holder != id
		}
		if record.Gone && !before.Gone {
			p.report.Removed++
		}
		// What damage has left of a log is no state of the session.
		if log.LogDamaged && before.Log != "" {
			record.Revision, record.Length, record.Fingerprint = before.Revision, before.Length, before.Fingerprint
		}
		if record != before {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b archive.SessionRecord) int { return strings.Compare(a.Log, b.Log) })
	return records
}

// appendSnapshot returns a nil log if the snapshot says nothing new.
func (p *pass) appendSnapshot(store *catalog.Store, next archive.Snapshot, rest []raw.Row) (*archive.Log, error) {
	known, last, state := p.logs[p.id], store.Last, raw.NewState(rest)
	log := p.Archive.Resume(p.id, known.Header, known.Length)
	log.Head = archive.Commit{Revision: known.Revision, Fingerprint: known.Fingerprint}
	next.Number, next.Revision = last.Number+1, last.Revision
	if rest == nil {
		next.Counters = last.Counters
	} else if state.Fingerprint != known.Fingerprint || known.LogDamaged {
		var err error
		if log, err = p.commitRest(state, known.Length, last.Revision); err != nil {
			return nil, err
		}
	}
	if rest != nil {
		next.Revision = log.Head.Revision
	}
	completes := last.Partial && !next.Partial
	if len(next.Sessions) == 0 && next.Revision == last.Revision && slices.Equal(next.Counters, last.Counters) && !completes {
		return nil, nil
	}
	if err := log.AppendSnapshot(p.header(archive.KindStore), next); err != nil {
		return nil, err
	}
	p.unflushed = append(p.unflushed, p.id)
	p.record(p.id, next)
	store.Last = next
	return log, nil
}

func (p *pass) commitRest(state raw.State, length int64, after int) (*archive.Log, error) {
	log, err := p.Archive.Open(p.id)
	if err != nil {
		return nil, err
	}
	log.Expect(length)
	pending, err := log.Prepare(p.ctx, state, archive.Visitor{})
	if err != nil || !pending.Changed() {
		return log, err
	}
	return log, pending.Commit(p.ctx, p.header(archive.KindStore), after, p.now)
}

// storeLogFault says why the store's log is not as the catalog has it, in which case appending could overwrite it.
func (p *pass) storeLogFault() error {
	known := p.logs[p.id]
	file, err := os.OpenFile(p.Archive.Path(p.id), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) && known.Size == 0 {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() == known.Size {
		return err
	}
	log, err := p.Archive.Open(p.id)
	if err == nil && (log.Length > 0 || known.Length > 0) {
		err = fmt.Errorf("%s has changed", p.Archive.Path(p.id))
	}
	return err
}
