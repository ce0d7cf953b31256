package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// Listed is a session as Goose lists it.
type Listed struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Folder string `json:"working_dir"`
}

// List returns the latest sessions whose folder contains the text dir, latest first.
func (g Goose) List(ctx context.Context, dir string) (sessions []Listed, err error) {
	output, err := g.output(ctx, "session", "list", "--format=json", "--limit=100", "--working_dir="+cmp.Or(dir, string(os.PathSeparator)))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(output, &sessions); err != nil {
		return nil, fmt.Errorf("read Goose's list of sessions: %w", err)
	}
	return sessions, nil
}

// Held is what Goose has under a session id.
type Held struct {
	CreatedAt  time.Time
	Folder     string
	MessageIDs []string
}

// Lookup reports false if Goose has no session of that id that it can load.
func (g Goose) Lookup(ctx context.Context, id string) (Held, bool) {
	var export struct {
		CreatedAt    time.Time `json:"created_at"`
		Folder       string    `json:"working_dir"`
		Conversation []struct{ ID string }
	}
	output, err := g.output(ctx, "session", "export", "--format=json", "--session-id="+id)
	if err != nil || json.Unmarshal(output, &export) != nil {
		return Held{}, false
	}
	held := Held{CreatedAt: export.CreatedAt, Folder: export.Folder}
	for _, message := range export.Conversation {
		held.MessageIDs = append(held.MessageIDs, message.ID)
	}
	return held, true
}
