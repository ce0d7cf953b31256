package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"hansard/internal/query"
)

const (
	concurrentRequests = 16
	// concurrentObjects bounds the whole objects that are in memory at once.
	concurrentObjects = 4
	// listEvery is how long a sync trusts that the objects it knows are still there.
	listEvery = 24 * time.Hour
)

// Options choose what one sync does. Every sync applies the remote's tombstones.
type Options struct {
	Push, Pull bool
	// Audit reads every object and compares it with the logs, in place of a push and a pull. Repair mends what it finds.
	Audit, Repair bool
	// Since leaves out conversations with no activity from then on.
	Since  time.Time
	DryRun bool
	// Progress is called with objects done and to do in a step.
	Progress func(step string, done, total int)
	// Waiting is called if another sync must end first.
	Waiting func()
}

// run is one sync. Only what parallel fetches runs on other goroutines, and that changes none of it.
type run struct {
	Options
	ctx        context.Context
	archive    query.Archive
	keys       keys
	store      *connection
	journal    *journal
	local      local
	report     Report
	objectSize int64

	// listedAll is set once this run has listed every object, and not only the latest.
	listedAll bool
	// buried are the names of the remote's tombstones.
	buried []string
	// last has the highest number that each machine has used.
	last map[string]int64
	// faulty are the objects found missing or altered. A missing one whose name is unknown has no Sum.
	faulty map[objectID]error
	// fetched has small objects that the survey read whole, for the pull.
	fetched map[objectID][]byte
}

// Sync exchanges logs and tombstones with the remote. It holds the archive's lock only while it
// writes there, never while it waits for the remote. Damage is in the report; after an error, a
// later sync goes on where this one stopped.
func (r Remote) Sync(ctx context.Context, a query.Archive, options Options) (*Report, error) {
	s := &run{Options: options, ctx: ctx, archive: a, report: Report{Remote: r.Name, Problems: []Problem{}}}
	unlock, err := r.lock(ctx, options.Waiting)
	if err != nil {
		return &s.report, err
	}
	defer unlock()
	status := r.Status()
	if err = s.open(r); err == nil {
		err = s.exchange(options.Audit || time.Since(status.ListedAt).Abs() > listEvery)
		err = errors.Join(err, s.saveJournal())
		s.report.Requests, s.report.Sent, s.report.Received = s.store.requests.Load(), s.store.sent.Load(), s.store.received.Load()
	}
	if !options.DryRun && ctx.Err() == nil {
		err = errors.Join(err, writeJSON(r.path(statusSuffix), s.outcome(status, err)))
	}
	if err != nil {
		err = fmt.Errorf("remote %s (%s): %w", r.Name, r.URL, err)
	}
	return &s.report, err
}

func (s *run) outcome(status Status, err error) Status {
	now := time.Now().UTC().Truncate(time.Second)
	status.Fault = ""
	if damage := s.report.Damage(); err != nil {
		status.Fault = err.Error()
	} else if damage != nil {
		// With no ListedAt, the next sync lists everything and so meets the damage again.
		status.Fault, status.ListedAt = damage.Error(), time.Time{}
	} else {
		if !s.Audit {
			status.SyncedAt = now
		}
		if s.listedAll {
			status.ListedAt = now
		}
	}
	return status
}

func (s *run) open(r Remote) (err error) {
	s.objectSize = int64(min(cmp.Or(r.ObjectSize, maxBody), maxBody))
	if s.keys, err = r.keys(); err != nil {
		return err
	} else if s.Pull && !s.Push && !s.keys.canRead() {
		return errors.New("this machine has only the public key, so it can push but not pull; add the remote again with --key FILE")
	}
	if s.store, err = connect(s.ctx, r.Place); err != nil {
		return err
	}
	found, err := readDescriptor(s.ctx, s.store)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("its %s is not there: connect the disk, or if the remote was emptied, remove it and add it again", descriptorName)
	} else if err != nil {
		return err
	} else if err := found.admit(s.keys); err != nil {
		return err
	}
	s.journal, err = readJournal(r.path(journalSuffix))
	return err
}

func (s *run) exchange(listAll bool) error {
	s.faulty, s.fetched = map[objectID]error{}, map[objectID][]byte{}
	defer s.reportFaulty()
	if err := inOrder(s.refresh, s.exchangeTombstones); err != nil {
		return err
	}
	if err := s.survey(listAll || s.report.Pulled.Tombstones+s.report.Pushed.Tombstones > 0); err != nil {
		return err
	}
	if s.Audit {
		return s.audit()
	}
	if err := s.transfer(); err != nil || len(s.faulty) == 0 || s.DryRun {
		return err
	}
	// What seemed missing may have been replaced meanwhile, and another object may have what an altered one held.
	s.report.Problems = slices.DeleteFunc(s.report.Problems, func(p Problem) bool { return p.Fault == stillTainted })
	return inOrder(func() error { return s.survey(true) }, s.transfer)
}

// transfer pulls before it pushes, so that an edition which the remote already has is not sent again.
func (s *run) transfer() error {
	if s.Pull && s.keys.canRead() {
		if err := s.pull(); err != nil {
			return err
		}
	}
	if !s.Push {
		return nil
	}
	// A pulled copy of a forgotten conversation has just got a tombstone of its own.
	return inOrder(s.sendTombstones, s.push, s.scrub)
}

func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *run) refresh() (err error) {
	if s.DryRun && s.local.tombstones != nil {
		return nil // nothing has changed, and the tombstones that were fetched are in memory only
	}
	s.local, err = readLocal(s.ctx, s.archive)
	return err
}

func (s *run) saveJournal() error {
	if s.DryRun {
		return nil
	}
	return s.journal.save()
}

func (s *run) problem(name, fault string) {
	if problem := (Problem{Name: name, Fault: fault}); !slices.Contains(s.report.Problems, problem) {
		s.report.Problems = append(s.report.Problems, problem)
	}
}

func (s *run) progress(step string, done, total int) {
	if s.Progress != nil {
		s.Progress(step, done, total)
	}
}

// change runs work on the archive under its lock, and then looks at the archive afresh.
func (s *run) change(work func() error) error {
	err := s.archive.Locked(s.ctx, func() error {
		if err := s.archive.Archive.SetPending(); err != nil {
			return err
		}
		return work()
	})
	if err != nil {
		return err
	}
	return s.refresh()
}
