package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/machine"
	"hansard/internal/raw"
	"hansard/sources"
)

// pass is one read of one store.
type pass struct {
	*batch
	source  sources.Source
	store   sources.Store
	options Options
	id      archive.LogID
	now     time.Time

	// The batch's mutex guards what follows while workers run.
	report   Report
	total    int
	done     int
	storeErr error
	// failed is set if a session could not be read.
	failed bool
	// holders has, for each key in the store, the log that now holds it; none if it was not read.
	holders map[sources.Key]archive.LogID
	omitted []sources.Session
	// copies are sessions that turned out to be forgotten conversations.
	copies []subject
}

func newPass(b *batch, source sources.Source, store sources.Store, options Options) *pass {
	return &pass{
		batch: b, source: source, store: store, options: options, now: time.Now().UTC().Truncate(time.Second),
		holders: map[sources.Key]archive.LogID{},
	}
}

func (p *pass) run() error {
	if err := p.begin(); err != nil {
		return err
	}
	// The files are looked at before the read begins, so that a write during it shows as a change.
	stat := p.store.Stat()
	snapshot, err := p.store.Open(p.ctx)
	if err != nil {
		p.storeErr = err
		return p.finish(stat, nil)
	}
	defer snapshot.Close()
	sessions, err := snapshot.Sessions()
	p.storeErr, p.total = err, len(sessions)
	for _, session := range sessions {
		p.holders[session.Key] = archive.LogID{}
	}
	err = p.parallel(func(submit func(int, job) error) error {
		for _, session := range sessions {
			if err := p.read(snapshot, session, submit); err != nil {
				return err
			}
		}
		return nil
	})
	if err = cmp.Or(err, p.ctx.Err()); err != nil {
		return err
	}
	return p.finish(stat, snapshot)
}

func (p *pass) begin() (err error) {
	p.id = archive.LogID{Writer: p.ownWriter, Name: archive.StoreName(p.source.Name(), p.store.Path())}
	if p.dryRun || p.stonesErr != nil {
		return p.stonesErr // without a tombstone, an import could bring back what it forbids
	}
	if p.id.Writer, err = p.Archive.EnsureWriter(); err != nil {
		return err
	}
	p.ownWriter = p.id.Writer
	if !p.reconciled && (!p.options.Probe || p.Archive.Pending() || p.storeLogFault() != nil) {
		if err := p.reconcile(); err != nil {
			return err
		}
	}
	return p.Archive.SetPending()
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

func (p *pass) header(kind string) archive.Header {
	return archive.Header{Kind: kind, Generation: 1, Writer: p.id.Writer, Machine: machine.Name(), Source: p.source.Name(), Store: p.store.Path()}
}

// read runs on the one goroutine that may use the snapshot, and hands the rows to a worker.
func (p *pass) read(snapshot sources.Snapshot, listed sources.Session, submit func(int, job) error) error {
	s := p.newSession(listed)
	if s.buried && len(s.owners) == 0 {
		s.omit()
		return nil
	}
	if p.options.Probe && listed.Probe != "" {
		if i := slices.IndexFunc(s.owners, func(log catalog.Log) bool { return log.Probe == listed.Probe && !log.LogDamaged }); i >= 0 {
			s.settle(unchanged, s.owners[i].ID)
			return nil
		}
	}
	rows, err := snapshot.Read(listed)
	if isInterrupt(err) {
		return err
	} else if err != nil {
		s.skip(err)
		return nil
	}
	size := 0
	for _, row := range rows {
		size += row.Size() + 32*len(row.Values)
	}
	return submit(size, func(builder *index.Builder) error { return s.take(builder, rows) })
}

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

func (p *pass) noteFindings(store *catalog.Store, stat sources.Stat, complete bool) {
	p.sortSkips()
	store.ID, store.Source, store.Path = p.id, p.source.Name(), p.store.Path()
	store.Token, store.Proven, store.ImportedAt = stat.Token, "", p.now
	store.Sessions, store.LeftOut = p.report.Added+p.report.Updated+p.report.Unchanged, p.report.LeftOut
	store.Skipped, store.Error = p.report.Skipped, errorText(p.storeErr)
	if complete && stat.Settled {
		store.Proven = p.proof(stat)
	}
}

func (p *pass) sortSkips() {
	slices.SortFunc(p.report.Skipped, func(a, b Skip) int {
		return cmp.Or(cmp.Compare(a.SourceID, b.SourceID), cmp.Compare(a.Reason, b.Reason))
	})
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return strings.Join(slices.Compact(strings.Split(err.Error(), "\n")), "; ")
}

func (p *pass) addTo(report *Report) {
	p.sortSkips()
	own := &p.report
	report.Added += own.Added
	report.Updated += own.Updated
	report.Unchanged += own.Unchanged
	report.LeftOut += own.LeftOut
	report.Removed += own.Removed
	report.Skipped = append(report.Skipped, own.Skipped...)
	report.NewDamage = report.NewDamage || own.NewDamage
	report.Stores = append(report.Stores, StoreReport{Source: p.source.Name(), Path: p.store.Path(), Sessions: p.total, Error: errorText(p.storeErr)})
}
