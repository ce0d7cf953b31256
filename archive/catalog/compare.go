package catalog

import "slices"

// Holds reports whether the catalog says of a conversation's log what the entry does.
func (v *View) Holds(e *Entry) (bool, error) {
	type answer struct {
		details
		same bool
	}
	// In the WHERE clause, the comparisons would have SQLite plan the statement again for each set of values.
	found, err := collect(v, func(a *answer) []any {
		return []any{(*squeezedText)(&a.outline), (*squeezedText)(&a.account), (*squeezedText)(&a.visited), &a.same}
	}, `SELECT outline, account, visited, (`+summaryColumns+`, models, tools, files, commits, spender) IS (`+marks(len(e.summary)+len(e.activity)+1)+`)
			AND (spender IS NULL OR inherited OR merged IS ?)
			AND EXISTS (SELECT 1 FROM logs winner WHERE winner.id = logs.conversation AND winner.source_id = logs.source_id)
		FROM logs JOIN activity ON activity.log = id JOIN details ON details.log = id LEFT JOIN spends ON spends.log = id WHERE id = ?`,
		slices.Concat(e.summary, e.activity, []any{e.spender, e.spends, e.Row})...)
	return len(found) > 0 && found[0] == answer{e.details, true}, err
}

// Distrust has the next import read a log's session again, however unchanged it seems.
func (u *Update) Distrust(row int64) { u.exec("UPDATE logs SET log_damaged = 1 WHERE id = ?", row) }
