package goose

import (
	"strings"
	"testing"

	"hansard/internal/goosetest"
	"hansard/internal/must"
)

func TestATwinJoinsOnlyIfNothingWasCommitted(t *testing.T) {
	store := goosetest.Create(t, t.TempDir())
	id := store.Chat("Title", "Prompt", "Reply")
	for change, joins := range map[string]bool{"nothing": true, "a turn": false, "a turn and a checkpoint": false, "an edit in place": false} {
		second := openTwin(t.Context(), store.Path)
		if strings.HasPrefix(change, "a turn") {
			store.Turn(id, "Prompt", "Reply")
		}
		if strings.HasSuffix(change, "checkpoint") {
			store.Checkpoint()
		} else if strings.HasSuffix(change, "place") {
			store.UpdateInPlace(id, "Prompt", "Prompt!")
		}
		must.Equal(t, "joins after "+change, second.join(), joins)
		must.Do(second.close())
	}
}

func TestBothReadersKeepToTheStateAtOpening(t *testing.T) {
	store := goosetest.Create(t, t.TempDir())
	id := store.Chat("Title", "Prompt", "Reply")
	d := must.Get(openDatabase(t.Context(), store.Path))
	defer d.close()
	must.Equal(t, "readers", len(d.readers), 2)
	store.Turn(id, "Again", "Reply")
	session := must.Get(d.sessions())[0]
	for range d.readers {
		must.Equal(t, "rows", len(must.Get(d.read(session))), 4)
	}
}
