package bundle

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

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
