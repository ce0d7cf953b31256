//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"hansard/internal/goosetest/realgoose"
)

func TestNestIsInContextAtStartAndAfterCompaction(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		m.Hansard("nest", "init")
		m.Dir = filepath.Join(m.Home, ".goose", "nest")
		document := func(title string) string {
			return "---\ntitle: \"" + title + "\"\ntags: [build, testing]\nstatus: active\ncreated: 2026-01-31\n---\n"
		}
		inOrder := func(title string) {
			t.Helper()
			rest := lastChat(m).System()
			wantNone(t, rest, "Never to be imported")
			for _, part := range []string{"## Current Focus", "This folder keeps knowledge", "## All Documents", title} {
				var found bool
				if _, rest, found = strings.Cut(rest, part); !found {
					t.Fatalf("%q is missing or out of order in:\n%s", part, lastChat(m).System())
				}
			}
		}
		// Only the nest's plugin can put these in the catalog.
		putFiles(t, m.Dir, map[string]string{"GUIDES/GRAFTING.md": document("Grafting @PRIVATE.md now"), "PRIVATE.md": "Never to be imported"})
		id := m.Run("Hello")
		inOrder("Grafting")
		m.Resume(id, "/compact")
		putFiles(t, m.Dir, map[string]string{"PLANS/HARVEST.md": document("Harvest plan")})
		m.Resume(id, "And now?")
		inOrder("Harvest plan")
		if len(m.Endpoint.Requests(realgoose.Summary)) != 1 {
			t.Error("Goose did not compact")
		}
	})
}
