package catalog

// link works out what depends on more than one log: copies, parents and inherited usage.
// The outcome depends on the logs alone, never on the order in which they came.
func (u *Update) link() {
	unlinked, err := collect(u.View, itself[int], "SELECT 1 FROM logs WHERE linked = 0 LIMIT 1")
	if u.fail(err); u.err != nil || len(unlinked) == 0 {
		return
	}
	u.foldCopies()
	u.exec(linkParents)
	u.markInherited()
	u.markRenumbered()
	u.exec("UPDATE logs SET linked = 1 WHERE linked = 0")
}

// A parent id means whoever owned it when the child was created. Before Goose stored it, a tool
// result in the parent was the only link, and forks repeat that result.
const linkParents = `UPDATE logs AS c INDEXED BY logs_children SET parent = CASE WHEN c.declared_parent != '' THEN (
		SELECT p.id FROM logs p WHERE p.source_id = c.declared_parent AND p.writer = c.writer AND p.store = c.store
			AND p.created_at <= c.created_at AND p.id != c.id ORDER BY p.created_at DESC, p.owner DESC LIMIT 1
	) ELSE (
		SELECT p.id FROM claims JOIN logs p ON p.id = claims.log WHERE claims.child = c.source_id AND p.writer = c.writer
			AND p.store = c.store AND p.created_at <= c.created_at AND p.id != c.id
		ORDER BY claims.at < c.created_at, claims.at, p.created_at, length(p.source_id), p.source_id LIMIT 1
	) END WHERE (declared_parent != '' OR kind = 'sub_agent') AND (
		c.linked = 0 OR c.declared_parent IN (SELECT source_id FROM logs WHERE linked = 0)
		OR c.source_id IN (SELECT child FROM claims WHERE log IN (SELECT id FROM logs WHERE linked = 0))
		OR c.parent NOT IN (SELECT id FROM logs))`
