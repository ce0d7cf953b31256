package catalog

import (
	"time"

	"hansard/internal/conversation"
)

// Spending is a conversation's own usage over time, with neighbouring requests merged.
type Spending struct {
	Row        int64
	Class      conversation.Class
	Folder     string
	Prompts    int
	Inherited  bool
	HasWarning bool
	// LastActive is in Unix seconds.
	LastActive int64
	Spends     []conversation.Spend
}

// Spending returns the usage of every conversation that passes the filter and ever had a message or a request.
func (v *View) Spending(filter Filter) ([]Spending, error) {
	where := filter.conversations()
	where.require("l.entries > 0 OR length(s.merged) > 1")
	return collect(v, func(s *Spending) []any {
		return []any{&s.Row, (*string)(&s.Class), &s.Folder, &s.Prompts, &s.Inherited, &s.HasWarning, &s.LastActive, (*packedSpends)(&s.Spends)}
	}, `SELECT l.id, l.class, l.folder, l.prompts, l.inherited, l.warnings != '', l.last_active_at, s.merged
		FROM logs l NOT INDEXED CROSS JOIN spends s ON s.log = l.id`+where.String(), where.args...)
}

type packedSpends []conversation.Spend

func (p *packedSpends) Scan(value any) error {
	data, _ := value.([]byte)
	u := &unpacker{data: data}
	*p = u.spends()
	return u.err()
}

// Tools adds up the tool calls of the conversations that pass the filter, most used first.
func (v *View) Tools(filter Filter) ([]conversation.ToolUse, error) {
	where := filter.conversations()
	return collect(v, func(t *conversation.ToolUse) []any { return []any{&t.Name, &t.Extension, &t.Calls, &t.Failures} },
		`SELECT t.value ->> 'name', coalesce(max(t.value ->> 'extension'), ''), sum(t.value ->> 'calls'), sum(t.value ->> 'failures')
		FROM logs l NOT INDEXED CROSS JOIN activity u ON u.log = l.id, json_each(u.tools) t`+where.String()+" GROUP BY 1 ORDER BY 3 DESC, 1", where.args...)
}

// Totals counts what the archive holds.
type Totals struct {
	Conversations int       `json:"conversations"`
	Messages      int       `json:"messages"`
	Revisions     int       `json:"revisions"`
	Removed       int       `json:"removed_at_source"`
	Damaged       int       `json:"damaged"`
	UnknownBlocks int       `json:"unknown_blocks"`
	MemoryFiles   int       `json:"memory_files"`
	First         time.Time `json:"first_activity,omitzero"`
	Last          time.Time `json:"last_activity,omitzero"`
	LogBytes      int64     `json:"log_bytes"`
}

func (v *View) Totals() (Totals, error) {
	rows, err := collect(v, func(t *Totals) []any {
		return []any{
			&t.Conversations, &t.Messages, &t.Revisions, &t.Removed, &t.Damaged, &t.UnknownBlocks,
			(*unixTime)(&t.First), (*unixTime)(&t.Last), &t.MemoryFiles, &t.LogBytes,
		}
	}, `SELECT count(*) FILTER (WHERE l.entries > 0 OR l.damage != ''), coalesce(sum(l.messages), 0), coalesce(sum(l.revision), 0),
			count(r.removed_at), count(*) FILTER (WHERE l.damage != ''), coalesce(sum(l.unknown_blocks), 0), min(l.started_at), max(l.last_active_at),
			(SELECT count(*) FROM logs WHERE log_kind = 'memory'), (SELECT coalesce(sum(size), 0) FROM logs)
		FROM logs l NOT INDEXED LEFT JOIN recorded r USING (name, writer)`+Filter{}.conversations().String())
	if err != nil {
		return Totals{}, err
	}
	return rows[0], nil
}
