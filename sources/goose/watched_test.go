package goose

import (
	"os"
	"testing"

	"hansard/internal/goosetest"
)

func TestVisibleChangesWhenACommitIsPublished(t *testing.T) {
	written := goosetest.Create(t, t.TempDir())
	id := written.Chat("Title", "Prompt", "Reply")
	watched := store{database: written.Path}
	before := watched.Visible()
	if watched.Visible() != before {
		t.Fatal("it changed with no commit")
	}
	written.Turn(id, "Again", "Reply")
	published := watched.Visible()
	if tail := len(before) - walIndexHeader; published[tail:] == before[tail:] {
		t.Error("a commit left the index's header as it was")
	}
	written.Close()
	watched.Visible()
	if _, err := os.Stat(written.Path + "-shm"); err == nil {
		t.Error("it made a file beside the store")
	}
}
