package catalog

import (
	"strings"
	"time"

	"hansard/archive"
)

// Filter narrows the conversations that a query sees. Its zero value lets all through.
type Filter struct {
	Source, Machine string
	// Since and Until keep conversations that were active between them. Until is exclusive.
	Since, Until time.Time
	// Folder matches itself and what lies below it.
	Folder string
	Model  string
	// Kind is a session type or a class.
	Kind string
	// Tool is a tool's name, with or without its extension, or an extension.
	Tool string
	// File is a whole path, or its last parts.
	File string
	// Commit is a hash of any length.
	Commit string
	// TopLevel leaves out jobs, and children whose parent is in the archive.
	TopLevel bool
}

// conditions is a WHERE clause on logs, named l.
type conditions struct {
	clauses []string
	args    []any
}

// add takes one value for all the marks of a clause, and ignores a clause whose value is empty.
func (c *conditions) add(value, clause string) {
	if value != "" {
		c.clauses = append(c.clauses, clause)
		for range strings.Count(clause, "?") {
			c.args = append(c.args, value)
		}
	}
}

func (c *conditions) require(clause string, args ...any) {
	c.clauses, c.args = append(c.clauses, clause), append(c.args, args...)
}

func (c *conditions) String() string { return " WHERE (" + strings.Join(c.clauses, ") AND (") + ")" }

func anyOf(list, test string) string {
	return "EXISTS (SELECT 1 FROM activity a, json_each(a." + list + ") j WHERE a.log = l.id AND (" + test + "))"
}

// conditions keeps winning copies, and if a kind of log is given, only of that kind.
func (f Filter) conditions(kinds ...string) *conditions {
	c := &conditions{}
	c.require("l.conversation = l.id")
	for _, kind := range kinds {
		c.require("l.log_kind = '" + kind + "'")
	}
	c.add(f.Source, "l.source = ?")
	if f.Machine != "" {
		c.add(f.Machine, `l.id IN (SELECT conversation FROM logs WHERE machine = ? COLLATE NOCASE OR writer = ?)`)
	}
	if !f.Since.IsZero() {
		c.require("l.last_active_at >= ?", f.Since.Unix())
	}
	if !f.Until.IsZero() {
		c.require("l.started_at < ?", f.Until.Unix())
	}
	if f.Folder != "" {
		folder := strings.TrimRight(f.Folder, `/\`)
		c.require(`l.folder != '' AND substr(l.folder || '/', 1, length(?) + 1) IN (?, ?)`, folder, folder+"/", folder+`\`)
	}
	c.add(f.Kind, "l.kind = ? OR l.class = ?")
	c.add(f.Model, anyOf("models", "j.value = ? COLLATE NOCASE"))
	c.add(f.Tool, anyOf("tools", `j.value ->> 'name' = ? OR j.value ->> 'extension' = ? OR substr(j.value ->> 'name', -length(?) - 2) = '__' || ?`))
	if f.File != "" {
		slashed, reversed := strings.ReplaceAll(f.File, `\`, "/")+"\n", strings.ReplaceAll(f.File, "/", `\`)+"\n"
		c.require(`EXISTS (SELECT 1 FROM activity a WHERE a.log = l.id AND (instr(files, ?) OR instr(files, ?)) AND
			instr(files, ?) + instr(files, ?) + instr(files, ?) + instr(files, ?))`,
			slashed, reversed, " "+slashed, "/"+slashed, " "+reversed, `\`+reversed)
	}
	c.add(strings.ToLower(f.Commit), anyOf("commits", `instr(j.value ->> 'hash', ?) = 1 OR instr(?, j.value ->> 'hash') = 1`))
	if f.TopLevel {
		c.require("l.class != 'job' AND l.parent IS NULL")
	}
	return c
}

func (f Filter) conversations() *conditions { return f.conditions(archive.KindConversation) }
