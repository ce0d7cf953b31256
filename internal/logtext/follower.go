package logtext

import (
	"hansard/archive"
	"hansard/internal/conversation"
)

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
