package catalog

import (
	"fmt"
	"time"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/sources"
)

// Conversation is a conversation, one copy of it, or a memory file, as lists show it.
type Conversation struct {
	ID           string             `json:"id"`
	Source       string             `json:"source"`
	SourceID     string             `json:"source_id"`
	Title        string             `json:"title"`
	Folder       string             `json:"folder"`
	Kind         string             `json:"kind"`
	Class        conversation.Class `json:"class"`
	ParentID     *string            `json:"parent_id"`
	StartedAt    time.Time          `json:"started_at"`
	LastActiveAt time.Time          `json:"last_active_at"`
	conversation.Counts
	HumanTurns int `json:"human_turns"`
	conversation.Usage
	Revisions       int       `json:"revisions"`
	RemovedAtSource bool      `json:"removed_at_source"`
	RemovedAt       time.Time `json:"removed_at,omitzero"`
	// Damage describes what is unreadable, if anything is.
	Damage   string `json:"damage,omitempty"`
	Warnings string `json:"warnings,omitempty"`
	Machine  string `json:"machine"`
	Store    string `json:"store"`

	// Row is this copy's log in the catalog, and Winner that of the copy which stands for all.
	Row    int64         `json:"-"`
	Winner int64         `json:"-"`
	Log    archive.LogID `json:"-"`
	Key    sources.Key   `json:"-"`
	// Length is how much of the log the catalog has read.
	Length int64 `json:"-"`
	// Inherited is set if the opening usage was copied from another conversation.
	Inherited bool `json:"-"`
	// Renumbered is set if a restore made another conversation of it, which counts its usage.
	Renumbered bool `json:"-"`
}

const selectConversations = `SELECT l.public, l.source, l.source_id, l.title, l.folder, l.kind, l.class,
	(SELECT public FROM logs WHERE id = l.parent), l.started_at, l.last_active_at,
	l.messages, l.visible, l.prompts, l.tool_calls, l.failed_calls, l.unknown_blocks,
	l.input, l.output, l.cache_read, l.cache_write, l.cost, l.revision,
	(SELECT removed_at FROM recorded WHERE name = l.name AND writer = l.writer), l.damage, l.warnings, l.machine, l.store,
	l.id, l.conversation, l.writer, l.name, l.form, l.key_created, l.length, l.inherited = 1, l.inherited = 2 FROM logs l`

func (c *Conversation) fields() []any {
	return []any{
		&c.ID, &c.Source, &c.SourceID, &c.Title, &c.Folder, &c.Kind, (*string)(&c.Class),
		&c.ParentID, (*unixTime)(&c.StartedAt), (*unixTime)(&c.LastActiveAt),
		&c.Messages, &c.VisibleMessages, &c.Prompts, &c.ToolCalls, &c.FailedCalls, &c.UnknownBlocks,
		(*figure)(&c.Input), (*figure)(&c.Output), (*figure)(&c.CacheRead), (*figure)(&c.CacheWrite), (*figure)(&c.Cost), &c.Revisions,
		(*unixTime)(&c.RemovedAt), &c.Damage, &c.Warnings, &c.Machine, &c.Store,
		&c.Row, &c.Winner, &c.Log.Writer, &c.Log.Name, (*string)(&c.Key.Form), &c.Key.Created, &c.Length, &c.Inherited, &c.Renumbered,
	}
}

type unixTime time.Time

func (t *unixTime) Scan(value any) error {
	*t = unixTime{}
	if seconds, ok := value.(int64); ok {
		*t = unixTime(time.Unix(seconds, 0).UTC())
	}
	return nil
}

type figure conversation.Count

func (f *figure) Scan(value any) error {
	f.N, f.Known = value.(int64)
	return nil
}

func (v *View) conversations(rest string, args ...any) ([]Conversation, error) {
	found, err := collect(v, (*Conversation).fields, selectConversations+rest, args...)
	for i := range found {
		c := &found[i]
		c.Key.ID, c.RemovedAtSource = c.SourceID, !c.RemovedAt.IsZero()
		if c.Class == conversation.Interactive {
			c.HumanTurns = c.Prompts
		}
	}
	return found, err
}

// Order is how a list is sorted. The zero value puts the latest activity first.
type Order string

