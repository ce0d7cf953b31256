package catalog

import (
	"hansard/archive"
)

// Log is what the catalog knows of a log as a file.
type Log struct {
	// Row is the number by which the catalog and the index refer to the log.
	Row    int64
	ID     archive.LogID
	Header archive.Header
	// Size is that of the file, and Length of its committed part.
	Size, Length int64
	Revision     int
	Fingerprint  string
	// Seen is the session's fingerprint in its store if that is not the log's, and Probe its probe, when an import last read it.
	Seen, Probe string
	// Passages have been indexed. PassageSum identifies them.
	Passages   int
	PassageSum int64
	// Damage describes unreadable rows, and LogDamaged is set for damage to the log itself.
	Damage     string
	LogDamaged bool
}

const logColumns = `id, writer, name, log_kind, source, store, machine, form, source_id, key_created, owner, generation, edition,
	size, length, revision, fingerprint, seen, probe, passages, passage_sum, damage, log_damaged`

func (l *Log) fields() []any {
	h := &l.Header
	return []any{
		&l.Row, &l.ID.Writer, &l.ID.Name, &h.Kind, &h.Source, &h.Store, &h.Machine, (*string)(&h.Key.Form), &h.Key.ID, &h.Key.Created, &h.Owner, &h.Generation, &h.Edition,
		&l.Size, &l.Length, &l.Revision, &l.Fingerprint, &l.Seen, &l.Probe, &l.Passages, &l.PassageSum, &l.Damage, &l.LogDamaged,
	}
}

// Logs returns every log.
func (v *View) Logs() ([]Log, error) { return v.logs("") }

// Log returns one log, or the zero Log if the catalog does not have it.
func (v *View) Log(id archive.LogID) (Log, error) {
	found, err := v.logs(" WHERE name = ? AND writer = ?", id.Name, id.Writer)
	if len(found) == 0 {
		return Log{}, err
	}
	return found[0], err
}

func (v *View) logs(where string, args ...any) ([]Log, error) {
	logs, err := collect(v, (*Log).fields, "SELECT "+logColumns+" FROM logs"+where, args...)
	for i := range logs {
		log, before := &logs[i], &logs[max(0, i-1)]
		share(&log.ID.Writer, before.ID.Writer)
		share(&log.Header.Kind, before.Header.Kind)
		share(&log.Header.Source, before.Header.Source)
		share(&log.Header.Store, before.Header.Store)
		share(&log.Header.Machine, before.Header.Machine)
		share(&log.Header.Key.Form, before.Header.Key.Form)
		log.Header.Format, log.Header.Writer = archive.Format, log.ID.Writer
	}
	return logs, err
}

// share has equal texts take one place in memory, since each collection of garbage follows them all.
func share[T ~string](text *T, before T) {
	if *text == before {
		*text = before
	}
}

// LogIDs names every log.
func (v *View) LogIDs() ([]archive.LogID, error) {
	return collect(v, func(id *archive.LogID) []any { return []any{&id.Writer, &id.Name} }, "SELECT writer, name FROM logs")
}

// LastRow is the highest number that a log has ever had. Numbers are not reused, since the index may still hold them.
func (v *View) LastRow() (int64, error) {
	rows, err := collect(v, itself[int64], "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'logs'")
	if err != nil {
		return 0, err
	}
	return rows[0], nil
}

// Remove takes a log out, and has its other copies linked again.
func (u *Update) Remove(log Log) {
	u.exec("DELETE FROM logs WHERE id = ?", log.Row)
	for _, table := range []string{"details", "spends", "activity", "claims", "origins"} {
		u.exec("DELETE FROM "+table+" WHERE log = ?", log.Row)
	}
	u.exec("UPDATE logs SET linked = 0, conversation = id, public = substr(name, 1, ?) WHERE source_id = ? AND conversation IS NOT NULL",
		len(log.ID.Short()), log.Header.Key.ID)
}

// SetSeen notes that an import found a session as it is archived.
func (u *Update) SetSeen(row int64, seen, probe string) {
	u.exec("UPDATE logs SET seen = ?, probe = ? WHERE id = ?", seen, probe, row)
}

// LastActive returns the last activity of every conversation's log, in Unix seconds, by its row.
func (v *View) LastActive() (map[int64]int64, error) {
	rows, err := collect(v, func(row *[2]int64) []any { return []any{&row[0], &row[1]} },
		"SELECT id, last_active_at FROM logs WHERE log_kind = ?", archive.KindConversation)
	active := make(map[int64]int64, len(rows))
	for _, row := range rows {
		active[row[0]] = row[1]
	}
	return active, err
}
