package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hansard/internal/durable"
)

// Seen is what commands have learned from their environment and flags. A service has
// no shell environment, so the watcher follows these instead. All paths are absolute.
type Seen struct {
	// Stores are session folders and database files.
	Stores []string `json:"stores,omitempty"`
	// GooseRoots are values of GOOSE_PATH_ROOT.
	GooseRoots []string `json:"goose_roots,omitempty"`
	// ConfigHomes are values of XDG_CONFIG_HOME.
	ConfigHomes []string `json:"config_homes,omitempty"`
	// MOIMFiles are values of GOOSE_MOIM_MESSAGE_FILE.
	MOIMFiles []string `json:"moim_files,omitempty"`
	// HintNames are the file names in CONTEXT_FILE_NAMES.
	HintNames []string `json:"hint_names,omitempty"`
	// Projects are folders whose instruction files were asked for by name.
	Projects []string `json:"projects,omitempty"`
}

// SeenPath is the file in which a home remembers what was seen.
func SeenPath(home string) string { return filepath.Join(home, "seen.json") }

// Environment is what this process's environment says of Goose's memory. The caller adds the stores.
func Environment() Seen {
	var seen Seen
	// Goose ignores both of these when they are relative.
	if root := os.Getenv("GOOSE_PATH_ROOT"); filepath.IsAbs(root) {
		seen.GooseRoots = []string{filepath.Clean(root)}
	}
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		seen.ConfigHomes = []string{filepath.Clean(dir)}
	}
	if file := os.Getenv("GOOSE_MOIM_MESSAGE_FILE"); file != "" {
		if path, err := Absolute(file); err == nil {
			seen.MOIMFiles = []string{path}
		}
	}
	if json.Unmarshal([]byte(os.Getenv("CONTEXT_FILE_NAMES")), &seen.HintNames) != nil {
		seen.HintNames = nil // Goose ignores anything but a JSON array of names.
	}
	return seen
}

// LoadSeen returns everything that was remembered in a home.
func LoadSeen(home string) (Seen, error) {
	var seen Seen
	data, err := os.ReadFile(SeenPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return seen, nil
	} else if err != nil {
		return seen, err
	}
	if err := json.Unmarshal(data, &seen); err != nil {
		return Seen{}, fmt.Errorf("%s is damaged (%w); delete it, and the next import remembers its stores again", SeenPath(home), err)
	}
	return seen, nil
}

// Remember adds to what a home remembers. It locks and writes only if something is new.
func Remember(home string, more Seen) error {
	if seen, err := LoadSeen(home); err != nil || !seen.Add(more) {
		return err
	}
	return changeSeen(home, func(seen *Seen) { seen.Add(more) })
}

// Unfollow drops a remembered name, or a path with all that lies below it, and returns what it dropped.
func Unfollow(home, place string) (dropped []string, err error) {
	folder, err := Absolute(place)
	if err != nil {
		return nil, err
	}
	err = changeSeen(home, func(seen *Seen) {
		for _, list := range seen.lists() {
			*list = slices.DeleteFunc(*list, func(item string) bool {
				drop := item == place || Within(folder, item)
				if drop {
					dropped = append(dropped, item)
				}
				return drop
			})
		}
	})
	return dropped, err
}

func changeSeen(home string, change func(*Seen)) error {
	return exclusively(home, func() error {
		seen, err := LoadSeen(home)
		if err != nil {
			return err
		}
		change(&seen)
		data, err := json.MarshalIndent(seen, "", "  ")
		if err != nil {
			return err
		}
		return durable.WriteFile(SeenPath(home), append(data, '\n'))
	})
}

// Add merges more into s and reports whether any of it was new.
func (s *Seen) Add(more Seen) bool {
	added := false
	from := more.lists()
	for i, list := range s.lists() {
		for _, item := range *from[i] {
			if !slices.Contains(*list, item) {
				*list, added = append(*list, item), true
			}
		}
	}
	return added
}

func (s *Seen) lists() []*[]string {
	return []*[]string{&s.Stores, &s.GooseRoots, &s.ConfigHomes, &s.MOIMFiles, &s.HintNames, &s.Projects}
}
