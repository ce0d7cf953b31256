// Package resume finds the Goose session that continues an archived conversation, and puts one back if there is none.
package resume

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hansard/archive/catalog"
	"hansard/internal/conversation"
	"hansard/internal/drive"
	"hansard/internal/durable"
	"hansard/internal/query"
	"hansard/sources"
)

// copiesFile, in hansard's home, maps a conversation and revision to the session that it was put back as.
const copiesFile = "resumed.json"

type copyOf struct {
	SessionID string    `json:"session_id"`
	CreatedAt time.Time `json:"created_at"`
}

// A Point is a Goose session that is ready to go on.
type Point struct {
	ID        string `json:"id"`
	Revision  int    `json:"revision"`
	SessionID string `json:"session_id"`
	Folder    string `json:"folder"`
	PutBack   bool   `json:"put_back"`
	// Notes are what the person should know before going on.
	Notes []string `json:"-"`
}

// A Resumer needs an archive that is current.
type Resumer struct {
	Archive query.Archive
	Goose   drive.Goose
	// Mode is the person's present GOOSE_MODE, if they have set one.
	Mode string
}

// Prepare returns the session that continues a conversation. Revision 0 is where it left off: its latest
// revision that is not cleared, or else the end of the session that an earlier Prepare put it back as.
func (r Resumer) Prepare(ctx context.Context, id string, revision int) (Point, error) {
	transcript, messages, err := r.open(ctx, id, revision)
	if err != nil {
		return Point{}, err
	}
	point := Point{ID: transcript.ID, Revision: transcript.Revision, SessionID: transcript.SourceID, Folder: transcript.Folder}
	if err := point.settleFolder(); err != nil {
		return point, err
	}
	if r.gooseHolds(ctx, transcript, messages[len(messages)-1].ID) {
		point.noteClearing(transcript.History)
		return point, nil
	}
	if later, found := r.earlierCopy(ctx, point); found && revision == 0 {
		next, err := r.Prepare(ctx, later.ID, 0)
		next.Notes = slices.Insert(next.Notes, 0, fmt.Sprintf("%s went on as %s; --revision %d starts from it afresh.", point.ID, later.ID, point.Revision))
		return next, err
	}
	transfer := drive.Transfer{Title: transcript.Title, Folder: point.Folder, Mode: r.Mode, Messages: messages}
	// An imported session runs tools unasked unless it says otherwise. It asks if the person does now, or did then.
	if transcript.Settings != nil && (r.Mode == "" || r.Mode == "auto") {
		transfer.Mode = transcript.Settings.Mode
	}
	return r.putBack(ctx, point, transfer)
}

// open returns a closed transcript, and its messages.
func (r Resumer) open(ctx context.Context, id string, revision int) (*query.Transcript, []*conversation.Message, error) {
	for wanted := revision; ; {
		transcript, err := r.Archive.Open(ctx, id, query.Version{Revision: wanted})
		if err != nil {
			return nil, nil, err
		}
		messages := present(transcript)
		transcript.Close()
		switch {
		case transcript.Key.Form == sources.Memory:
			return nil, nil, fmt.Errorf("%s is a memory file, not a conversation", transcript.ID)
		case slices.ContainsFunc(messages, inContext):
			return transcript, messages, nil
		case revision != 0 || transcript.Revision <= 1:
			return nil, nil, fmt.Errorf("revision %d of %s has no messages to go on from; see `hansard history %[2]s`", transcript.Revision, transcript.ID)
		}
		id, wanted = transcript.ID, transcript.Revision-1
	}
}

func present(transcript *query.Transcript) (messages []*conversation.Message) {
	transcript.DropErased()
	for message := range transcript.Each(0, len(transcript.Entries)) {
		messages = append(messages, message.Message)
	}
	return messages
}

// inContext is false for all that /clear leaves behind: the command, and Goose's word that it is done.
func inContext(message *conversation.Message) bool {
	if message.OutOfContext || message.Injected || len(message.Blocks) == 0 {
		return false
	}
	return message.Blocks[0].Kind != conversation.BlockNotice && strings.TrimSpace(message.Blocks[0].Text) != "/clear"
}

// gooseHolds asks Goose itself, whose store need not be the one that the conversation came from.
func (r Resumer) gooseHolds(ctx context.Context, transcript *query.Transcript, lastMessage string) bool {
	if transcript.Revision != transcript.Revisions || transcript.Settings == nil || !isFolder(transcript.Folder) {
		return false
	}
	held, found := r.Goose.Lookup(ctx, transcript.SourceID)
	return found && held.CreatedAt.Unix() == transcript.Settings.CreatedAt.Unix() && held.Folder == transcript.Folder &&
		len(held.MessageIDs) >= transcript.Messages && (lastMessage == "" || slices.Contains(held.MessageIDs, lastMessage))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(path)
}

// settleFolder falls back on the current folder, since Goose's shell fails in one that is gone.
func (p *Point) settleFolder() (err error) {
	if !isFolder(p.Folder) {
		p.Notes = append(p.Notes, fmt.Sprintf("Its folder, %q, is not on this machine, so it goes on in the current one.", p.Folder))
		p.Folder, err = os.Getwd()
	}
	return err
}

func (p *Point) noteClearing(history []conversation.Revision) {
	for _, revision := range slices.Backward(history) {
		if revision.Change == conversation.Cleared {
			p.Notes = append(p.Notes, fmt.Sprintf("It was cleared and went on since; --revision %d continues from before that.", revision.Number-1))
			return
		}
	}
}

func (r Resumer) putBack(ctx context.Context, point Point, transfer drive.Transfer) (_ Point, err error) {
	if point.SessionID, err = r.Goose.Import(ctx, transfer, r.Archive.Archive.Home); err != nil {
		return point, err
	}
	point.PutBack = true
	point.Notes = append(point.Notes, fmt.Sprintf("Put revision %d of %s back into Goose as session %s.", point.Revision, point.ID, point.SessionID))
	held, found := r.Goose.Lookup(ctx, point.SessionID)
	if !found {
		return point, errors.New("goose cannot load the session that it just imported, " + point.SessionID)
	}
	copies := r.copies()
	copies[point.key()] = copyOf{point.SessionID, held.CreatedAt}
	text, _ := json.Marshal(copies)
	return point, durable.WriteFile(filepath.Join(r.Archive.Archive.Home, copiesFile), text)
}

func (p Point) key() string { return fmt.Sprintf("%s@%d", p.ID, p.Revision) }

// copies is empty if its file is missing or damaged, which costs one more copy.
func (r Resumer) copies() map[string]copyOf {
	var copies map[string]copyOf
	text, _ := os.ReadFile(filepath.Join(r.Archive.Archive.Home, copiesFile))
	if json.Unmarshal(text, &copies) != nil || copies == nil {
		return map[string]copyOf{}
	}
	return copies
}

func (r Resumer) earlierCopy(ctx context.Context, point Point) (query.Conversation, bool) {
	made, known := r.copies()[point.key()]
	if !known {
		return query.Conversation{}, false
	}
	holders, _ := query.Get(ctx, r.Archive, func(view *catalog.View) ([]query.Conversation, error) { return view.BySourceID(made.SessionID) })
	for _, holder := range holders {
		if holder.ID == point.ID {
			continue
		}
		if transcript, err := r.Archive.Open(ctx, holder.ID, query.Version{}); err == nil {
			transcript.Close()
			if transcript.Settings != nil && transcript.Settings.CreatedAt.Unix() == made.CreatedAt.Unix() {
				return holder, true
			}
		}
	}
	return query.Conversation{}, false
}
