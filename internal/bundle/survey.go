package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Survey names what Goose would find, from whoever it comes.
type Survey struct {
	Plugins    []string `json:"plugins"`
	Extensions []string `json:"extensions"`
	Skills     []string `json:"skills"`
	Agents     []string `json:"agents"`
	// Disabled maps the name of a plugin or extension that is turned off to the file that says so.
	Disabled map[string]string `json:"disabled"`
}

// Look surveys the places of the user and of a project folder. Its error is that of config.yaml.
func Look(user Target, project string) (Survey, error) {
	s := Survey{Disabled: map[string]string{}}
	err := s.readSettings(user)
	home, _ := os.UserHomeDir()
	libraries := []string{filepath.Dir(user.Config)}
	for _, name := range []string{".agents", ".goose", ".claude"} {
		libraries = append(libraries, filepath.Join(home, name), filepath.Join(project, name))
	}
	for _, library := range libraries {
		for _, name := range namesIn(filepath.Join(library, agentsFolder), "") {
			if profile, ok := strings.CutSuffix(name, ".md"); ok {
				s.Agents = append(s.Agents, profile)
			}
		}
	}
	for _, target := range []Target{user, user.In(project)} {
		for _, name := range namesIn(target.Plugins, ".") {
			libraries = append(libraries, target.Plugin(name))
			s.addPlugin(target, name)
		}
	}
	for _, library := range append(libraries, filepath.Join(home, ".config", "agents")) {
		s.Skills = append(s.Skills, namesIn(filepath.Join(library, "skills"), "SKILL.md")...)
	}
	for _, list := range []*[]string{&s.Plugins, &s.Extensions, &s.Skills, &s.Agents} {
		*list = append([]string{}, slices.Compact(slices.Sorted(slices.Values(*list)))...)
	}
	return s, err
}

// namesIn lists the entries of dir that hold the named file.
func namesIn(dir, holding string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(dir, entry.Name(), holding)); err == nil && entry.Name()[0] != '.' {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s *Survey) addPlugin(target Target, name string) {
	s.Plugins = append(s.Plugins, name)
	if target.PluginExtensions {
		for _, extension := range sortedKeys(readServers(target.Plugin(name))) {
			s.Extensions = append(s.Extensions, name+"_"+extension)
		}
	}
}

func readServers(plugin string) map[string]server {
	var file struct {
		Servers map[string]server `json:"mcpServers"`
	}
	text, _ := os.ReadFile(filepath.Join(plugin, serversFile))
	_ = json.Unmarshal(withoutBOM(text), &file) // Goose too does without a file that it cannot read
	return file.Servers
}

type gooseConfig struct {
	Mode       string `yaml:"GOOSE_MODE"`
	Extensions map[string]Extension
	Plugins    map[string]struct{ Enabled bool }
}

func readConfig(path string) (config gooseConfig, err error) {
	text, err := readFile(path)
	if err == nil {
		err = yaml.Unmarshal(text, &config)
	}
	if _, oddValue := errors.AsType[*yaml.TypeError](err); err != nil && !oddValue {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

func (s *Survey) readSettings(user Target) error {
	config, err := readConfig(user.Config)
	for name, extension := range config.Extensions {
		if extension.Enabled {
			s.Extensions = append(s.Extensions, name)
		} else {
			s.Disabled[name] = user.Config
		}
	}
	for path, plugin := range config.Plugins {
		if !plugin.Enabled {
			s.Disabled[filepath.Base(path)] = user.Config
		}
	}
	home, _ := os.UserHomeDir()
	path := filepath.Join(home, ".config", "goose", "settings.json")
	var settings struct{ DisabledPlugins []string }
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &settings)
	for _, name := range settings.DisabledPlugins {
		s.Disabled[name] = path
	}
	return err
}

// Mode is the GOOSE_MODE that a new session would get, or empty for Goose's default.
func (t Target) Mode() string {
	config, _ := readConfig(t.Config)
	return cmp.Or(os.Getenv("GOOSE_MODE"), config.Mode)
}

// Installed reports whether the named bundle has been installed here.
func (t Target) Installed(name string) bool {
	_, err := os.Stat(filepath.Join(t.Plugin(name), receiptFile))
	return err == nil
}

// InstalledArgs returns the arguments with which hansard's own extension is installed, if it is.
func (t Target) InstalledArgs() []string {
	if found, ok := readServers(t.Plugin(BuiltinName))[BuiltinExtension]; ok || t.Project {
		return found.Args
	}
	config, _ := readConfig(t.Config)
	return config.Extensions[BuiltinName+"_"+BuiltinExtension].Args
}
