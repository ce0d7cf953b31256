package web

import (
	"cmp"
	"slices"
	"strings"

	"hansard/internal/conversation"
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

func conversationPage(r *request, t *transcript) error {
	l, listErr := r.list()
	target, targetErr := t.target(r.here)
	if err := cmp.Or(listErr, targetErr); err != nil {
		return err
	}
	open := &openConversation{transcript: t, Here: r.here, ChunkSize: chunkSize, Target: target, Chunks: make([]chunk, (len(t.Entries)+chunkSize-1)/chunkSize)}
	open.FirstErased = r.here.Only(append([]string{"revision", "copy"}, filterNames...)...).With("entry", slices.IndexFunc(t.Entries, t.erased))
	for _, entry := range t.Entries {
		if t.erased(entry) {
			open.Erased++
		}
	}
	// A page that is only being brought up to date has its messages already.
	if first := max(0, target) / chunkSize; first < len(open.Chunks) && r.Header.Get("Hansard-Refresh") == "" {
		open.Chunks[first] = t.chunk(first)
	}
	l.Current = t.ID
	return r.render("conversations", conversationsView{frame: r.frame("conversations", terminal.Title(t.Title)), List: l, Open: open})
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

// findInTranscript lists the entries that hold a text, in any case, folded away or not.
func findInTranscript(r *request, t *transcript) error {
	wanted, entries, entry := strings.ToLower(r.here.Get("text")), []int{}, 0
	for message := range t.Each(0, len(t.Entries)) {
		if err := r.Context().Err(); err != nil {
			return err
		}
		holds := false
		message.EachText(func(_ conversation.Place, text string) {
			holds = holds || strings.Contains(strings.ToLower(text), wanted)
		})
		if holds {
			entries = append(entries, entry)
		}
		entry++
	}
	return r.json(entries)
}
