package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

type object = map[string]json.RawMessage

// editJSON changes the object under one key of a JSON file, and leaves out whatever is empty afterwards.
func editJSON(text []byte, key string, edit func(object) error) ([]byte, error) {
	var root, inner object
	if err := errors.Join(decodeJSON(text, &root), decodeJSON(root[key], &inner)); err != nil {
		return nil, err
	}
	if err := edit(inner); err != nil {
		return nil, err
	}
	if root[key] = encodeJSON(inner); len(inner) == 0 {
		delete(root, key)
	}
	if len(root) == 0 {
		return nil, nil
	}
	return encodeJSON(root), nil
}

func decodeJSON(text []byte, into *object) (err error) {
	if text = bytes.TrimSpace(withoutBOM(text)); len(text) > 0 {
		err = json.Unmarshal(text, into)
	}
	if *into == nil {
		*into = object{}
	}
	return err
}

func encodeJSON[V any](value V) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // strings, numbers and JSON that was just decoded
	return out.Bytes()
}

// hooksFormat is a plugin's hooks.json. An entry is named after its event, and its Cmd is a shell command.
type hooksFormat struct{}

type hookRule struct {
	Hooks []hookAction `json:"hooks"`
}

type hookAction struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// ourCommand returns the command of a rule that does nothing but call our hook.
func ourCommand(raw json.RawMessage) string {
	var rule hookRule
	if json.Unmarshal(raw, &rule) != nil || len(rule.Hooks) != 1 || !strings.HasSuffix(rule.Hooks[0].Command, hookEnding) {
		return ""
	}
	return rule.Hooks[0].Command
}

func editRules(text []byte, events []string, edit func(string, []json.RawMessage) []json.RawMessage) ([]byte, error) {
	return editJSON(text, "hooks", func(hooks object) error {
		for _, event := range events {
			var rules []json.RawMessage
			if raw, ok := hooks[event]; ok {
				if err := json.Unmarshal(raw, &rules); err != nil {
					return err
				}
			}
			rules = edit(event, rules)
			if hooks[event] = encodeJSON(rules); len(rules) == 0 {
				delete(hooks, event)
			}
		}
		return nil
	})
}

func isOurRule(rule json.RawMessage) bool { return ourCommand(rule) != "" }

// Any number of rules can share an event.
func (hooksFormat) has([]byte, string) (bool, error) { return false, nil }

func (hooksFormat) put(text []byte, entries map[string]Extension) ([]byte, error) {
	return editRules(text, sortedKeys(entries), func(event string, rules []json.RawMessage) []json.RawMessage {
		ours := encodeJSON(hookRule{[]hookAction{{"command", entries[event].Cmd, 2}}})
		if i := slices.IndexFunc(rules, isOurRule); i >= 0 {
			return slices.Replace(rules, i, i+1, ours)
		}
		return append(rules, ours)
	})
}

func (hooksFormat) drop(text []byte, events []string) ([]byte, error) {
	return editRules(text, events, func(_ string, rules []json.RawMessage) []json.RawMessage {
		return slices.DeleteFunc(rules, isOurRule)
	})
}

// serversFormat is a plugin's .mcp.json.
type serversFormat struct{}

type server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

func (serversFormat) has(text []byte, name string) (found bool, err error) {
	_, err = editJSON(text, "mcpServers", func(servers object) error {
		_, found = servers[name]
		return nil
	})
	return found, err
}

func (serversFormat) put(text []byte, entries map[string]Extension) ([]byte, error) {
	return editJSON(text, "mcpServers", func(servers object) error {
		for name, e := range entries {
			servers[name] = encodeJSON(server{e.Cmd, e.Args, e.Envs})
		}
		return nil
	})
}

func (serversFormat) drop(text []byte, names []string) ([]byte, error) {
	return editJSON(text, "mcpServers", func(servers object) error {
		for _, name := range names {
			delete(servers, name)
		}
		return nil
	})
}
