package config

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"hansard/internal/durable"
	"hansard/internal/links"
)

const template = `# hansard's settings. A running watcher picks up changes by itself.

# The harnesses to archive. Without this setting, every one that is found.
# sources = ["goose"]

# Folders whose sessions and instruction files are never archived, subfolders included.
# What is already archived stays until "hansard forget" removes it.
# exclude = ["~/clients/confidential"]

# How much of the archive an agent may search through "hansard mcp": the
# "project" that it works in, or "all". What it finds goes to the model's provider.
# recall = "project"
`

// Create writes the commented defaults if the home has no settings file.
func Create(home string) error {
	return exclusively(home, func() error {
		if _, err := os.Lstat(Path(home)); err == nil {
			return nil
		}
		return durable.WriteFile(Path(home), []byte(template))
	})
}

// SetSources makes the list of followed harnesses custom, or automatic if names is nil.
func SetSources(home string, names []string) error {
	if names == nil {
		return set(home, "sources", nil)
	}
	line, err := toml.Marshal(map[string][]string{"sources": names})
	if err != nil {
		return err
	}
	return set(home, "sources", line)
}

// set replaces one setting's text, or removes it if there is none, and leaves every other byte alone.
func set(home, key string, setting []byte) error {
	return exclusively(home, func() error {
		text, err := readSettings(home)
		if err != nil {
			return err
		}
		edited := splice(text, key, bytes.TrimSpace(setting))
		if _, err := parse(Path(home), edited); err != nil {
			return err
		}
		// People link their settings from a dotfiles repository.
		return durable.WriteFile(links.Resolve(Path(home)), edited)
	})
}

func splice(text []byte, key string, setting []byte) []byte {
	newline := []byte("\n")
	if bytes.Contains(text, []byte("\r\n")) {
		newline = []byte("\r\n")
	}
	at := locate(text, key)
	switch {
	case at.line > 0 && len(setting) == 0:
		return slices.Concat(text[:at.start], bytes.TrimPrefix(text[at.end:], newline))
	case at.line > 0:
		return slices.Concat(text[:at.start], setting, text[at.end:])
	case len(setting) == 0:
		return text
	}
	end := endOfExample(text, key)
	return slices.Concat(text[:end], setting, newline, text[end:])
}

// endOfExample is the offset after the comment that shows how to write key, or else 0.
func endOfExample(text []byte, key string) int {
	offset := 0
	for line := range bytes.Lines(text) {
		offset += len(line)
		if bytes.HasPrefix(line, []byte("# "+key+" =")) && bytes.HasSuffix(line, []byte("\n")) {
			return offset
		}
	}
	return 0
}

func example(key string) string {
	_, value, _ := strings.Cut(template, "# "+key+" =")
	value, _, _ = strings.Cut(value, "\n")
	return key + " =" + value
}

// span is where a setting stands in the file. Its line is 0 if it is not there.
type span struct{ start, end, line int }

func locate(text []byte, key string) span {
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind != unstable.KeyValue {
			break // What follows belongs to a table.
		}
		if name := expression.Key(); name.Next() && strings.EqualFold(string(name.Node().Data), key) {
			shape := parser.Shape(expression.Raw)
			return span{shape.Start.Offset, shape.End.Offset, shape.Start.Line}
		}
	}
	return span{}
}
