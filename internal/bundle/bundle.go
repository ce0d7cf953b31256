// Package bundle installs an agent profile, skills and MCP extensions into Goose, and takes them out again.
package bundle

import (
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// BuiltinName is the name of hansard's own bundle, and so of its plugin's folder.
const BuiltinName = "hansard"

// BuiltinExtension is the name of the extension in hansard's own bundle.
const BuiltinExtension = "archive"

// The kinds of Extension.
const (
	stdio          = "stdio"
	streamableHTTP = "streamable_http"
)

// Goose waits for a hook's output to close, and takes exit code 2 from Stop as an order to go on.
const hookEnding = " hook >/dev/null 2>&1 || true"

var hookEvents = []string{"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"}

//go:embed builtin
var builtin embed.FS

// A Bundle is what can be installed.
type Bundle struct {
	Name string
	// Files are under agents/, skills/ and bin/, by their path with slashes.
	Files      map[string]File
	Extensions map[string]Extension
	// Ignored names what the bundle's folder holds besides.
	Ignored []string

	hook string
}

// A File is the content of one file of a bundle.
type File struct {
	Data       []byte
	Executable bool
}

// An Extension is an MCP server, as Goose's config.yaml describes one.
type Extension struct {
	Type        string            `yaml:"type"`
	Name        string            `yaml:"name"`
	Enabled     bool              `yaml:"enabled"`
	Description string            `yaml:"description"`
	Cmd         string            `yaml:"cmd,omitempty"`
	Args        []string          `yaml:"args,flow"`
	URI         string            `yaml:"uri,omitempty"`
	Headers     map[string]string `yaml:"headers,omitempty"`
	Envs        map[string]string `yaml:"envs"`
	EnvKeys     []string          `yaml:"env_keys,flow"`
	Timeout     int               `yaml:"timeout,omitempty"`
}

// Builtin is hansard's own bundle. Its hook and extension run executable with env added, the latter with mcpFlags.
func Builtin(executable string, env map[string]string, mcpFlags ...string) (*Bundle, error) {
	folder, err := fs.Sub(builtin, "builtin")
	if err != nil {
		return nil, err
	}
	b, err := read(BuiltinName, folder)
	if err != nil {
		return nil, err
	}
	b.hook = commandLine(env, executable) + hookEnding
	b.Extensions[BuiltinExtension] = Extension{
		Type: stdio, Cmd: executable, Args: append([]string{"mcp"}, mcpFlags...), Envs: env,
		Description: "Search and read earlier Goose sessions",
	}
	return b, nil
}

func commandLine(env map[string]string, words ...string) string {
	var line strings.Builder
	for _, name := range sortedKeys(env) {
		line.WriteString(name + "=" + shellescape.Quote(env[name]) + " ")
	}
	return line.String() + shellescape.QuoteCommand(words)
}

// String is what the extension lets Goose run or reach. It leaves out the values of headers.
func (e Extension) String() string {
	text := commandLine(e.Envs, append([]string{e.Cmd}, e.Args...)...)
	if e.Type == streamableHTTP {
		text = e.URI
	}
	if len(e.Headers) > 0 {
		text += ", with the headers " + strings.Join(sortedKeys(e.Headers), ", ")
	}
	if len(e.EnvKeys) > 0 {
		text += ", given your secrets " + strings.Join(e.EnvKeys, ", ")
	}
	return text
}

func (e Extension) sameAs(other Extension) bool {
	return e.Enabled == other.Enabled && e.String() == other.String() && maps.Equal(e.Headers, other.Headers) &&
		(e.Timeout == other.Timeout || other.Timeout == 0)
}

// at returns the extension as it runs once the bundle's files are in the folder plugin.
func (e Extension) at(plugin string) Extension {
	expand := func(word string) string {
		if strings.HasPrefix(word, "./bin/") {
			return plugin + word[1:]
		}
		return strings.ReplaceAll(word, "${PLUGIN_ROOT}", plugin)
	}
	e.Cmd, e.Args = expand(e.Cmd), slices.Clone(e.Args)
	for i, arg := range e.Args {
		e.Args[i] = expand(arg)
	}
	return e
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
