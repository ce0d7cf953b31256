package catalog

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"slices"
	"strings"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/internal/raw"
)

const summaryColumns = `title, folder, kind, class, created_at, started_at, last_active_at,
	entries, messages, visible, prompts, tool_calls, failed_calls, unknown_blocks,
	input, output, cache_read, cache_write, cost, declared_parent, has_opening, warnings`

func marks(count int) string { return strings.Repeat(",?", count)[1:] }

// Entry is a log with its summary as the catalog keeps it.
type Entry struct {
	Log
	summary, activity []any
	details           details
	// spender is nil for what has no place in a usage report.
	spender, spends []byte
	claims          []conversation.Claim
	origins         []conversation.Mark
}

// details are the parts of a summary that are kept compressed.
type details struct{ outline, account, visited string }

// Squeezed is an entry that is ready to put. It is made outside the update, so that it can be done on many cores.
type Squeezed struct {
	*Entry
	outline, account, visited []byte
}

func (e *Entry) Squeeze() Squeezed {
	return Squeezed{e, squeeze(e.details.outline), squeeze(e.details.account), squeeze(e.details.visited)}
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
			s.Parent, s.Account.Opening.Tokens().N > 0, strings.Join(s.Account.Warnings, "; "),
		},
		activity: []any{jsonList(s.Models), jsonList(s.Tools), packFiles(s.Files), jsonList(s.Commits)},
		details:  details{raw.String(packOutline(s.Outline)), raw.String(packAccount(s.Account)), strings.Join(s.Visited, "\n")},
		spends:   packSpends(s.Account.Spends), claims: s.Claims, origins: s.Origins,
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
func (u *Update) Put(e Squeezed) {
	if e.summary == nil {
		fields := e.fields()
		u.exec("INSERT INTO logs ("+logColumns+", linked) VALUES ("+marks(len(fields))+", 1)", fields...)
		return
	}
	fields := slices.Concat(e.fields(), e.summary, []any{e.Row, e.ID.Short()})
	u.exec("INSERT INTO logs ("+logColumns+","+summaryColumns+", conversation, public) VALUES ("+marks(len(fields))+")", fields...)
	u.exec("INSERT INTO details VALUES (?,?,?)", e.Row, e.outline, e.account)
	if e.spender != nil {
		u.exec("INSERT INTO spends VALUES (?,?,?)", e.Row, e.spender, e.spends)
	}
	u.exec("INSERT INTO activity VALUES (?,?,?,?,?,?)", slices.Concat([]any{e.Row}, e.activity, []any{e.visited})...)
	for _, claim := range e.claims {
		u.exec("INSERT OR IGNORE INTO claims VALUES (?,?,?)", e.Row, claim.Child, claim.At)
	}
	for _, mark := range e.origins {
		u.exec("INSERT INTO origins VALUES (?,?)", e.Row, int64(mark))
	}
}
