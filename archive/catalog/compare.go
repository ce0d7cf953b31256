package catalog

import "slices"

// Holds reports whether the catalog says of a conversation's log what the entry does.
func (v *View) Holds(e *Entry) (bool, error) {
	args := slices.Concat([]any{e.Row}, e.summary, e.activity, []any{e.outline, e.account, e.spender, e.spends})
	found, err := collect(v, itself[int], "SELECT 1 FROM logs WHERE id = ?1 AND ("+summaryColumns+") IS ("+marks(len(e.summary))+`)
		AND (SELECT * FROM activity WHERE log = ?1) IS (`+marks(len(e.activity))+`)
		AND EXISTS (SELECT 1 FROM details WHERE log = ?1 AND outline IS ? AND account IS ?)
		AND (SELECT spender FROM spends WHERE log = ?1) IS ?
		AND NOT EXISTS (SELECT 1 FROM spends WHERE log = ?1 AND NOT inherited AND merged IS NOT ?)
		AND EXISTS (SELECT 1 FROM logs winner WHERE winner.id = logs.conversation AND winner.source_id = logs.source_id)`, args...)
	return len(found) > 0, err
}

// Distrust has the next import read a log's session again, however unchanged it seems.
func (u *Update) Distrust(row int64) { u.exec("UPDATE logs SET log_damaged = 1 WHERE id = ?", row) }
