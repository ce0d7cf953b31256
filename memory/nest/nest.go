// Package nest makes, catalogs and checks a folder in which Goose keeps knowledge between sessions.
package nest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CatalogFile is the one file that Catalog writes. A watcher should ignore changes to it.
const CatalogFile = "CATALOG.md"

const (
	conventionsFile = "NEST.md"
	tagsFile        = "TAGS.md"
	topOfMindFile   = "TOP_OF_MIND.md"
	hintsFile       = ".goosehints"
	scriptFile      = "build-catalog"
	hooksFile       = ".agents/plugins/hansard-nest/hooks/hooks.json"
	guides          = "GUIDES"
	workLogs        = "WORK_LOGS"

	// registryFile, in hansard's home, lists one nest a line.
	registryFile = "nests"
)

var (
	documentFolders = []string{guides, "RESEARCH", "PLANS", workLogs}
	unkeptFolders   = []string{"REPOS", ".scratch"}
	allFolders      = slices.Concat(documentFolders, []string{"UTILITIES"}, unkeptFolders)
)

// DefaultDir is the nest that commands use when none is named.
func DefaultDir() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".goose", "nest"), err
}

// Is reports whether dir holds a nest, even an incomplete one.
func Is(dir string) bool {
	return exists(dir, conventionsFile) || exists(dir, topOfMindFile)
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func require(dir string) error {
	if !Is(dir) {
		return fmt.Errorf("%s is not a nest (it has no %s): make one with `hansard nest init %[1]s`", dir, conventionsFile)
	}
	return nil
}

// RegistryPath is the file in a hansard home that changes when a nest becomes known.
func RegistryPath(home string) string { return filepath.Join(home, registryFile) }

// Remember adds dir to the nests that Known lists for the hansard home.
func Remember(home, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if slices.Contains(remembered(home), dir) {
		return nil
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(RegistryPath(home), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, dir)
	return errors.Join(err, file.Close())
}

func remembered(home string) []string {
	list, _ := os.ReadFile(RegistryPath(home)) // absent until the first nest is made
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' })
}

// Known lists the nests that exist now: the default one and those remembered in the hansard home.
func Known(home string) []string {
	dirs := remembered(home)
	if dir, err := DefaultDir(); err == nil {
		dirs = append(dirs, dir)
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return !Is(dir) })
}

// Files lists the regular files of a nest that are worth keeping: all but REPOS/, .scratch/ and git's own.
// Links are not followed. What cannot be read is reported in the error, beside the files that could.
func Files(dir string) ([]string, error) {
	return walk(dir, fs.FileMode.IsRegular)
}

// Folders lists dir and the folders below it that hold its Files, for a watcher to follow.
func Folders(dir string) ([]string, error) {
	return walk(dir, fs.FileMode.IsDir)
}

func walk(dir string, wanted func(fs.FileMode) bool) ([]string, error) {
	var paths []string
	var failures []error
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			failures = append(failures, fmt.Errorf("nest %s: %w", dir, err))
		case entry.IsDir() && (entry.Name() == ".git" || slices.Contains(unkeptFolders, name)):
			return fs.SkipDir
		case wanted(entry.Type()):
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	return paths, errors.Join(append(failures, err)...)
}
