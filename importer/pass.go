package importer

import (
	"cmp"
	"slices"
	"time"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/machine"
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
	machine string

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
		machine: machine.Name(), holders: map[sources.Key]archive.LogID{},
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
	err = p.parallel(len(sessions), func(i int) (job, int, error) { return p.read(snapshot, sessions[i]) })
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

func (p *pass) header(kind string) archive.Header {
	return archive.Header{Kind: kind, Generation: 1, Writer: p.id.Writer, Machine: p.machine, Source: p.source.Name(), Store: p.store.Path()}
}

// read returns no job for a session that needs no more work.
func (p *pass) read(snapshot sources.Snapshot, listed sources.Session) (work job, size int, err error) {
	s := p.newSession(listed)
	if s.buried && len(s.owners) == 0 {
		s.omit()
		return nil, 0, nil
	}
	if p.options.Probe && listed.Probe != "" {
		if i := slices.IndexFunc(s.owners, func(log catalog.Log) bool { return log.Probe == listed.Probe && !log.LogDamaged }); i >= 0 {
			s.settle(unchanged, s.owners[i].ID)
			return nil, 0, nil
		}
	}
	rows, err := snapshot.Read(listed)
	if isInterrupt(err) {
		return nil, 0, err
	} else if err != nil {
		s.skip(err)
		return nil, 0, nil
	}
	for _, row := range rows {
		size += row.Size() + 32*len(row.Values)
	}
	return func(builder *index.Builder) error { return s.take(builder, rows) }, size, nil
}
