package catalog

import "hansard/archive"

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
