package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The values of Config.Recall.
const (
	RecallProject = "project"
	RecallAll     = "all"
)

// Config is the content of config.toml.
type Config struct {
	// Sources lists the harnesses to follow. Nil means every one that is found.
	Sources []string `toml:"sources"`
	// Exclude lists the absolute folders whose sessions and instruction files are not archived.
	Exclude []string `toml:"exclude"`
	// Recall is how much of the archive an agent may search: RecallProject or RecallAll.
	Recall string `toml:"recall"`
}

// Path is the settings file of a home.
func Path(home string) string { return filepath.Join(home, "config.toml") }

// Load reads the settings of a home. A missing file is the defaults.
func Load(home string) (Config, error) {
	text, err := readSettings(home)
	if err != nil {
		return Config{}, err
	}
	return parse(Path(home), text)
}

// Automatic reports whether every harness that is found is followed.
func (c Config) Automatic() bool { return c.Sources == nil }

// SourceEnabled reports whether the named harness is followed.
func (c Config) SourceEnabled(name string) bool {
	return c.Automatic() || slices.Contains(c.Sources, name)
}

// Excludes reports whether path lies in an excluded folder.
func (c Config) Excludes(path string) bool {
	return slices.ContainsFunc(c.Exclude, func(folder string) bool { return Within(folder, path) })
}

// CheckSources reports a name in Sources that is not among known, with its line.
// A misspelt name would otherwise stop all archiving in silence.
func (c Config) CheckSources(home string, known []string) error {
	for _, name := range c.Sources {
		if !slices.Contains(known, name) {
			text, _ := readSettings(home)
			return mistake(Path(home), locate(text, "sources").line,
				fmt.Sprintf("unknown source %q; the sources are %s", name, strings.Join(known, ", ")))
		}
	}
	return nil
}

func readSettings(home string) ([]byte, error) {
	text, err := os.ReadFile(Path(home))
	if errors.Is(err, fs.ErrNotExist) {
		return []byte(template), nil
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}

func parse(path string, text []byte) (Config, error) {
	c := Config{Recall: RecallProject}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&c); err != nil {
		return Config{}, explain(path, text, err)
	}
	if c.Recall != RecallProject && c.Recall != RecallAll {
		return Config{}, mistake(path, locate(text, "recall").line, fmt.Sprintf("recall is %q; use %q or %q", c.Recall, RecallProject, RecallAll))
	}
	for i, folder := range c.Exclude {
		absolute, err := excludedFolder(folder)
		if err != nil {
			return Config{}, mistake(path, locate(text, "exclude").line, err.Error())
		}
		c.Exclude[i] = absolute
	}
	return c, nil
}

// A relative folder would mean another place for each command, and so exclude nothing reliably.
func excludedFolder(folder string) (string, error) {
	if !filepath.IsAbs(folder) && !startsAtUserHome(folder) {
		return "", fmt.Errorf("excluded folder %q is relative; give its whole path, or start it with ~/", folder)
	}
	if strings.Contains(folder, "*") {
		return "", fmt.Errorf("excluded folder %q is a pattern; name the folder, which covers everything below it", folder)
	}
	return Absolute(folder)
}

func explain(path string, text []byte, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return mistake(path, line, fmt.Sprintf("unknown setting %q; the settings are sources, exclude and recall", strings.Join(first.Key(), ".")))
	}
	malformed, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	line, _ := malformed.Position()
	for _, key := range []string{"sources", "exclude", "recall"} {
		if locate(text, key).line == line && strings.Contains(err.Error(), "cannot decode") {
			return mistake(path, line, key+" has the wrong type; write it like "+example(key))
		}
	}
	return mistake(path, line, strings.TrimPrefix(malformed.Error(), "toml: "))
}

func mistake(path string, line int, what string) error {
	return fmt.Errorf("%s, line %d: %s", path, line, what)
}
