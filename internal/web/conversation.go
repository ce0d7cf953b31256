package web

import (
	"slices"
	"sync"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

// chunkSize is how many messages are loaded and dropped together. static/transcript.js reads it from the page.
const chunkSize = 40

type conversationsView struct {
	frame
	List list
	Open *openConversation
}

// openConversation is the pane beside the list.
type openConversation struct {
	*transcript
	Here      address
	Chunks    []chunk
	ChunkSize int
	// Target is the entry to show first, or -1.
	Target int
	Erased int
	// FirstErased leads to the first of them.
	FirstErased address
}

// transcript is a conversation in the version that a request asks for.
type transcript struct {
	*query.Transcript
	// Base is the conversation's address with that version.
	Base address
	// erasedLater are the messages of an earlier revision that the latest one lacks.
	erasedLater map[conversation.Mark]bool
}

// replayed keeps the last earlier revision that was opened. Opening one replays its whole log,
// and every chunk that scrolls into view would do that again.
type replayed struct {
	sync.Mutex
	key string
	*transcript
}

func (a address) version() (query.Version, error) {
	revision, err := a.number("revision")
	return query.Version{Revision: revision, Copy: a.Get("copy")}, err
}

func withTranscript(use func(*request, *transcript) error) func(*request) error {
	return func(r *request) error {
		version, err := r.here.version()
		if err != nil {
			return err
		}
		open := r.openLatest
		if version.Revision != 0 {
			r.app.replayed.Lock()
			defer r.app.replayed.Unlock()
			open = func() (*transcript, error) { return r.openRevision(version.Revision) }
		}
		t, err := open()
		if err != nil {
			return err
		}
		defer t.Close()
		return use(r, t)
	}
}

func (r *request) open(revision int) (*transcript, error) {
	t, err := r.Archive.Open(r.Context(), r.PathValue("id"), query.Version{Revision: revision, Copy: r.here.Get("copy")})
	if err != nil {
		return nil, err
	}
	return &transcript{Transcript: t, Base: r.here.Version().At("/c/", t.ID)}, nil
}

func (r *request) openLatest() (*transcript, error) { return r.open(0) }

func (r *request) openRevision(revision int) (*transcript, error) {
	kept, key := &r.app.replayed, r.state+r.here.Version().At(r.PathValue("id")).String()
	if kept.key == key {
		return kept.transcript, nil
	}
	latest, err := r.openLatest()
	if err != nil {
		return nil, err
	}
	defer latest.Close()
	t, err := r.open(revision)
	if err != nil {
		return nil, err
	}
	t.erasedLater = map[conversation.Mark]bool{}
	for _, entry := range latest.Entries {
		if entry.Erased && int(entry.Revision) >= revision {
			t.erasedLater[entry.Mark] = true
		}
	}
	kept.key, kept.transcript = key, t
	return t, nil
}

func (t *transcript) erased(entry query.Entry) bool { return entry.Erased || t.erasedLater[entry.Mark] }

func conversationPage(r *request) error {
	l, err := r.list("")
	if err != nil {
		return err
	}
	return withTranscript(func(r *request, t *transcript) error {
		open := &openConversation{transcript: t, Here: r.here, ChunkSize: chunkSize}
		open.FirstErased = r.here.Only(append([]string{"revision", "copy"}, filterNames...)...).With("entry", slices.IndexFunc(t.Entries, t.erased))
		if open.Target, err = t.target(r.here); err != nil {
			return err
		}
		for _, entry := range t.Entries {
			if t.erased(entry) {
				open.Erased++
			}
		}
		for from := 0; from < len(t.Entries); from += chunkSize {
			open.Chunks = append(open.Chunks, chunk{})
		}
		// A page that is only being brought up to date has its messages already.
		if first := max(0, open.Target) / chunkSize; first < len(open.Chunks) && r.Header.Get("Hansard-Refresh") == "" {
			open.Chunks[first] = t.chunk(first)
		}
		l.Current = t.ID
		return r.render("conversations", conversationsView{frame: r.frame("conversations", terminal.Title(t.Title)), List: l, Open: open})
	})(r)
}

// target reads "message", a number as search gives it, or "entry", a place in the transcript as shown.
func (t *transcript) target(here address) (entry int, err error) {
	switch {
	case here.Has("message"):
		entry, err = here.number("message")
		entry = t.IndexOf(entry)
	case here.Has("entry"):
		entry, err = here.number("entry")
	default:
		return -1, nil
	}
	return min(entry, len(t.Entries)-1), err
}

// revisionRow is a line of the revision picker.
type revisionRow struct {
	conversation.Revision
	Link    address
	Current bool
	// ErasedLink leads to the first message that the revision erased, if that has not come back.
	ErasedLink string
}

func revisionPicker(r *request, t *transcript) error {
	firstErased := map[int]int{}
	for i, entry := range slices.Backward(t.Entries) {
		if entry.Erased {
			firstErased[int(entry.Revision)] = i
		}
	}
	base := r.here.At("/c/", t.ID).With("shown", "")
	var rows []revisionRow
	for i, revision := range slices.Backward(t.History) {
		row := revisionRow{Revision: revision, Link: base.With("revision", revision.Number)}
		row.Current = row.Link.Get("revision") == r.here.Get("shown")
		if entry, found := firstErased[t.History[max(0, i-1)].Number]; found && revision.Erased > 0 {
			row.ErasedLink = base.With("entry", entry).String()
		}
		rows = append(rows, row)
	}
	return r.render("revisions", struct {
		All   address
		Shown string
		Rows  []revisionRow
	}{base, r.here.Get("shown"), rows})
}
