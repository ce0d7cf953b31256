package memory

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"hansard/internal/config"
	"hansard/internal/links"
)

// Bounds on a folder that is read with its subfolders, such as a skill's.
const (
	maxTreeDepth   = 4
	maxTreeEntries = 1000
)

// Project is a folder that Goose has worked in.
type Project struct {
	Folder string
	// Touched are the folders or files that its tools named, absolute or relative to Folder.
	Touched []string
}

// Places says where to look.
type Places struct {
	UserHome string
	Settings config.Config
	Seen     config.Seen
	// Projects are in order of importance, which Found keeps.
	Projects []Project
	Nests    []string
	// Archived has the origin of each file that is in the archive. Those stay followed while they exist.
	Archived map[string]Origin
}

// Found is the result of one search.
type Found struct {
	Files   []File
	Skipped []Skip
	// Tried are the files that were looked for, and Listed the folders that were read,
	// existing or not. Only a change to one of them can change the result.
	Tried, Listed []string
}

// Find reads the instruction files of the user and of each project. It looks
// only at names that Goose reads, so its cost does not grow with a project's size.
func Find(places Places) Found {
	f := newFinder(places)
	f.global()
	for _, dir := range places.Nests {
		f.nest(dir)
	}
	for _, folder := range places.Seen.Projects {
		f.project(Project{Folder: folder})
	}
	for _, project := range places.Projects {
		f.project(project)
	}
	for _, path := range slices.Sorted(maps.Keys(places.Archived)) {
		if !f.done[step{action: "skip", path: path}] {
			f.take(path, places.Archived[path])
		}
	}
	f.Skipped = slices.DeleteFunc(f.Skipped, func(skip Skip) bool { return f.kept[skip.Path] != nil })
	return f.Found
}

type finder struct {
	Found
	Places
	guard     guard
	hintNames []string
	kept      map[string]*File
	folders   map[string]bool
	done      map[step]bool
}

// step is a piece of work that is done once, however many projects ask for it.
type step struct {
	action, path, boundary string
	depth                  int
}

func newFinder(places Places) *finder {
	return &finder{
		Places: places, guard: newGuard(places.Settings, places.configDirs()),
		kept: map[string]*File{}, folders: map[string]bool{}, done: map[step]bool{},
	}
}

func (f *finder) first(s step) bool {
	done := f.done[s]
	f.done[s] = true
	return !done
}

// take keeps the file at path, if there is one and it may be kept.
func (f *finder) take(path string, origin Origin) *File {
	if f.kept[path] != nil || !f.first(step{action: string(origin.Kind), path: path}) {
		return f.kept[path]
	}
	f.Tried = append(f.Tried, path)
	if f.Archived[path].Kind == Recipe {
		origin.Kind = Recipe // So that it is blanked, however it was reached.
	}
	file, err := f.guard.read(path, origin)
	if err != nil {
		f.skip(path, err)
		return nil
	}
	file.Home = f.UserHome
	if first, archived := f.Archived[path]; archived {
		file.Origin = first // Being reached another way is no new version.
	}
	if target := links.Resolve(path); target != path {
		f.Tried = append(f.Tried, target)
	}
	f.Files, f.kept[path] = append(f.Files, file), &file
	return &file
}

func (f *finder) skip(path string, err error) {
	if absent(err) || errors.Is(err, errExcluded) || !f.first(step{action: "skip", path: path}) {
		return
	}
	var refused refusal
	var failed *fs.PathError
	if errors.As(err, &failed) {
		err = failed.Err
	}
	f.Skipped = append(f.Skipped, Skip{Path: path, Reason: err.Error(), Failed: !errors.As(err, &refused)})
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// list returns the paths in a folder, hidden ones aside.
func (f *finder) list(dir string) []string {
	if f.Settings.Excludes(dir) || !f.first(step{action: "list", path: dir}) {
		return nil
	}
	f.Listed = append(f.Listed, dir)
	if !f.isFolder(dir) {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.skip(dir, err)
	}
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func (f *finder) takeAll(dir, types string, origin Origin) {
	for _, path := range f.list(dir) {
		if isType(path, types) {
			f.take(path, origin)
		}
	}
}

// skills takes each SKILL.md with the documents and scripts that it may refer to.
func (f *finder) skills(dir, folder string) {
	origin := Origin{Skill, folder}
	for _, skill := range f.list(dir) {
		if f.take(filepath.Join(skill, "SKILL.md"), origin) == nil || f.holdsUserHome(skill) {
			continue
		}
		budget := maxTreeEntries
		if f.tree(skill, origin, maxTreeDepth, &budget); budget < 0 {
			f.skip(skill, refusal("only the first 1,000 entries of a skill's folder are read"))
		}
	}
}

func (f *finder) holdsUserHome(dir string) bool {
	return config.Within(links.Resolve(dir), links.Resolve(f.UserHome))
}

func (f *finder) tree(dir string, origin Origin, depth int, budget *int) {
	for _, path := range f.list(dir) {
		if *budget--; *budget < 0 {
			return
		}
		if isType(path, proseTypes+codeTypes) {
			f.take(path, origin)
		} else if info, err := os.Lstat(path); err == nil && info.IsDir() && depth > 1 && !listed(" node_modules venv __pycache__ ", info.Name()) {
			f.tree(path, origin, depth-1, budget)
		}
	}
}

func (f *finder) isFolder(path string) bool {
	is, known := f.folders[path]
	if !known {
		info, err := os.Stat(path)
		is = err == nil && info.IsDir()
		f.folders[path] = is
	}
	return is
}
