package watcher

import (
	"cmp"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"hansard/internal/durable"
)

const (
	logMegabytes = 1
	oldLogs      = 2
	// A busy store is archived many times a second, which the status file need not keep up with.
	saveRest = time.Second
)

// reporter keeps the log and the status file. It writes only when it has news, so an idle watcher writes nothing.
type reporter struct {
	home    string
	log     *slog.Logger
	logFile io.Closer

	mu       sync.Mutex
	status   Status
	savedAt  time.Time
	deferred *time.Timer
}

func newReporter(home string, echo io.Writer) *reporter {
	logFile := &lumberjack.Logger{Filename: file(home, logName), MaxSize: logMegabytes, MaxBackups: oldLogs}
	var handler slog.Handler = slog.NewTextHandler(logFile, nil)
	if echo != nil {
		handler = slog.NewMultiHandler(handler, slog.NewTextHandler(echo, nil))
	}
	last, now := savedStatus(home), timestamp()
	r := &reporter{home: home, log: slog.New(handler), logFile: logFile, status: Status{
		StartedAt: &now, LastImport: last.LastImport, LastBackup: last.LastBackup, LastError: last.LastError,
		Stores: []StoreStatus{}, Problems: []Problem{},
		MemoryPaths: last.MemoryPaths, // They are counted by the first backup, which can wait behind an import.
	}}
	r.log.Info("started", "pid", os.Getpid())
	return r
}

func timestamp() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (r *reporter) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.deferred != nil {
		r.deferred.Stop()
	}
	now := timestamp()
	r.status.StoppedAt = &now
	r.save()
	r.log.Info("stopped")
	_ = r.logFile.Close()
}

// update saves the status if change says that it has changed it.
func (r *reporter) update(change func(*Status) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !change(&r.status) || r.deferred != nil {
		return
	}
	rest := saveRest - time.Since(r.savedAt)
	if rest <= 0 {
		r.save()
		return
	}
	r.deferred = time.AfterFunc(rest, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.deferred = nil; r.status.StoppedAt == nil {
			r.save()
		}
	})
}

// flush saves what is waiting for its turn.
func (r *reporter) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.deferred != nil {
		r.save()
	}
}

func (r *reporter) save() {
	r.savedAt = time.Now()
	data, err := json.Marshal(r.status)
	if err == nil {
		err = durable.WriteFile(file(r.home, statusName), data)
	}
	if err != nil {
		r.log.Error("cannot save the status", "error", err)
	}
}

func (r *reporter) following(stores []Store) {
	r.update(func(s *Status) bool {
		gone := s.Stores
		s.Stores = []StoreStatus{}
		for _, store := range stores {
			now := StoreStatus{Source: store.Source, Path: store.Path}
			if !slices.Contains(gone, now) {
				r.log.Info("following", "store", store.Path)
			}
			s.Stores = append(s.Stores, now)
			gone = slices.DeleteFunc(gone, func(old StoreStatus) bool { return old == now })
		}
		for _, store := range gone {
			r.log.Info("no longer following", "store", store.Path)
			r.setProblem(store.Path, nil)
		}
		return true
	})
}

func (r *reporter) imported(store Store, p pass, outcome Outcome, err error) {
	r.update(func(s *Status) bool {
		if outcome.Changed > 0 {
			s.LastImport = &Activity{timestamp(), outcome.Changed}
			r.log.Info("imported", "store", store.Path, "conversations", outcome.Changed, "exact", p == exactPass)
		}
		problem := cmp.Or(err, outcome.Problem)
		// A probe reads too little to show that a problem has passed.
		return (problem != nil || p == exactPass) && r.setProblem(store.Path, problem) || outcome.Changed > 0
	})
}

func (r *reporter) backedUp(paths Paths, outcome Outcome, err error) {
	r.update(func(s *Status) bool {
		news := r.setProblem("memory", cmp.Or(err, outcome.Problem))
		if count := len(paths.Files) + len(paths.Folders); err == nil && count != s.MemoryPaths {
			s.MemoryPaths, news = count, true
		}
		if outcome.Changed > 0 {
			s.LastBackup, news = &Activity{timestamp(), outcome.Changed}, true
			r.log.Info("backed up memory", "files", outcome.Changed)
		}
		return news
	})
}

func (r *reporter) degraded(err error) {
	r.update(func(s *Status) bool {
		before := s.Polling
		if s.Polling = ""; err != nil {
			s.Polling = err.Error()
		}
		if s.Polling != before && err != nil {
			r.log.Warn("file events failed", "error", err)
		}
		return s.Polling != before
	})
}

// problem records what is wrong with subject, or that nothing is.
func (r *reporter) problem(subject string, err error) {
	r.update(func(*Status) bool { return r.setProblem(subject, err) })
}

func (r *reporter) setProblem(subject string, err error) (news bool) {
	s := &r.status
	i := slices.IndexFunc(s.Problems, func(p Problem) bool { return p.Subject == subject })
	if i < 0 && err == nil || i >= 0 && err != nil && s.Problems[i].Message == err.Error() {
		return false
	}
	if i >= 0 {
		s.Problems = slices.Delete(s.Problems, i, i+1)
	}
	if err == nil {
		r.log.Info("recovered", "subject", subject)
		return true
	}
	s.LastError = &Problem{timestamp(), subject, err.Error()}
	s.Problems = append(s.Problems, *s.LastError)
	r.log.Error("failed", "subject", subject, "error", err)
	return true
}
