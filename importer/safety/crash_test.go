package safety

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/durable"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

const (
	roleVariable = "HANSARD_TEST_ROLE"
	secret       = "sk4quince9token"
	private      = "20260302_2"
)

// TestMain is also the child process that a test kills, or that plays Goose.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "victim":
		victim(os.Args[1], os.Args[2], os.Args[3], os.Args[4])
	case "goose":
		busyGoose(os.Args[1])
	default:
		scratch := must.Get(os.MkdirTemp("", "hansard-safety-"))
		defer os.RemoveAll(scratch)
		for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME", "GOOSE_PATH_ROOT"} {
			must.Do(os.Setenv(name, scratch))
		}
		m.Run()
	}
}

func child(role string, args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	return command
}

var operations = map[string]func(a query.Archive, dir string) error{
	"import":       plainImport,
	"first import": plainImport,
	"rebuild":      func(a query.Archive, _ string) error { return a.Rebuild(ctx, importer.RebuildOptions{}) },
	"forget":       func(a query.Archive, _ string) error { return forget(a, private) },
	"forget text":  func(a query.Archive, _ string) error { return forgetText(a, secret) },
}

// victim kills itself some time after its nth write begins. Counting writes spreads the kills alike on any machine.
func victim(operation, home, dir, point string) {
	var nth int64
	var delay time.Duration
	if _, err := fmt.Sscan(point, &nth, &delay); err != nil {
		panic(err)
	}
	self, _ := os.FindProcess(os.Getpid())
	var writes atomic.Int64
	durable.Fault = func(string) error {
		if writes.Add(1) == nth {
			time.AfterFunc(delay, func() { _ = self.Kill() })
		}
		return nil
	}
	if err := operations[operation](archivetest.Open(home), dir); err != nil {
		panic(err)
	}
	fmt.Print("finished")
}

// trial is an operation that is disturbed again and again, each time from the same start.
type trial struct {
	*rig
	operation string
	start     map[string]string
	want      string
	writes    int
}

var trialWords = []string{"apple", "banana", "cherry", "damson", "elder", secret}

// newTrial archives a history. An import then has a new, a continued, a compacted and a removed session to take.
func newTrial(t *testing.T, operation string) *trial {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	addThreads(store)
	first, second, third := store.Chat("First", "apple "+secret, "ok"), store.Chat("Second", "banana "+secret, "ok"), store.Chat("Third", "cherry", "ok")
	repeatInThread(store, second)
	r.imports()
	store.Turn(first, "damson", "ok")
	store.Compact(second, "banana again")
	store.Chat("Fourth", "elder", "ok")
	store.Remove(third)
	repeatInThread(store, first)
	if store.Close(); operation == "first import" {
		must.Do(errors.Join(os.RemoveAll(r.Home), os.Mkdir(r.Home, 0o700)))
	} else if operation != "import" {
		r.imports()
	}
	tr := &trial{rig: r, operation: operation, start: must.ReadAll(r.Home)}
	var writes atomic.Int64
	must.Do(withFault(func(string) error { writes.Add(1); return nil }, tr.run))
	tr.want, tr.writes = r.state(trialWords...), int(writes.Load())
	return tr
}

func withFault(fault func(string) error, run func() error) error {
	durable.Fault = fault
	defer func() { durable.Fault = nil }()
	return run()
}

func (tr *trial) run() error { return operations[tr.operation](tr.Archive, tr.Dir) }

// recover checks the archive after a disturbance, and that it ends as an undisturbed one does.
func (tr *trial) recover() {
	tr.T.Helper()
	stones := must.Get(tr.Logs().Tombstones())
	begun := len(stones.Files) > 0
	for name, data := range must.ReadAll(tr.Home) {
		if !begun && strings.HasPrefix(name, "logs/") && !strings.HasPrefix(data, tr.start[name]) {
			tr.T.Fatalf("%s lost what was committed", name)
		}
	}
	tr.sound()
	// Once its tombstone is there, any command finishes a forget. A rebuild leaves nothing to finish.
	if !begun && tr.operation != "rebuild" {
		must.Do(tr.run())
	}
	must.Equal(tr.T, "state", tr.state(trialWords...), tr.want)
	if gone := map[string]string{"forget": "banana", "forget text": secret}[tr.operation]; gone != "" {
		must.Empty(tr.T, "files with "+gone, traces(tr.Home, gone))
	}
}

func TestFullDiskAtEachWrite(t *testing.T) {
	for operation := range operations {
		t.Run(operation, func(t *testing.T) {
			tr := newTrial(t, operation)
			if tr.writes < 2 {
				t.Fatalf("only %d writes can be made to fail", tr.writes)
			}
			for nth := 1; ; nth++ {
				tr.putBack(tr.start)
				var writes atomic.Int64
				err := withFault(func(string) error {
					if writes.Add(1) >= int64(nth) {
						return syscall.ENOSPC
					}
					return nil
				}, tr.run)
				if writes.Load() < int64(nth) {
					must.Do(err)
					return
				} else if !errors.Is(err, syscall.ENOSPC) {
					t.Fatalf("write %d failed, and the error is %v", nth, err)
				}
				tr.recover()
			}
		})
	}
}

func TestKilledAtRandomPoints(t *testing.T) {
	for i, plan := range []struct {
		operation string
		kills     int
	}{{"first import", 100}, {"import", 100}, {"rebuild", 20}, {"forget", 20}, {"forget text", 20}} {
		t.Run(plan.operation, func(t *testing.T) {
			tr, random := newTrial(t, plan.operation), rand.New(rand.NewPCG(3, uint64(i)))
			t.Parallel()
			for kills, tries := 0, 0; kills < plan.kills/killShare; tries++ {
				if tries > 10*plan.kills {
					t.Fatalf("only %d of %d runs were killed", kills, tries)
				}
				tr.putBack(tr.start)
				point := fmt.Sprint(1+random.IntN(tr.writes), " ", random.Int64N(int64(20*time.Microsecond)<<random.IntN(9)))
				output, err := child("victim", plan.operation, tr.Home, tr.Dir, point).CombinedOutput()
				if string(output) == "finished" {
					continue
				} else if err == nil || len(output) > 0 {
					t.Fatalf("at %s the child ended with %v: %s", point, err, output)
				}
				kills++
				tr.recover()
			}
		})
	}
}

// A power cut can leave any part of an unflushed write, or zeros in its place.
func TestTornWrites(t *testing.T) {
	tr, random := newTrial(t, "import"), rand.New(rand.NewPCG(4, 4))
	t.Parallel()
	finished := must.ReadAll(tr.Home)
	for range 12 {
		tr.putBack(tr.start)
		torn := map[string]string{"pending": ""}
		for name, data := range finished {
			if from := len(tr.start[name]); strings.HasPrefix(name, "logs/") && !strings.Contains(name, "store-") && len(data) > from {
				end := from + random.IntN(len(data)-from)
				torn[name] = data[:end] + strings.Repeat("\x00", random.IntN(2)*(len(data)-end))
			}
		}
		tr.put(torn, "")
		tr.recover()
	}
}
