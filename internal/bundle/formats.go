package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A format is a kind of file in which our entries stand beside other people's.
type format interface {
	has(text []byte, name string) (bool, error)
	// put adds entries, and drop takes them out; drop returns nil if nothing at all is left.
	put(text []byte, entries map[string]Extension) ([]byte, error)
	drop(text []byte, names []string) ([]byte, error)
}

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

// configFormat is Goose's config.yaml. Editing its tree keeps comments, order and unknown keys.
type configFormat struct{}

func editYAML(text []byte, edit func(extensions *yaml.Node) error) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	if document.IsZero() { // empty, or only comments, which the parser drops
		comments := strings.TrimSpace(string(withoutBOM(text)))
		document = yaml.Node{Kind: yaml.DocumentNode, HeadComment: comments, Content: []*yaml.Node{{Tag: "!!null"}}}
	}
	root := document.Content[0]
	if !makeMapping(root) || !makeMapping(valueOf(root, "extensions")) {
		return nil, errors.New("it, and `extensions` in it, must be a map of keys to values")
	}
	extensions := valueOf(root, "extensions")
	if err := edit(extensions); err != nil {
		return nil, err
	}
	tidyExtensions(root)
	if len(root.Content) == 0 && document.HeadComment+document.FootComment == "" {
		return nil, nil
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return out.Bytes(), err
}

// tidyExtensions drops an empty `extensions` unless it carries comments. The encoder garbles those beside a map.
func tidyExtensions(root *yaml.Node) {
	i := indexOf(root, "extensions")
	key, value := root.Content[i], root.Content[i+1]
	if value.Style != yaml.FlowStyle {
		key.LineComment, value.LineComment = key.LineComment+value.LineComment, ""
	}
	if len(value.Content) > 0 {
		return
	}
	value.Kind, value.Tag = yaml.ScalarNode, "!!null"
	if key.HeadComment+key.LineComment+key.FootComment == "" {
		dropKey(root, "extensions")
	}
}

func makeMapping(node *yaml.Node) bool {
	if node.Tag == "!!null" {
		node.Kind, node.Tag, node.Value = yaml.MappingNode, "", ""
	}
	if len(node.Content) == 0 {
		node.Style = 0 // what is added to {} gets lines of its own
	}
	return node.Kind == yaml.MappingNode
}

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// valueOf adds the key if it is absent.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	if indexOf(mapping, key) < 0 {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Tag: "!!null"})
	}
	return mapping.Content[indexOf(mapping, key)+1]
}

func dropKey(mapping *yaml.Node, key string) {
	if i := indexOf(mapping, key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

func (configFormat) has(text []byte, name string) (found bool, err error) {
	_, err = editYAML(text, func(extensions *yaml.Node) error {
		found = indexOf(extensions, name) >= 0
		return nil
	})
	return found, err
}

func (configFormat) put(text []byte, entries map[string]Extension) ([]byte, error) {
	return editYAML(text, func(extensions *yaml.Node) error {
		for _, name := range sortedKeys(entries) {
			e := entries[name]
			e.Name, e.Enabled = name, true
			// Goose writes an entry again in a style of its own, which is no reason to touch the file.
			var present Extension
			if valueOf(extensions, name).Decode(&present) == nil && present.sameAs(e) {
				continue
			}
			if err := valueOf(extensions, name).Encode(e); err != nil {
				return err
			}
		}
		return nil
	})
}

func (configFormat) drop(text []byte, names []string) ([]byte, error) {
	return editYAML(text, func(extensions *yaml.Node) error {
		for _, name := range names {
			dropKey(extensions, name)
		}
		return nil
	})
}
