package catalog

import "strings"

// linkedColumns are the last of summaryColumns, which linking changes.
const linkedColumns = 2

// Holds reports whether the catalog says of a conversation's log what the entry does.
func (v *View) Holds(e *Entry) (bool, error) {
	own := len(e.summary) - linkedColumns
	columns := strings.Join(strings.Split(summaryColumns, ",")[:own], ",")
	args := append([]any{e.Row}, e.summary[:own]...)
	args = append(append(args, e.activity...), e.outline, e.account, e.spender, e.spends)
	found, err := collect(v, itself[int], "SELECT 1 FROM logs WHERE id = ?1 AND ("+columns+") IS ("+marks(own)+`)
		AND EXISTS (SELECT * FROM activity WHERE log = ?1 INTERSECT VALUES (`+marks(len(e.activity))+`))
		AND EXISTS (SELECT 1 FROM details WHERE log = ?1 AND outline IS ? AND account IS ?)
		AND (SELECT spender FROM spends WHERE log = ?1) IS ?
		AND NOT EXISTS (SELECT 1 FROM spends WHERE log = ?1 AND NOT inherited AND merged IS NOT ?)
		AND EXISTS (SELECT 1 FROM logs winner WHERE winner.id = logs.conversation AND winner.source_id = logs.source_id)`, args...)
	return len(found) > 0, err
}

// Distrust has the next import read a log's session again, however unchanged it seems.
func (u *Update) Distrust(row int64) { u.exec("UPDATE logs SET log_damaged = 1 WHERE id = ?", row) }
