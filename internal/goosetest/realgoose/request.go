package realgoose

import (
	"encoding/json"
	"slices"
	"strings"
)

// Kind tells what Goose wanted from the model.
type Kind string

// The kinds of request.
const (
	Chat    Kind = "chat"
	Title   Kind = "title"
	Summary Kind = "summary"
)

// Request is one chat completion request that Goose sent.
type Request struct {
	Kind     Kind
	Model    string
	Messages []Message
	Tools    []string // the names offered to the model
	Body     []byte
	stream   bool
}

// Message is one message of a request, with its text parts joined.
type Message struct {
	Role       string
	Text       string
	ToolCallID string
}

// Text joins the messages that have one of these roles, or all if none is given.
func (r Request) Text(roles ...string) string {
	var texts []string
	for _, m := range r.Messages {
		if len(roles) == 0 || slices.Contains(roles, m.Role) {
			texts = append(texts, m.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// System returns the system prompt.
func (r Request) System() string {
	return r.Text("system", "developer")
}

func parseRequest(body []byte) (Request, error) {
	var wire struct {
		Model    string
		Stream   bool
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role       string
			Content    content
			ToolCallID string `json:"tool_call_id"`
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	r := Request{Model: wire.Model, Body: body, stream: wire.Stream}
	for _, m := range wire.Messages {
		r.Messages = append(r.Messages, Message{m.Role, string(m.Content), m.ToolCallID})
	}
	for _, tool := range wire.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	r.Kind = kindOf(r)
	return r, nil
}

// kindOf goes by the wording of Goose's own prompts, since nothing else marks them.
func kindOf(r Request) Kind {
	system, all := strings.ToLower(r.System()), strings.ToLower(r.Text())
	switch {
	case len(r.Tools) > 0:
		return Chat
	case strings.Contains(system, "context limit") && strings.Contains(all, "summar"):
		return Summary
	case strings.Contains(system, "title") || strings.Contains(all, "four words or less"):
		return Title
	}
	return Chat
}

// content is a string or a list of parts on the wire.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	*c = content(strings.Join(texts, "\n"))
	return err
}
