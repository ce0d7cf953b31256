package catalog

import (
	"cmp"
	"slices"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/sources"
)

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

// copyOf is a log that shares its source's id with another.
type copyOf struct {
	row                                 int64
	id                                  archive.LogID
	sourceID, source, store, kind, form string
	fingerprint                         string
	created, active                     int64
	owner, entries, revision            int
	marks                               map[conversation.Mark]bool
	leader                              *copyOf
}

func (u *Update) foldCopies() {
	copies, err := collect(u.View, func(c *copyOf) []any {
		return []any{
			&c.row, &c.id.Writer, &c.id.Name, &c.sourceID, &c.source, &c.store, &c.kind, &c.form, &c.fingerprint,
			&c.created, &c.active, &c.owner, &c.entries, &c.revision,
		}
	}, `SELECT id, writer, name, source_id, source, store, log_kind, form, fingerprint, created_at, last_active_at, owner, entries, revision
		FROM logs WHERE conversation IS NOT NULL AND source_id IN (
			SELECT source_id FROM logs a WHERE linked = 0 AND EXISTS (SELECT 1 FROM logs b WHERE b.source_id = a.source_id AND b.id != a.id))
		ORDER BY source_id, created_at, owner`)
	u.fail(err)
	for len(copies) > 0 && u.err == nil {
		end := 1
		for end < len(copies) && copies[end].sourceID == copies[0].sourceID {
			end++
		}
		u.foldGroup(copies[:end])
		copies = copies[end:]
	}
}

// foldGroup takes logs of one source id, in order of creation.
func (u *Update) foldGroup(group []copyOf) {
	for i := range group {
		a := &group[i]
		if a.form == string(sources.File) {
			if j := slices.IndexFunc(group, func(b copyOf) bool { return a.sameStore(&b) && b.form == string(sources.Database) }); j >= 0 {
				a.join(&group[j])
			}
		}
		for j := i + 1; j < len(group) && group[j].created == a.created; j++ {
			if b := &group[j]; a.kind == archive.KindConversation && a.source == b.source && !a.sameStore(b) && u.overlap(a, b) {
				a.join(b)
			}
		}
	}
	leaders := map[string]int{}
	for i := range group {
		if group[i].leader == nil {
			leaders[group[i].id.Short()]++
		}
	}
	for i := range group {
		winner := group[i].winner()
		public := winner.id.Short()
		// Two machines can start different sessions under one path, id and second.
		if leaders[public] > 1 {
			public += winner.id.Writer[:6]
		}
		u.exec("UPDATE logs SET conversation = ?, public = ? WHERE id = ?", winner.row, public, group[i].row)
	}
}

func (c *copyOf) sameStore(other *copyOf) bool {
	return c.id.Writer == other.id.Writer && c.store == other.store && c.source == other.source
}

func (c *copyOf) winner() *copyOf {
	for c.leader != nil {
		c = c.leader
	}
	return c
}

func (c *copyOf) join(other *copyOf) {
	a, b := c.winner(), other.winner()
	// "database" sorts before "file", and wins over it.
	switch order := cmp.Or(cmp.Compare(b.form, a.form), cmp.Compare(a.active, b.active), cmp.Compare(a.entries, b.entries),
		cmp.Compare(a.revision, b.revision), cmp.Compare(b.id.Name, a.id.Name), cmp.Compare(b.id.Writer, a.id.Writer)); {
	case order > 0:
		b.leader = a
	case order < 0:
		a.leader = b
	}
}

// overlap reports whether two logs ever held a message of equal id and text.
func (u *Update) overlap(a, b *copyOf) bool {
	if a.fingerprint == b.fingerprint {
		return true
	}
	for _, c := range []*copyOf{a, b} {
		if c.marks == nil {
			outline, err := u.Outline(c.row)
			u.fail(err)
			c.marks = make(map[conversation.Mark]bool, len(outline.Entries))
			for _, entry := range outline.Entries {
				c.marks[entry.Mark] = true
			}
		}
	}
	for mark := range a.marks {
		if b.marks[mark] {
			return true
		}
	}
	return false
}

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
