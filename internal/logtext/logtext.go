// Package logtext decodes logs: a whole one into a timeline, or single messages by their outline.
package logtext

import (
	"errors"
	"io/fs"
	"strings"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/internal/raw"
	"hansard/sources"
)

// Decoder says what a row holds.
type Decoder func(raw.Row) conversation.Part

// DecoderFor returns the named source's decoder. The rows of a source that this release
// does not know stay in their logs, and decode to nothing.
func DecoderFor(all []sources.Source, name string) Decoder {
	for _, source := range all {
		if source.Name() == name {
			return source.Decode
		}
	}
	return func(raw.Row) conversation.Part { return conversation.Part{} }
}

// Follower builds a timeline from a log as it is replayed or appended to.
type Follower struct {
	*conversation.Timeline
	Decode Decoder
	// Index, if set, gets each text that is new to the log.
	Index func(passage int32, place conversation.Place, text string)
	// Until, if set, is the last revision to follow.
	Until int
	facts map[string]map[int32]*conversation.Fact
	done  bool
}

func NewFollower(decode Decoder) *Follower {
	return &Follower{
		Timeline: conversation.NewTimeline(), Decode: decode, Index: func(int32, conversation.Place, string) {},
		facts: map[string]map[int32]*conversation.Fact{},
	}
}

// Visitor is what to replay the log with.
func (f *Follower) Visitor() archive.Visitor { return archive.Visitor{Row: f.row, Commit: f.commit} }

func (f *Follower) row(row archive.StoredRow) {
	if f.done {
		return
	}
	facts := f.facts[row.Table]
	if facts == nil {
		facts = map[int32]*conversation.Fact{}
		f.facts[row.Table] = facts
	}
	facts[row.Number] = f.Note(f.Decode(row.Row), row.At, f.Index)
}

func (f *Follower) commit(commit archive.Commit, tables []archive.TableRows) {
	if f.done = f.done || f.Until > 0 && commit.Revision > f.Until; f.done {
		return
	}
	changes := make([]conversation.TableChange, len(tables))
	for i, table := range tables {
		facts := f.facts[table.Table]
		changes[i] = conversation.TableChange{Table: table.Table, Keep: table.Kept, Added: make([]*conversation.Fact, len(table.Numbers)-table.Kept)}
		for j, number := range table.Numbers[table.Kept:] {
			changes[i].Added[j] = facts[number]
		}
	}
	f.Apply(commit.Revision, commit.Time, changes)
	f.done = commit.Revision == f.Until
}

// Reader reads single messages of a log. It serves one goroutine.
type Reader struct {
	rows   *archive.Reader
	decode Decoder
	// missing is why the log could not be opened.
	missing error
}

// Open never fails: what cannot be read shows as unreadable, and stops nothing else.
func Open(home archive.Archive, id archive.LogID, decode Decoder) *Reader {
	rows, err := home.OpenReader(id)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("its log is missing")
	}
	return &Reader{rows: rows, decode: decode, missing: err}
}

func (r *Reader) Close() {
	if r.rows != nil {
		_ = r.rows.Close()
	}
}

// Row returns the raw row at a location.
func (r *Reader) Row(at conversation.Location) (raw.Row, error) {
	if r.missing != nil {
		return raw.Row{}, r.missing
	}
	return r.rows.Row(at)
}

// Message returns an entry's message, or a stand-in that says why it is unreadable.
func (r *Reader) Message(entry conversation.Entry) *conversation.Message {
	row, err := r.Row(entry.Location)
	if err == nil {
		if message := r.decode(row).Message; message != nil {
			return message
		}
		err = errors.New("the catalog does not match the log")
	}
	return &conversation.Message{Blocks: []conversation.Block{
		{Kind: conversation.BlockUnreadable, Text: err.Error() + verifyAdvice},
	}}
}

const verifyAdvice = "; run `hansard verify`"

// IsStandIn tells a message that the archive has lost from one that was unreadable at its source.
func IsStandIn(message *conversation.Message) bool {
	blocks := message.Blocks
	return len(blocks) == 1 && blocks[0].Kind == conversation.BlockUnreadable && strings.HasSuffix(blocks[0].Text, verifyAdvice)
}

// Header returns the header that an outline points to, or nil.
func (r *Reader) Header(outline conversation.Outline) *conversation.Header {
	if !outline.HasHeader {
		return nil
	}
	row, err := r.Row(outline.Header)
	if err != nil {
		return nil
	}
	return r.decode(row).Header
}

// Passage is a title, or the message that best stands for its text.
type Passage struct {
	Title *conversation.Title
	Entry *conversation.Entry
}

// Passages lists an outline by passage number. Of messages with one text, a present one is preferred.
func Passages(outline conversation.Outline) []Passage {
	var passages []Passage
	at := func(number int32) *Passage {
		for int(number) >= len(passages) {
			passages = append(passages, Passage{})
		}
		return &passages[number]
	}
	for i := range outline.Entries {
		entry := &outline.Entries[i]
		if passage := at(entry.Passage); passage.Entry == nil || passage.Entry.Erased && !entry.Erased {
			passage.Entry = entry
		}
	}
	for i := range outline.Titles {
		at(outline.Titles[i].Passage).Title = &outline.Titles[i]
	}
	return passages
}

// Range returns passages first up to end, as far as there are any.
func Range(passages []Passage, first, end int32) []Passage {
	last := min(max(0, int(end)), len(passages))
	return passages[min(max(0, int(first)), last):last]
}
