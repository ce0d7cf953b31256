// Package conversation is the model of a conversation and its accounting rules. It does no I/O.
package conversation

import "time"

const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
)

// Message is one stored row of a conversation. One model reply can be several.
type Message struct {
	ID   string    `json:"id,omitempty"`
	Role string    `json:"role"`
	Time time.Time `json:"time,omitzero"`
	// Hidden rows were written by the harness for the model and never shown to the person.
	Hidden bool `json:"hidden,omitempty"`
	// Injected rows are hidden rows that only carry context, such as the clock. They are not searched.
	Injected bool `json:"injected,omitempty"`
	// OutOfContext rows are history that the model no longer sees, as after compaction.
	OutOfContext   bool    `json:"out_of_context,omitempty"`
	CutShort       bool    `json:"cut_short,omitempty"`
	Provider       string  `json:"provider,omitempty"`
	RequestedModel string  `json:"requested_model,omitempty"`
	ResolvedModel  string  `json:"resolved_model,omitempty"`
	Blocks         []Block `json:"blocks"`
}

// Model is the most exact name known for the model that wrote the message.
func (m *Message) Model() string {
	if m.ResolvedModel != "" {
		return m.ResolvedModel
	}
	return m.RequestedModel
}

// IsPrompt reports whether the message opens a turn, as opposed to a result or injected text.
func (m *Message) IsPrompt() bool {
	if m.Role != RoleUser || m.Hidden {
		return false
	}
	for i := range m.Blocks {
		if kind := m.Blocks[i].Kind; kind == BlockText || kind == BlockAttachment {
			return true
		}
	}
	return false
}

type BlockKind string

const (
	BlockText       BlockKind = "text"
	BlockReasoning  BlockKind = "reasoning"
	BlockCall       BlockKind = "tool_call"
	BlockResult     BlockKind = "tool_result"
	BlockAttachment BlockKind = "attachment"
	// BlockNotice is the harness speaking: an approval, a notification, withheld reasoning.
	BlockNotice BlockKind = "notice"
	BlockError  BlockKind = "error"
	// BlockUnknown has its type's name as Text. The log keeps the rest for a later decoder.
	BlockUnknown BlockKind = "unknown"
	// BlockUnreadable stands for a damaged row, with the cause as Text.
	BlockUnreadable BlockKind = "unreadable"
	// BlockFile is the content of a memory file.
	BlockFile BlockKind = "file"
)

// Block is one piece of a message. Kind says which of the other fields is set.
type Block struct {
	Kind       BlockKind   `json:"kind"`
	Text       string      `json:"text,omitempty"`
	Call       *Call       `json:"call,omitempty"`
	Result     *Result     `json:"result,omitempty"`
	Attachment *Attachment `json:"attachment,omitempty"`
}

// Call is a request to run a tool.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Extension string `json:"extension,omitempty"`
	Title     string `json:"title,omitempty"`
	// Arguments is the JSON as stored, and Fields its leaves as text.
	Arguments string  `json:"arguments,omitempty"`
	Fields    []Field `json:"-"`
	// Error is set when the model's request could not be understood.
	Error string `json:"error,omitempty"`
	// Command is set for a shell call.
	Command string      `json:"-"`
	File    *FileAccess `json:"file,omitempty"`
	// Result is set by PairCalls.
	Result *Result `json:"-"`

	// pathWords are what a sketch keeps of Command.
	pathWords []string
}

// Failed reports whether the call was malformed or its paired result is a failure.
func (c *Call) Failed() bool {
	return c.Error != "" || c.Result != nil && c.Result.Failure != ""
}

// Field is a leaf of a JSON value, under its nearest key.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type FileAction string

const (
	FileRead  FileAction = "read"
	FileWrite FileAction = "write"
	FileEdit  FileAction = "edit"
)

// FileAccess is what a call does to a file. Path may be relative to the conversation's folder.
type FileAccess struct {
	Path   string     `json:"path"`
	Action FileAction `json:"action"`
	Before string     `json:"-"`
	After  string     `json:"-"`
}

// Failure tells the two ways in which a tool call fails.
type Failure string

const (
	// FailedToRun is a protocol error or an unknown tool.
	FailedToRun Failure = "protocol"
	// FailedInTool is a tool that ran and reported an error, such as a non-zero exit.
	FailedInTool Failure = "tool"
)

// Result is what a tool answered.
type Result struct {
	CallID      string       `json:"call_id"`
	Text        string       `json:"text"`
	Failure     Failure      `json:"failure,omitempty"`
	Structured  []Field      `json:"structured,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Commits are those that the text announces. They count only if a shell call made them.
	Commits []Commit `json:"-"`
	// Child is the source's id of a session that the call delegated to.
	Child string `json:"child,omitempty"`
	// Unknown counts parts of a kind that the decoder does not know.
	Unknown int `json:"unknown_parts,omitempty"`
	// Call is set by PairCalls.
	Call *Call `json:"-"`
}

// Attachment is an image, document, sound, resource or link. A link is never fetched.
type Attachment struct {
	Kind      string `json:"kind"`
	Name      string `json:"name,omitempty"`
	URI       string `json:"uri,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	Text      string `json:"text,omitempty"`
	// Data is base64.
	Data string `json:"data,omitempty"`
}

// Commit is a git commit made in a conversation.
type Commit struct {
	Hash    string `json:"hash"`
	Branch  string `json:"branch"`
	Subject string `json:"subject"`
}
