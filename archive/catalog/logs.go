package catalog

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"strings"
	"time"

	"hansard/archive"
	"hansard/internal/conversation"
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
func (v *View) Logs() ([]Log, error) {
	logs, err := collect(v, (*Log).fields, "SELECT "+logColumns+" FROM logs")
	for i := range logs {
		logs[i].Header.Format, logs[i].Header.Writer = archive.Format, logs[i].ID.Writer
	}
	return logs, err
}

// LastRow is the highest number that a log has ever had. Numbers are not reused, since the index may still hold them.
func (v *View) LastRow() (int64, error) {
	rows, err := collect(v, itself[int64], "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'logs'")
	if err != nil {
		return 0, err
	}
	return rows[0], nil
}

const summaryColumns = `title, folder, kind, class, created_at, started_at, last_active_at,
	entries, messages, visible, prompts, tool_calls, failed_calls, unknown_blocks,
	input, output, cache_read, cache_write, cost, declared_parent, has_opening, warnings, conversation, public`

func marks(count int) string { return strings.Repeat(",?", count)[1:] }

// Entry is a log with its summary packed, which is done outside the update so that it can be done on many cores.
type Entry struct {
	Log
	summary, activity        []any
	outline, account, spends []byte
	// spender is nil for what has no place in a usage report.
	spender []byte
	claims  []conversation.Claim
	origins []conversation.Mark
}

// NewEntry takes a nil summary for a store's log.
func NewEntry(log Log, s *conversation.Summary) *Entry {
	if s == nil {
		return &Entry{Log: log}
	}
	totals, created := s.Account.Totals, cmp.Or(s.CreatedAt, s.StartedAt)
	class := conversation.Classify(s.Kind, s.Parent != "", s.Prompts)
	var spender []byte
	if log.Header.Kind == archive.KindConversation && len(s.Outline.Entries)+len(s.Account.Spends) > 0 {
		spender = packSpender(log.Row, class, s)
	}
	return &Entry{
		Log: log, spender: spender,
		summary: []any{
			s.Title, s.Folder, s.Kind, string(class),
			created.Unix(), s.StartedAt.Unix(), s.LastActive.Unix(),
			len(s.Outline.Entries), s.Messages, s.VisibleMessages, s.Prompts, s.ToolCalls, s.FailedCalls, s.UnknownBlocks,
			orNull(totals.Input), orNull(totals.Output), orNull(totals.CacheRead), orNull(totals.CacheWrite), orNull(conversation.Count(totals.Cost)),
			s.Parent, s.Account.Opening.Tokens().N > 0, strings.Join(s.Account.Warnings, "; "), log.Row, log.ID.Short(),
		},
		activity: []any{log.Row, jsonList(s.Models), jsonList(s.Tools), packFiles(s.Files), jsonList(s.Commits), squeeze([]byte(strings.Join(s.Visited, "\n")))},
		outline:  squeeze(packOutline(s.Outline)), account: squeeze(packAccount(s.Account)), spends: packSpends(s.Account.Spends),
		claims: s.Claims, origins: s.Origins,
	}
}

func orNull(count conversation.Count) driver.Value {
	if !count.Known {
		return nil
	}
	return count.N
}

func jsonList[T any](items []T) string {
	if len(items) == 0 {
		return "[]"
	}
	encoded, _ := json.Marshal(items) // plain structs of strings and numbers
	return string(encoded)
}

// packFiles gives each file a line, after its action's first letter. A filter can then search the text as it is.
func packFiles(files []conversation.FileUse) string {
	var lines strings.Builder
	for _, file := range files {
		lines.WriteString(string(file.Action[:1]) + " " + strings.ReplaceAll(file.Path, "\n", " ") + "\n")
	}
	return lines.String()
}

func unpackFiles(lines string) []conversation.FileUse {
	actions := map[string]conversation.FileAction{"r": conversation.FileRead, "w": conversation.FileWrite, "e": conversation.FileEdit}
	files := []conversation.FileUse{}
	for line := range strings.Lines(lines) {
		action, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		files = append(files, conversation.FileUse{Path: path, Action: actions[action]})
	}
	return files
}

// Put adds an entry. An earlier one for the same log must have been removed.
func (u *Update) Put(e *Entry) {
	if e.summary == nil {
		fields := e.fields()
		u.exec("INSERT INTO logs ("+logColumns+", linked) VALUES ("+marks(len(fields))+", 1)", fields...)
		return
	}
	fields := append(e.fields(), e.summary...)
	u.exec("INSERT INTO logs ("+logColumns+","+summaryColumns+") VALUES ("+marks(len(fields))+")", fields...)
	u.exec("INSERT INTO details VALUES (?,?,?)", e.Row, e.outline, e.account)
	if e.spender != nil {
		u.exec("INSERT INTO spends VALUES (?,?,?)", e.Row, e.spender, e.spends)
	}
	u.exec("INSERT INTO activity VALUES (?,?,?,?,?,?)", e.activity...)
	for _, claim := range e.claims {
		u.exec("INSERT OR IGNORE INTO claims VALUES (?,?,?)", e.Row, claim.Child, claim.At)
	}
	for _, mark := range e.origins {
		u.exec("INSERT INTO origins VALUES (?,?)", e.Row, int64(mark))
	}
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

// Recorded is what a store's log last said of a session.
type Recorded struct {
	archive.SessionRecord
	Store archive.LogID
}

func (v *View) Recorded() ([]Recorded, error) {
	return collect(v, func(r *Recorded) []any {
		return []any{
			&r.Log, &r.Store.Writer, &r.Store.Name, (*string)(&r.Key.Form), &r.Key.ID, &r.Key.Created, &r.Owner,
			&r.Generation, &r.Revision, &r.Length, &r.Fingerprint, &r.Gone,
		}
	}, `SELECT name, writer, store_log, form, source_id, key_created, owner, generation, revision, length, fingerprint,
		removed_at IS NOT NULL FROM recorded`)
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
