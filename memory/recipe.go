package memory

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"hansard/internal/lazy"
)

const cutMark = "\n# hansard cut this file here: it is not valid YAML, and what follows may hold credentials.\n"

// fields are settings of an extension whose values are to be emptied.
type fields struct {
	names string
	// pattern finds one in text that is not parsed. After another word, a name is prose.
	pattern func() *regexp.Regexp
}

func newFields(first, second string) fields {
	return fields{" " + first + " " + second + " ", lazy.Regexp(`(?m)(^|[^\pL\s])\s*\b(` + first + `|` + second + `)["']?\s*:`)}
}

var (
	// credentials are never archived.
	credentials = newFields("envs", "headers")
	// addresses often hold a token too. They are archived for a restore, and neither searched nor shown with results.
	addresses = newFields("args", "uri")
)

// blank empties the fields' values in a recipe and keeps their names.
// A recipe that has none is returned byte for byte.
func (f fields) blank(content []byte) (kept []byte, blanked bool) {
	documents, err := parseYAML(content)
	if err != nil { // Recipes are templates, and need not be YAML until they are rendered.
		if at := f.pattern().FindIndex(content); at != nil {
			return append(content[:at[1]:at[1]], cutMark...), true
		}
		return content, false
	}
	for _, document := range documents {
		blanked = f.blankIn(document) || blanked
	}
	if !blanked {
		return content, false
	}
	if json.Valid(withoutBOM(content)) {
		return encodeJSON(documents[0]), true
	}
	return encodeYAML(documents), true
}

func parseYAML(content []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func (f fields) blankIn(node *yaml.Node) (blanked bool) {
	if f.pattern().MatchString(node.HeadComment + "\n" + node.LineComment + "\n" + node.FootComment) {
		blanked = dropComments(node) // An extension that was commented out.
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && listed(f.names, node.Content[i-1].Value) {
			blanked = blankValues(child, map[*yaml.Node]bool{}) || blanked
		} else {
			blanked = f.blankIn(child) || blanked
		}
	}
	return blanked
}

// blankValues follows aliases, because the value may stand anywhere in the file.
// Comments go too: that is where people keep the previous token.
func blankValues(node *yaml.Node, visited map[*yaml.Node]bool) (blanked bool) {
	if visited[node] {
		return false
	}
	visited[node] = true
	blanked = dropComments(node)
	if node.Kind == yaml.AliasNode {
		return blankValues(node.Alias, visited) || blanked
	}
	if node.Kind == yaml.ScalarNode && node.Value != "" && node.Tag != "!!null" {
		node.Value, node.Tag, node.Style = "", "!!str", yaml.DoubleQuotedStyle
		return true
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			blanked = dropComments(child) || blanked
		} else {
			blanked = blankValues(child, visited) || blanked
		}
	}
	return blanked
}

func dropComments(node *yaml.Node) (had bool) {
	had = node.HeadComment+node.LineComment+node.FootComment != ""
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	return had
}

// What was just parsed can be encoded, and a failure would leave the text short, never a credential in it.
func encodeYAML(documents []*yaml.Node) []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	for _, document := range documents {
		_ = encoder.Encode(document)
	}
	_ = encoder.Close()
	return text.Bytes()
}

func encodeJSON(document *yaml.Node) []byte {
	var value any
	if document.Decode(&value) != nil {
		return encodeYAML([]*yaml.Node{document})
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return text.Bytes()
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }
