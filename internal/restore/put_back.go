package restore

import (
	"maps"
	"slices"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/internal/raw"
	"hansard/sources"
)

// withoutPutBack drops the removed sessions that an earlier restore gave a new id, under which the store has them now.
func (j *job) withoutPutBack(removed, present []archive.SessionRecord) []archive.SessionRecord {
	owners, byStart := map[string]int{}, map[string][]archive.SessionRecord{}
	for _, record := range slices.Concat(present, removed) {
		if record.Key.Form == sources.Database {
			owners[record.Key.ID]++
		}
	}
	for _, record := range present {
		byStart[record.Key.Created] = append(byStart[record.Key.Created], record)
	}
	return slices.DeleteFunc(removed, func(gone archive.SessionRecord) bool {
		if gone.Key.Form != sources.Database || owners[gone.Key.ID] < 2 {
			return false
		}
		return slices.ContainsFunc(byStart[gone.Key.Created], func(other archive.SessionRecord) bool {
			return other.Key.ID != gone.Key.ID && j.holdsAll(other, gone)
		})
	})
}

// holdsAll reports whether a session has every message and request of another. A fork has none of the requests.
func (j *job) holdsAll(session, other archive.SessionRecord) bool {
	wanted := j.contents(other)
	if len(wanted) == 0 {
		return false
	}
	held := j.contents(session)
	maps.DeleteFunc(wanted, func(item content, _ bool) bool { return held[item] })
	return len(wanted) == 0
}

// content is a message or a request, apart from its row's id.
type content struct {
	message conversation.Mark
	at      int64
	usage   conversation.Usage
}

// contents is empty unless the session can be read whole. The restore itself reports why not.
func (j *job) contents(record archive.SessionRecord) map[content]bool {
	revision, exact, err := j.archive.Recorded(j.ctx, archive.LogID{Writer: j.ID.Writer, Name: record.Log}, record)
	if err != nil || !exact {
		return nil
	}
	found := map[content]bool{}
	for _, table := range revision.Tables() {
		err := revision.Each(table, func(row raw.Row) error {
			if part := j.source.Decode(row); part.Message != nil {
				found[content{message: conversation.MarkOf(part.Message)}] = true
			} else if part.Spend != nil {
				found[content{at: part.Spend.At, usage: part.Spend.Usage}] = true
			}
			return nil
		})
		if err != nil {
			return nil
		}
	}
	return found
}
