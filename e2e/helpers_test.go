//go:build e2e

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

func wantSame[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text[max(0, len(text)-2000):])
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func putFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
		must.Do(os.WriteFile(path, []byte(text), 0o700))
	}
}

// eventually waits until done says so.
func eventually(t *testing.T, patience time.Duration, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v in vain for %s", patience, what)
		}
	}
}

// withBothGooses runs a test on a fresh machine for each release.
func withBothGooses(t *testing.T, test func(*testing.T, *realgoose.Machine)) {
	for _, version := range []realgoose.Version{realgoose.Current, realgoose.Old} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			m := realgoose.New(t)
			m.Version = version
			t.Cleanup(func() { awaitHooks(t, m) })
			test(t, m)
		})
	}
}

// awaitHooks returns once the hooks' workers have served every event.
func awaitHooks(t *testing.T, m *realgoose.Machine) {
	t.Helper()
	eventually(t, time.Minute, "the hook's worker", func() bool {
		marks, _ := filepath.Glob(filepath.Join(m.HansardHome, "hook", "*.mark"))
		return len(marks) == 0
	})
	locks, _ := filepath.Glob(filepath.Join(m.HansardHome, "hook", "*.lock"))
	for _, path := range locks {
		lock := flock.New(path)
		must.Do(errors.Join(lock.Lock(), lock.Unlock()))
	}
}

func lastChat(m *realgoose.Machine) realgoose.Request {
	chats := m.Endpoint.Requests(realgoose.Chat)
	return chats[len(chats)-1]
}

// removeSession also lets the second pass, by which 1.34's next owner of the id is told apart.
func removeSession(t *testing.T, m *realgoose.Machine, id string) {
	goosetest.Open(t, m.SessionsDir()).Remove(id)
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
}

func inputTokens(m *realgoose.Machine) int {
	return realgoose.HansardJSON[struct {
		Totals struct {
			Input int `json:"input_tokens"`
		}
	}](m, "usage").Totals.Input
}

type hit struct {
	ID, In     string
	Superseded bool
}

func hitsFor(m *realgoose.Machine, query ...string) []hit {
	return realgoose.HansardJSON[struct{ Hits []hit }](m, append([]string{"search"}, query...)...).Hits
}