var orders = map[Order]string{
	"": "", "recent": "", "oldest": "l.started_at, ", "messages": "l.messages DESC, ",
	"tokens": "coalesce(l.input, 0) + coalesce(l.output, 0) DESC, ", "cost": "l.cost DESC, ", "title": "l.title COLLATE NOCASE, ",
}

// Check returns an error for an order that List does not know.
func (o Order) Check() error {
	if _, known := orders[o]; !known {
		return fmt.Errorf("unknown order %q: use recent, oldest, messages, tokens, cost or title", o)
	}
	return nil
}

// Page selects part of a list.
type Page struct {
	Order Order
	// Limit 0 is no limit.
	Limit, Offset int
	// WithEmpty adds sessions that never had a message.
	WithEmpty bool
}

const newestFirst = "l.last_active_at DESC, l.name DESC"

// List returns conversations, each once however many copies it has.
func (v *View) List(filter Filter, page Page) ([]Conversation, error) {
	where := filter.conversations()
	if !page.WithEmpty {
		where.require("l.entries > 0 OR l.damage != ''")
	}
	if page.Limit <= 0 {
		page.Limit = -1
	}
	return v.conversations(where.String()+" ORDER BY "+orders[page.Order]+newestFirst+" LIMIT ? OFFSET ?", append(where.args, page.Limit, page.Offset)...)
}

// MemoryFiles returns the archived memory files, by path.
func (v *View) MemoryFiles(filter Filter) ([]Conversation, error) {
	where := filter.conditions(archive.KindMemory)
	return v.conversations(where.String()+" ORDER BY l.source_id, l.last_active_at DESC", where.args...)
}

// ByRow returns one log's own summary.
func (v *View) ByRow(row int64) (Conversation, error) {
	found, err := v.conversations(" WHERE l.id = ? AND l.conversation IS NOT NULL", row)
	if err != nil {
		return Conversation{}, err
	} else if len(found) == 0 {
		return Conversation{}, fmt.Errorf("%w: log %d is missing", ErrUnusable, row)
	}
	return found[0], nil
}

// BySourceID returns the conversations that had a harness's id, latest first.
func (v *View) BySourceID(id string) ([]Conversation, error) {
	return v.conversations(" WHERE l.source_id = ? AND +l.conversation = l.id ORDER BY "+newestFirst, id)
}

// ByPrefix returns the conversations whose id, or the id of one of whose copies, begins with prefix.
func (v *View) ByPrefix(prefix string) ([]Conversation, error) {
	short := archive.LogID{Name: prefix}.Short()
	return v.conversations(` WHERE l.id IN (SELECT conversation FROM logs WHERE name >= ?1 AND name < ?1 || 'g'
		AND (?1 = ?2 OR instr(public, ?2) = 1 OR instr(name, ?2) = 1 OR instr(?1 || writer, ?2) = 1)) ORDER BY `+newestFirst, short, prefix)
}

const foldedInto = "SELECT id FROM logs WHERE conversation = ?1 AND conversation != id"

// Copies returns a conversation's other copies, which lost to it.
func (v *View) Copies(winner int64) ([]Conversation, error) {
	return v.conversations(" WHERE l.id IN ("+foldedInto+") ORDER BY l.last_active_at DESC, l.name, l.writer", winner)
}

// Children returns the conversations that one delegated to, oldest first.
func (v *View) Children(winner int64) ([]Conversation, error) {
	return v.conversations(` WHERE l.id IN (SELECT conversation FROM logs WHERE (declared_parent != '' OR kind = 'sub_agent')
		AND parent IN (SELECT ?1 UNION `+foldedInto+")) ORDER BY l.started_at, l.name", winner)
}

// Forks returns the other conversations that begin with the same message: forks, imports, and their original.
func (v *View) Forks(winner int64) ([]Conversation, error) {
	return v.conversations(` WHERE l.id != ?1 AND l.id IN (SELECT conversation FROM logs WHERE id IN (
		SELECT b.log FROM origins a JOIN origins b USING (mark) WHERE a.log IN (SELECT ?1 UNION `+foldedInto+`))) ORDER BY l.started_at, l.name`, winner)
}
