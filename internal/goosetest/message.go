package goosetest

import (
	"cmp"
	"time"
)

// Defaults of sessions and messages that leave these fields empty.
const (
	DefaultFolder   = "/home/dev/shop"
	DefaultProvider = "openai"
	DefaultModel    = "scripted-1"
)

// Message is one row of a conversation.
type Message struct {
	ID        string    // made up if empty
	At        time.Time // the store's clock if zero
	Role      string
	Blocks    []Block
	Hidden    bool // written by Goose for the model, not shown to the person
	Compacted bool // out of the model's context
	Provider  string
	Model     string
	Usage     Usage // unless zero, also goes to the ledger and the session's counters
}

// Usage is what one request took. Input includes the cache. Zero cache counts and cost are unreported.
type Usage struct {
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadTokens,omitempty"`
	CacheWrite int64   `json:"cacheWriteTokens,omitempty"`
	Cost       float64 `json:"cost,omitempty"`
	CostSource string  `json:"costSource,omitempty"` // "provider_reported" or "estimated"
}

// User is a prompt, or the row that carries tool results.
func User(blocks ...Block) Message {
	return Message{Role: "user", Blocks: blocks}
}

// Assistant is a reply, or the row that carries tool calls.
func Assistant(blocks ...Block) Message {
	return Message{Role: "assistant", Blocks: blocks}
}

// Spending returns the message with these token counts.
func (m Message) Spending(input, output int64) Message {
	m.Usage.Input, m.Usage.Output = input, output
	return m
}

func (m Message) model() string {
	return cmp.Or(m.Model, DefaultModel)
}

type inference struct {
	Provider       string `json:"provider"`
	RequestedModel string `json:"requestedModel"`
}

type metadata struct {
	UserVisible  bool      `json:"userVisible"`
	AgentVisible bool      `json:"agentVisible"`
	Inference    inference `json:"inference,omitzero"`
	Usage        Usage     `json:"usage,omitzero"`
}

func (m Message) metadata() string {
	meta := metadata{UserVisible: !m.Hidden, AgentVisible: !m.Compacted, Usage: m.Usage}
	if m.Role == "assistant" && !m.Hidden {
		meta.Inference = inference{cmp.Or(m.Provider, DefaultProvider), m.model()}
	}
	return encode(meta)
}
