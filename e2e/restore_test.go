//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

func listedByGoose(t *testing.T, m *realgoose.Machine) (ids []string) {
	t.Helper()
	var sessions []struct{ ID string }
	must.Do(json.Unmarshal([]byte(m.Goose("session", "list", "--format", "json").Stdout), &sessions))
	for _, session := range sessions {
		ids = append(ids, session.ID)
	}
	slices.Sort(ids)
	return ids
}

func loseStore(t *testing.T, m *realgoose.Machine) {
	t.Helper()
	must.Do(os.RemoveAll(m.SessionsDir()))
}

// checkResumes has Goose continue a session, and expects a part of its history to reach the model.
func checkResumes(t *testing.T, m *realgoose.Machine, id, history string) {
	t.Helper()
	m.Resume(id, "Go on")
	if sent := lastChat(m).Text("user", "assistant", "tool"); !strings.Contains(sent, history) {
		t.Errorf("%s was resumed without %q:\n%s", id, history, sent)
	}
}

func TestGooseListsEveryRestoredStore(t *testing.T) {
	stores, err := filepath.Glob(goosetest.Testdata(t, "stores", "*"))
	must.Do(err)
	for _, store := range stores {
		t.Run(filepath.Base(store), func(t *testing.T) {
			t.Parallel()
			m := realgoose.New(t)
			goosetest.PutStore(t, m.SessionsDir(), filepath.Base(store))
			m.Try(m.HansardCommand("import")) // exits with 3 where a legacy file is torn
			want := listedByGoose(t, m)
			loseStore(t, m)
			m.Hansard("snapshot", "restore", "--to", m.SessionsDir())
			if got := listedByGoose(t, m); len(got) == 0 || !slices.Equal(got, want) {
				t.Errorf("Goose lists %q, want %q", got, want)
			}
		})
	}
}

func TestGooseResumesFromARestoredStore(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		m.Endpoint.Script(realgoose.Rule{When: "Plant", Steps: []realgoose.Step{realgoose.Shell("echo sap''ling"), {Text: "Planted."}}})
		kept, lost := m.Run("Plant a quince"), m.Run("Pick a medlar")
		m.Hansard("import")
		m.Version = realgoose.Current
		m.Resume(kept, "/clear")
		store := goosetest.Open(t, m.SessionsDir())
		store.Remove(lost)
		store.Close()
		time.Sleep(time.Second) // Goose's clock has whole seconds, and only they tell the two owners apart
		reused := m.Run("Prune a damson")
		m.Hansard("import")

		loseStore(t, m)
		m.Hansard("snapshot", "restore", "1", "--to", m.SessionsDir())
		checkResumes(t, m, kept, "sapling")

		loseStore(t, m)
		report := realgoose.HansardJSON[struct {
			Renamed []struct {
				NewID string `json:"new_source_id"`
			}
		}](m, "snapshot", "restore", "--with-removed", "--to", m.SessionsDir())
		if reused != lost || len(report.Renamed) != 1 {
			t.Fatalf("%s followed %s, and the restore renamed %v", reused, lost, report.Renamed)
		}
		checkResumes(t, m, reused, "damson")
		checkResumes(t, m, report.Renamed[0].NewID, "medlar")
		if fresh := m.Run("Start anew"); len(listedByGoose(t, m)) != 4 {
			t.Errorf("Goose lists %q after starting %s", listedByGoose(t, m), fresh)
		}
	})
}

func TestGooseResumesFromTheStandardSchema(t *testing.T) {
	t.Parallel()
	m := realgoose.New(t)
	id := m.Run("Pick a medlar")
	m.Hansard("import")
	logs, _ := filepath.Glob(filepath.Join(m.HansardHome, "logs", "*", "store-*"))
	for _, log := range logs {
		data, err := os.ReadFile(log)
		if err == nil && len(data) > 1000 {
			data[700] ^= 0xff // in the schema's frame
			err = os.WriteFile(log, data, 0o600)
		}
		must.Do(err)
	}
	loseStore(t, m)
	if result := m.Try(m.HansardCommand("snapshot", "restore", "--to", m.SessionsDir())); result.Code != 3 || !strings.Contains(result.Stderr, "standard schema") {
		t.Fatalf("%+v", result)
	}
	checkResumes(t, m, id, "medlar")
}
