// Package goose reads and decodes the session stores of the Goose agent.
package goose

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"hansard/sources"
)

const (
	// Name is the source's name in logs and on the command line.
	Name         = "goose"
	databaseName = "sessions.db"
)

// Source is Goose.
type Source struct {
	// Known are paths of stores to follow besides those that the environment gives.
	Known []string
}

func (Source) Name() string { return Name }

func (s Source) Stores() []sources.Store {
	home, _ := os.UserHomeDir()
	places := findStores(runtime.GOOS, home, os.Getenv)
	for _, path := range s.Known {
		places = append(places, store{database: path, withFiles: filepath.Base(path) == databaseName})
	}
	var stores []sources.Store
	for _, place := range places {
		place.database = canonical(place.database)
		if !slices.ContainsFunc(stores, func(s sources.Store) bool { return s.Path() == place.database }) {
			stores = append(stores, place)
		}
	}
	return stores
}

func findStores(system, home string, getenv func(string) string) []store {
	var stores []store
	add := func(named bool, folder ...string) {
		stores = append(stores, store{database: filepath.Join(append(folder, databaseName)...), withFiles: true, named: named})
	}
	for _, folder := range pathList(getenv("HANSARD_GOOSE_DIR")) {
		add(true, folder)
	}
	for _, database := range pathList(getenv("HANSARD_GOOSE_DB")) {
		stores = append(stores, store{database: database, named: true})
	}
	if len(stores) > 0 {
		return stores
	}
	if root := getenv("GOOSE_PATH_ROOT"); filepath.IsAbs(root) {
		add(false, root, "data", "sessions")
	}
	if appData := getenv("APPDATA"); system == "windows" && appData != "" {
		add(false, appData, "Block", "goose", "data", "sessions")
	}
	if data := getenv("XDG_DATA_HOME"); system != "windows" && filepath.IsAbs(data) {
		add(false, data, "goose", "sessions")
	}
	if home == "" {
		return stores
	}
	if system != "windows" {
		add(false, home, ".local", "share", "goose", "sessions")
	}
	add(false, home, ".config", "goose", "sessions")
	if system == "darwin" {
		old := filepath.Join(home, "Library", "Application Support", "Block", "goose")
		add(false, old, "sessions")
		add(false, old, "data", "sessions")
	}
	return stores
}

func pathList(list string) []string {
	return slices.DeleteFunc(filepath.SplitList(list), func(path string) bool { return path == "" })
}

// canonical resolves links in the folders that exist, so that a store has one name before and after it is made.
func canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	folder := filepath.Dir(path)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return filepath.Join(resolved, filepath.Base(path))
	} else if folder == path {
		return path
	}
	return filepath.Join(canonical(folder), filepath.Base(path))
}
