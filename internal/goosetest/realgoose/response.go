package realgoose

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

type completion struct {
	ID      string    `json:"id"`
	Object  string    `json:"object"`
	Created int64     `json:"created"`
	Model   string    `json:"model"`
	Choices []choice  `json:"choices"`
	Usage   wireUsage `json:"usage,omitzero"`
}

type choice struct {
	Index   int    `json:"index"`
	Message *delta `json:"message,omitempty"`
	Delta   *delta `json:"delta,omitempty"`
	Finish  string `json:"finish_reason,omitempty"`
}

type delta struct {
	Role      string     `json:"role,omitempty"`
	Reasoning string     `json:"reasoning_content,omitempty"`
	Content   string     `json:"content,omitempty"`
	Calls     []toolCall `json:"tool_calls,omitempty"`
}

type toolCall struct {
	Index    int      `json:"index"`
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type wireUsage struct {
	Input      int     `json:"prompt_tokens"`
	Output     int     `json:"completion_tokens"`
	Total      int     `json:"total_tokens"`
	CacheRead  int     `json:"cache_read_input_tokens,omitempty"`
	CacheWrite int     `json:"cache_creation_input_tokens,omitempty"`
	Cost       float64 `json:"cost,omitempty"`
	Details    struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details,omitzero"`
}

func respond(w http.ResponseWriter, r Request, step Step) {
	head := completion{ID: cmp.Or(step.ID, randomID("chatcmpl-")), Created: time.Now().Unix(), Model: cmp.Or(step.Model, r.Model)}
	if r.stream {
		stream(w, head, step)
		return
	}
	head.Object, head.Usage = "chat.completion", step.usage()
	head.Choices = []choice{{Message: &delta{"assistant", step.Reasoning, step.Text, step.calls()}, Finish: step.finish()}}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(head) // Goose often exits before its title arrives
}

func stream(w http.ResponseWriter, chunk completion, step Step) {
	w.Header().Set("Content-Type", "text/event-stream")
	chunk.Object = "chat.completion.chunk"
	send := func(c choice) {
		chunk.Choices = []choice{c}
		data, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	for _, part := range []delta{{Reasoning: step.Reasoning}, {Content: step.Text}, {Calls: step.calls()}} {
		if part.Reasoning != "" || part.Content != "" || len(part.Calls) > 0 {
			part.Role = "assistant"
			send(choice{Delta: &part})
		}
	}
	chunk.Usage = step.usage()
	send(choice{Delta: &delta{}, Finish: step.finish()})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func fail(w http.ResponseWriter, status int, message string) {
	quoted, _ := json.Marshal(message)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"message":%s}}`, quoted)
}

func (s Step) calls() []toolCall {
	var calls []toolCall
	for i, tool := range s.Tools {
		calls = append(calls, toolCall{i, tool.ID, "function", function{tool.Name, cmp.Or(tool.Args, "{}")}})
	}
	return calls
}

func (s Step) finish() string {
	if len(s.Tools) > 0 {
		return cmp.Or(s.Finish, "tool_calls")
	}
	return cmp.Or(s.Finish, "stop")
}

func (s Step) usage() wireUsage {
	if s.NoUsage {
		return wireUsage{}
	}
	u := cmp.Or(s.Usage, Usage{Input: 100, Output: 10})
	wire := wireUsage{Input: u.Input, Output: u.Output, Total: u.Input + u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Cost: u.Cost}
	wire.Details.Cached = u.CacheRead
	return wire
}

func randomID(prefix string) string {
	return prefix + rand.Text()[:16]
}
