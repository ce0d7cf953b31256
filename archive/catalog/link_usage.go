package catalog

// markInherited finds copies made by export and import: they begin with another conversation's
// first message and with totals that it once had.
func (u *Update) markInherited() {
	type pair struct {
		heir, original      int64
		neverRan, sameStart bool
	}
	pairs, err := collect(u.View, func(p *pair) []any { return []any{&p.heir, &p.original, &p.neverRan, &p.sameStart} }, `
		WITH touched AS (SELECT mark FROM origins WHERE log IN (SELECT id FROM logs WHERE linked = 0))
		SELECT DISTINCT c.id, o.id, c.created_at > c.last_active_at, c.created_at = o.created_at
		FROM origins a JOIN origins b ON b.mark = a.mark AND b.log != a.log
			JOIN logs c ON c.id = a.log JOIN logs o ON o.id = b.log
		WHERE a.mark IN touched AND c.has_opening AND o.conversation != c.conversation
			AND (o.created_at, length(o.source_id), o.source_id, o.name) < (c.created_at, length(c.source_id), c.source_id, c.name)`)
	u.fail(err)
	for _, pair := range pairs {
		heir, err := u.Account(pair.heir)
		u.fail(err)
		original, err := u.Account(pair.original)
		u.fail(err)
		if pair.sameStart && heir.Repeats(&original) {
			continue // It was renumbered, and alone counts the opening usage.
		}
		// A copy with nothing after its creation can have no usage of its own.
		if original.PassedThrough(heir.Opening) || pair.neverRan && original.Covers(heir.Opening) {
			u.exec("UPDATE spends SET merged = ?1 WHERE log = ?2 AND (SELECT inherited FROM logs WHERE id = ?2) = 0", packSpends(heir.OwnSpends(true)), pair.heir)
			u.exec("UPDATE logs SET inherited = 1 WHERE id = ? AND inherited = 0", pair.heir)
		}
	}
}

// markRenumbered finds sessions that a restore gave a new id, because theirs had been reused.
// The new one has the whole ledger, so the old one's is not counted.
func (u *Update) markRenumbered() {
	type pair struct{ old, renumbered int64 }
	pairs, err := collect(u.View, func(p *pair) []any { return []any{&p.old, &p.renumbered} }, `
		WITH touched AS (SELECT mark FROM origins WHERE log IN (
			SELECT id FROM logs WHERE source_id IN (SELECT source_id FROM logs WHERE linked = 0)))
		SELECT DISTINCT o.id, c.id
		FROM origins a JOIN origins b ON b.mark = a.mark AND b.log != a.log
			JOIN logs c ON c.id = a.log JOIN logs o ON o.id = b.log
		WHERE a.mark IN touched AND o.created_at = c.created_at AND (length(o.source_id), o.source_id) < (length(c.source_id), c.source_id)
			AND EXISTS (SELECT 1 FROM logs r WHERE r.source_id = o.source_id AND r.id != o.id
				AND r.writer = o.writer AND r.store = o.store AND r.form = o.form)`)
	u.fail(err)
	for _, pair := range pairs {
		old, err := u.Account(pair.old)
		u.fail(err)
		renumbered, err := u.Account(pair.renumbered)
		if u.fail(err); u.err == nil && renumbered.Repeats(&old) {
			u.exec("UPDATE logs SET inherited = 2 WHERE id = ?", pair.old)
			u.exec("UPDATE spends SET merged = ? WHERE log = ?", packSpends(nil), pair.old)
		}
	}
}
