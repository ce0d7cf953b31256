package catalog

import "strings"

// Workplace is a conversation's folder, and the folders below it that its tools named.
type Workplace struct {
	Folder  string
	visited string
}

// Visited are relative to Folder, with slashes.
func (w Workplace) Visited() []string {
	return strings.FieldsFunc(w.visited, func(r rune) bool { return r == '\n' })
}

// Workplaces returns those of the conversations of one machine or writer, the latest first. Limit 0 is no limit.
func (v *View) Workplaces(machine, writer string, limit int) ([]Workplace, error) {
	if limit == 0 {
		limit = -1
	}
	return collect(v, func(w *Workplace) []any { return []any{&w.Folder, (*squeezedText)(&w.visited)} }, `
		SELECT l.folder, a.visited FROM logs l JOIN activity a ON a.log = l.id
		WHERE l.conversation = l.id AND l.log_kind = 'conversation' AND (l.machine = ?1 OR l.writer = ?2
			OR l.id IN (SELECT conversation FROM logs WHERE conversation != id AND (machine = ?1 OR writer = ?2)))
		ORDER BY l.last_active_at DESC, l.name DESC LIMIT ?3`, machine, writer, limit)
}
