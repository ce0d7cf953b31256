package catalog

import (
	"cmp"
	"slices"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/sources"
)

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
