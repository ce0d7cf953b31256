package catalog

import (
	"time"
)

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
