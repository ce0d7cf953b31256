package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"time"

	"hansard/bench/corpus"
	"hansard/internal/goosetest"
)

// rig is a scratch folder with a Goose store and a hansard home, where commands are measured.
type rig struct {
	dir, root, sessions, home string
	hansard, meterPath        string
	answers                   corpus.Answers // zero if the store came without
}

// sample is one run. A figure that cannot be measured is negative.
type sample struct {
	time          time.Duration
	peak, written int64
	note          string
}

// newRig works under bin/, since the temporary folder can be in memory, where a flush is free.
func newRig(hansard string, writeStore func(root string)) *rig {
	dir := filepath.Join(goosetest.Checkout(goosetest.Program{}), "bin", "bench")
	r := &rig{dir: dir, root: filepath.Join(dir, "goose"), home: filepath.Join(dir, "hansard"), meterPath: filepath.Join(dir, "meter.exe")}
	r.sessions = goosetest.SessionsDir(r.root)
	var err error
	r.hansard, err = filepath.Abs(hansard)
	must(err)
	if _, err := exec.LookPath(r.hansard); err != nil {
		must(fmt.Errorf("%w: `make build` builds it", err))
	}
	must(os.RemoveAll(dir))
	_, err = output(exec.Command("go", "build", "-o", r.meterPath, "hansard/bench/meter"))
	must(err)
	writeStore(r.root)
	if r.answers, err = corpus.ReadAnswers(r.root); !errors.Is(err, fs.ErrNotExist) {
		must(err)
	}
	r.settle()
	return r
}

func copyStore(from, to string) {
	goosetest.Replace(goosetest.Program{}, goosetest.SessionsDir(to), goosetest.SessionsDir(from))
	if answers, err := os.ReadFile(filepath.Join(from, corpus.AnswersFile)); !errors.Is(err, fs.ErrNotExist) {
		must(err)
		must(os.WriteFile(filepath.Join(to, corpus.AnswersFile), answers, 0o600))
	}
}

// settle makes the store one that Goose wrote a while ago: flushed, so that no measured command pays
// for that, and old enough for its file times to be trusted.
func (r *rig) settle() {
	entries, err := os.ReadDir(r.sessions)
	must(err)
	past := time.Now().Add(-time.Hour)
	for _, entry := range entries {
		must(os.Chtimes(filepath.Join(r.sessions, entry.Name()), past, past))
	}
	flushDisks()
	debug.FreeOSMemory()
}

// flushDisks keeps a measured command's flush from paying for what the benchmark wrote or deleted. Windows has no sync.
func flushDisks() { _ = exec.Command("sync").Run() }

func (r *rig) hasDatabase() bool {
	_, err := os.Stat(filepath.Join(r.sessions, "sessions.db"))
	return err == nil
}

// command inherits nothing that could lead to the user's own history or archive.
func (r *rig) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = r.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "USERPROFILE=" + r.dir, "GOOSE_PATH_ROOT=" + r.root, "HANSARD_HOME=" + r.home}
	return cmd
}

func (r *rig) meter(program string, args ...string) (s sample, err error) {
	figures, err := output(r.command(r.meterPath, append([]string{program}, args...)...))
	if err == nil {
		_, err = fmt.Sscan(string(figures), &s.time, &s.peak, &s.written)
	}
	return s, err
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout, nil
}

// size is that of a file or folder in hansard's home.
func (r *rig) size(name string) int64 {
	return sizeOf(filepath.Join(r.home, name))
}

func sizeOf(path string) (total int64) {
	must(filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	}))
	return total
}
