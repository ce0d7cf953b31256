package conversation

import "time"

// Kinds of session that the accounting rules name. A harness may have others.
const (
	KindUser      = "user"
	KindSubAgent  = "sub_agent"
	KindScheduled = "scheduled"
	KindHidden    = "hidden"
)

// Header is what a harness stores about a session as a whole.
type Header struct {
	Title      string      `json:"title"`
	Folder     string      `json:"folder"`
	Kind       string      `json:"kind"`
	CreatedAt  time.Time   `json:"created_at,omitzero"`
	ArchivedAt time.Time   `json:"archived_at,omitzero"`
	Parent     string      `json:"parent_source_id,omitempty"`
	Schedule   string      `json:"schedule,omitempty"`
	Project    string      `json:"project,omitempty"`
	Provider   string      `json:"provider,omitempty"`
	Model      string      `json:"model,omitempty"`
	Mode       string      `json:"mode,omitempty"`
	Recipe     *Recipe     `json:"recipe,omitempty"`
	Extensions []Extension `json:"extensions,omitempty"`
	// Counters are the session's cumulative counters, as stored.
	Counters Usage `json:"-"`
}

// Recipe is the recipe that a session ran, with parameter values put back to their names.
type Recipe struct {
	Title        string   `json:"title"`
	Description  string   `json:"description,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	Parameters   []string `json:"parameters,omitempty"`
}

// Extension is an enabled extension. Its arguments and address can hold keys, so they are left out.
type Extension struct {
	Name    string `json:"name"`
	Type    string `json:"type,omitempty"`
	Command string `json:"command,omitempty"`
}

// Part is what one raw row decodes to. At most one of its pointers is set.
type Part struct {
	Header  *Header
	Message *Message
	Spend   *Spend
	// Order sorts messages; ties keep their rows' order.
	Order int64
	// Slot identifies a row through changes in place, such as its row id. Zero is none.
	Slot int64
	// Damage says why the row is unreadable. With a Slot, Message is a stand-in for it.
	Damage string
}

// Class tells whose work a conversation is.
type Class string

const (
	Interactive Class = "interactive"
	Delegated   Class = "delegated"
	Job         Class = "job"
)

// Classify applies the accounting rule for classes.
func Classify(kind string, hasParent bool, prompts int) Class {
	unattended := kind == KindScheduled || kind == KindHidden
	switch {
	case unattended && !hasParent && prompts <= 1:
		return Job
	case unattended || kind == KindSubAgent:
		return Delegated
	}
	return Interactive
}
