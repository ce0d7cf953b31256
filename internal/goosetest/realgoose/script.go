package realgoose

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Rule scripts the answers to one prompt. Without one, a prompt gets "Understood.".
type Rule struct {
	When    string // a part of the prompt; the newest prompt that some rule matches decides
	Title   string // the answer when Goose asks for a session name
	Summary Step   // the answer when Goose compacts the conversation
	Steps   []Step // the results of a step's tools lead to the next step
}

// Step is one answer of the model. Goose really runs its tools.
type Step struct {
	ID        string // of the response; made up if empty
	Reasoning string
	Text      string
	Tools     []Tool
	Usage     Usage // 100 in and 10 out if zero
	NoUsage   bool
	Model     string // the name to report back, if not the one requested
	Finish    string // finish_reason, such as "length"
	Delay     time.Duration
	Status    int // if set, fail with this HTTP status and Text as the message
}

// Tool is a call that the model asks for.
type Tool struct {
	ID   string // made up if empty
	Name string
	Args string // JSON, sent as it is
}

// Usage is what the endpoint reports for one request.
type Usage struct {
	Input, Output, CacheRead, CacheWrite int
	Cost                                 float64
}

// Reply is a rule that answers a prompt with text alone.
func Reply(when, text string) Rule {
	return Rule{When: when, Steps: []Step{{Text: text}}}
}

// Call is a step that calls one tool with these JSON arguments.
func Call(tool, args string) Step {
	return Step{Tools: []Tool{{Name: tool, Args: args}}}
}

// Shell is a step that runs one command.
func Shell(command string) Step {
	args, _ := json.Marshal(map[string]string{"command": command})
	return Call("shell", string(args))
}

type script struct {
	rules    []Rule
	nextStep map[string]int // by tool call id: the position of the step that follows its result
}

// answer returns the step for a request, with an id on each of its tools.
func (s *script) answer(r Request) Step {
	switch r.Kind {
	case Title:
		rule, _ := s.newest(r.Text(), func(rule Rule) bool { return rule.Title != "" })
		return Step{Text: cmp.Or(rule.Title, "Scripted session")}
	case Summary:
		rule, _ := s.newest(r.Text(), func(rule Rule) bool { return rule.Summary.Text != "" })
		rule.Summary.Text = cmp.Or(rule.Summary.Text, "Summary of the work so far.")
		return rule.Summary
	}
	steps, position := s.progress(r.Messages)
	if position >= len(steps) {
		return Step{Text: "Understood."}
	}
	step := steps[position]
	step.Tools = slices.Clone(step.Tools)
	for i := range step.Tools {
		step.Tools[i].ID = cmp.Or(step.Tools[i].ID, randomID("call_"))
		s.nextStep[step.Tools[i].ID] = position + 1
	}
	return step
}

// progress finds the steps of the newest scripted prompt and how far Goose has come in them.
func (s *script) progress(messages []Message) (steps []Step, position int) {
	for _, m := range slices.Backward(messages) {
		switch m.Role {
		case "tool":
			position = max(position, s.nextStep[m.ToolCallID])
		case "user":
			if rule, found := s.newest(m.Text, func(Rule) bool { return true }); found {
				return rule.Steps, position
			}
		}
	}
	return nil, 0
}

// newest returns the rule that matches latest in text: Goose can join several prompts into one message.
func (s *script) newest(text string, usable func(Rule) bool) (newest Rule, found bool) {
	latest := 0
	for _, rule := range s.rules {
		if at := strings.LastIndex(text, rule.When); at >= latest && usable(rule) {
			newest, found, latest = rule, true, at
		}
	}
	return newest, found
}
