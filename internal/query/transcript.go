package query

import (
	"context"
	"fmt"
	"slices"

	"hansard/archive/catalog"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
)

// Version selects one state of a conversation. Its zero value is the latest, with every erased message in its place.
type Version struct {
	// Revision counts from 1, and shows only what that revision held.
	Revision int
	// Copy is a CopyID, for reading a copy that lost to another.
	Copy string
}

// CopyID tells apart the copies of a conversation.
func CopyID(c Conversation) string { return c.Log.Short() + c.Log.Writer[:6] }

// Entry is a message of a transcript before it is read.
type Entry struct {
	conversation.Entry
	// copy is 0 for the transcript's own log, and else counts into Copies from 1.
	copy int
}

// Transcript is an open conversation. Its messages are read on demand. It serves one goroutine.
type Transcript struct {
	Conversation
	// Revision is the one shown.
	Revision int                  `json:"revision"`
	Settings *conversation.Header `json:"settings"`
	conversation.Activity
	Bill     conversation.Bill       `json:"bill"`
	History  []conversation.Revision `json:"history"`
	Parent   *Conversation           `json:"-"`
	Children []Conversation          `json:"children"`
	Copies   []Conversation          `json:"copies,omitempty"`
	Spends   []conversation.Spend    `json:"-"`
	Entries  []Entry                 `json:"-"`

	archive Archive
	readers map[int]*logtext.Reader
}

// Message is a message with its place in a transcript.
type Message struct {
	// Number is the position in Revision, the last revision that holds the message.
	Number   int `json:"number"`
	Revision int `json:"revision"`
	// Erased messages are not in the latest revision. Copy is set if only that other copy has it.
	Erased bool   `json:"erased,omitempty"`
	Copy   string `json:"copy,omitempty"`
	// Stale is the last good version of a row that is now unreadable.
	Stale bool `json:"last_good_version,omitempty"`
	*conversation.Message
}

// Open finds a conversation as Find does. Close it after use.
func (a Archive) Open(ctx context.Context, id string, version Version) (*Transcript, error) {
	return Get(ctx, a, func(view *catalog.View) (*Transcript, error) {
		found, err := find(view, id)
		if err != nil {
			return nil, err
		}
		return a.open(ctx, view, found, version)
	})
}

func (a Archive) open(ctx context.Context, view *catalog.View, found Conversation, version Version) (*Transcript, error) {
	t := &Transcript{Conversation: found, Revision: found.Revisions, archive: a, readers: map[int]*logtext.Reader{}}
	if err := t.loadRelatives(view, version.Copy); err != nil {
		return nil, err
	}
	outline, err := view.Outline(t.Row)
	if err != nil {
		return nil, err
	}
	account, err := view.Account(t.Row)
	if err != nil {
		return nil, err
	}
	if t.Activity, err = view.Activity(t.Row); err != nil {
		return nil, err
	}
	t.History = outline.Revisions
	if version.Revision != 0 && version.Revision != t.Revision {
		summary, err := t.summaryAt(ctx, version.Revision)
		if err != nil {
			return nil, err
		}
		outline, account, t.Activity, t.Counts = summary.Outline, summary.Account, summary.Activity, summary.Counts
		t.Revision, t.Title, t.Usage = version.Revision, summary.Title, account.Totals
	}
	t.Entries = make([]Entry, 0, len(outline.Entries))
	for _, entry := range outline.Entries {
		if !entry.Erased || version.Revision == 0 {
			t.Entries = append(t.Entries, Entry{Entry: entry})
		}
	}
	for i := 0; i < len(t.Copies) && version == (Version{}) && err == nil; i++ {
		err = t.addFromCopy(view, i)
	}
	t.Spends = account.Spends
	for i := range t.Spends {
		t.Bill.Add(&t.Spends[i])
	}
	if err != nil {
		return nil, err
	}
	t.Settings = t.reader(0).Header(outline)
	return t, nil
}

func (t *Transcript) loadRelatives(view *catalog.View, copyID string) (err error) {
	if t.Children, err = view.Children(t.Row); err != nil {
		return err
	}
	if t.Copies, err = view.Copies(t.Row); err != nil {
		return err
	}
	if t.ParentID != nil {
		if parent, err := find(view, *t.ParentID); err == nil {
			t.Parent = &parent
		}
	}
	if copyID == "" || copyID == CopyID(t.Conversation) {
		return nil
	}
	i := slices.IndexFunc(t.Copies, func(c Conversation) bool { return CopyID(c) == copyID })
	if i < 0 {
		return fmt.Errorf("copy %q of %s is %w", copyID, t.ID, ErrNotFound)
	}
	t.Conversation, t.Copies[i] = t.Copies[i], t.Conversation
	t.Revision = t.Revisions
	return nil
}

// summaryAt replays the log, because the catalog knows only where each message ended up.
func (t *Transcript) summaryAt(ctx context.Context, revision int) (*conversation.Summary, error) {
	if !slices.ContainsFunc(t.History, func(r conversation.Revision) bool { return r.Number == revision }) {
		return nil, fmt.Errorf("revision %d of %s is %w: its revisions end at %d", revision, t.ID, ErrNotFound, t.Revisions)
	}
	log, err := t.archive.Archive.Open(t.Log)
	if err != nil {
		return nil, err
	}
	log.Expect(t.Length)
	follower := logtext.NewFollower(logtext.DecoderFor(t.archive.Sources, t.Source))
	follower.Until = revision
	if err := log.Replay(ctx, follower.Visitor()); err != nil {
		return nil, err
	}
	return follower.Summary(), nil
}

// addFromCopy puts in the messages that only another copy has, each after the last one that both share.
func (t *Transcript) addFromCopy(view *catalog.View, i int) error {
	outline, err := view.Outline(t.Copies[i].Row)
	position := make(map[conversation.Mark]int, len(t.Entries))
	for at, entry := range t.Entries {
		position[entry.Mark.Content()] = at + 1
	}
	extras, after := map[int][]Entry{}, 0
	for _, entry := range outline.Entries {
		if at, shared := position[entry.Mark.Content()]; shared {
			after = at
		} else {
			entry.Erased = true
			extras[after] = append(extras[after], Entry{entry, i + 1})
		}
	}
	merged := extras[0]
	for at, entry := range t.Entries {
		merged = append(append(merged, entry), extras[at+1]...)
	}
	t.Entries = merged
	return err
}

func (t *Transcript) reader(copy int) *logtext.Reader {
	if t.readers[copy] == nil {
		log := t.Conversation
		if copy > 0 {
			log = t.Copies[copy-1]
		}
		t.readers[copy] = t.archive.reader(log)
	}
	return t.readers[copy]
}

// Close lets go of the logs. Reading again opens them again.
func (t *Transcript) Close() {
	for _, reader := range t.readers {
		reader.Close()
	}
	clear(t.readers)
}
