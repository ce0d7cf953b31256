package catalog

import (
	"time"

	"hansard/archive"
	"hansard/internal/conversation"
)

// Recorded is what a store's log last said of a session.
type Recorded struct {
	archive.SessionRecord
	Store archive.LogID
}

func (v *View) Recorded() ([]Recorded, error) {
	records, err := collect(v, func(r *Recorded) []any {
		return []any{
			&r.Log, &r.Store.Writer, &r.Store.Name, (*string)(&r.Key.Form), &r.Key.ID, &r.Key.Created, &r.Owner,
			&r.Generation, &r.Revision, &r.Length, &r.Fingerprint, &r.Gone,
		}
	}, `SELECT name, writer, store_log, form, source_id, key_created, owner, generation, revision, length, fingerprint,
		removed_at IS NOT NULL FROM recorded`)
	for i := 1; i < len(records); i++ {
		record, before := &records[i], &records[i-1]
		share(&record.Store.Writer, before.Store.Writer)
		share(&record.Store.Name, before.Store.Name)
		share(&record.Key.Form, before.Key.Form)
	}
	return records, err
}

// Record applies one session record of a snapshot that was taken at the given time.
func (u *Update) Record(store archive.LogID, s archive.SessionRecord, at time.Time) {
	u.exec("INSERT OR REPLACE INTO recorded VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
		s.Log, store.Writer, store.Name, string(s.Key.Form), s.Key.ID, s.Key.Created, s.Owner,
		s.Generation, s.Revision, s.Length, s.Fingerprint, orNull(conversation.Count{N: at.Unix(), Known: s.Gone}))
}

// ClearRecorded drops what a store's log said, before that log is read again.
func (u *Update) ClearRecorded(store archive.LogID) {
	u.exec("DELETE FROM recorded WHERE store_log = ? AND writer = ?", store.Name, store.Writer)
}
