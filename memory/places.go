package memory

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hansard/internal/config"
	"hansard/memory/nest"
)

const recipeTypes = " .yaml .yml .json "

// userConfigDirs are Goose's settings folders when GOOSE_PATH_ROOT is not set.
func (p Places) userConfigDirs() []string {
	dirs := []string{filepath.Join(p.UserHome, ".config", "goose")}
	if roaming := os.Getenv("APPDATA"); runtime.GOOS == "windows" && roaming != "" {
		dirs = []string{filepath.Join(roaming, "Block", "goose", "config")}
	}
	return append(dirs, below(p.Seen.ConfigHomes, "goose")...)
}

func (p Places) configDirs() []string {
	return append(p.userConfigDirs(), below(p.Seen.GooseRoots, "config")...)
}

func below(dirs []string, name string) []string {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

func (f *finder) global() {
	f.learnHintNames()
	for _, dir := range f.configDirs() {
		f.hints(dir, dir, "")
		f.takeAll(filepath.Join(dir, "prompts"), proseTypes, Origin{Kind: Prompt})
		f.library(dir, "", Skill, Agent, Recipe)
	}
	for _, dir := range f.userConfigDirs() { // The memory extension ignores GOOSE_PATH_ROOT.
		f.takeAll(filepath.Join(dir, "memory"), " .txt ", Origin{Kind: Memory})
	}
	for _, dir := range below(append([]string{f.UserHome}, f.Seen.GooseRoots...), ".agents") {
		f.hint(filepath.Join(dir, "AGENTS.md"), dir, "")
		f.plugins(dir, "")
	}
	f.library(filepath.Join(f.UserHome, ".agents"), "", Skill, Agent, Recipe)
	f.library(filepath.Join(f.UserHome, ".goose"), "", Agent, Recipe)
	f.library(filepath.Join(f.UserHome, ".claude"), "", Skill, Agent)
	f.library(filepath.Join(f.UserHome, ".config", "agents"), "", Skill)
	f.Tried = append(f.Tried, filepath.Join(f.UserHome, ".goose", "nest", nest.CatalogFile)) // To notice the default nest being made.
	for _, path := range f.Seen.MOIMFiles {
		f.take(path, Origin{Kind: MOIM})
	}
}

// learnHintNames reads Goose's config.yaml, which is itself never kept. The usual names stay
// in the list, because another shell or the desktop app may not see the setting that replaces them.
func (f *finder) learnHintNames() {
	names := append([]string{".goosehints", "AGENTS.md"}, f.Seen.HintNames...)
	for _, path := range below(f.configDirs(), "config.yaml") {
		f.Tried = append(f.Tried, path)
		var settings struct {
			Names []string `yaml:"CONTEXT_FILE_NAMES"`
			MOIM  string   `yaml:"GOOSE_MOIM_MESSAGE_FILE"`
		}
		text, _ := os.ReadFile(path)
		_ = yaml.Unmarshal(text, &settings) // Goose, too, does without what it cannot read.
		names = append(names, settings.Names...)
		if moim, err := config.Absolute(settings.MOIM); err == nil && (filepath.IsAbs(settings.MOIM) || strings.HasPrefix(settings.MOIM, "~")) {
			f.take(moim, Origin{Kind: MOIM})
		}
	}
	f.hintNames = slices.DeleteFunc(names, func(name string) bool { return !filepath.IsLocal(name) })
}

func (f *finder) project(project Project) {
	folder := filepath.Clean(project.Folder)
	if !filepath.IsAbs(folder) || f.Settings.Excludes(folder) || !f.isFolder(folder) {
		return
	}
	root := gitRoot(folder)
	f.hintsDown(root, folder, root)
	for _, path := range project.Touched {
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		if config.Within(folder, path) {
			f.hintsDown(folder, path, root)
		}
	}
	f.takeAll(filepath.Join(folder, ".goose", "memory"), " .txt ", Origin{Memory, folder})
	f.library(filepath.Join(folder, ".agents"), folder, Skill, Agent, Recipe)
	f.library(filepath.Join(folder, ".goose"), folder, Skill, Agent, Recipe)
	f.library(filepath.Join(folder, ".claude"), folder, Skill, Agent)
	f.plugins(filepath.Join(folder, ".agents"), folder)
}

// gitRoot is the nearest folder at or above folder that holds .git, or else folder.
func gitRoot(folder string) string {
	for dir := folder; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return folder
		}
	}
}

// hintsDown takes the hints of every folder on the way from top to bottom, which may be a file.
func (f *finder) hintsDown(top, bottom, boundary string) {
	relative, _ := filepath.Rel(top, bottom)
	dir := top
	for name := range strings.SplitSeq("."+string(filepath.Separator)+relative, string(filepath.Separator)) {
		if dir = filepath.Join(dir, name); !f.isFolder(dir) {
			return
		}
		f.hints(dir, boundary, dir)
	}
}

// library takes the given kinds from a folder such as .agents.
func (f *finder) library(dir, folder string, kinds ...Kind) {
	for _, kind := range kinds {
		switch path := filepath.Join(dir, string(kind)+"s"); kind {
		case Skill:
			f.skills(path, folder)
		case Recipe:
			f.takeAll(path, recipeTypes, Origin{kind, folder})
		default:
			f.takeAll(path, " .md ", Origin{kind, folder})
		}
	}
}

func (f *finder) plugins(agentsDir, folder string) {
	for _, plugin := range f.list(filepath.Join(agentsDir, "plugins")) {
		f.library(plugin, folder, Skill)
	}
}

func (f *finder) nest(dir string) {
	if f.Settings.Excludes(dir) {
		return
	}
	if f.holdsUserHome(dir) {
		f.skip(dir, refusal("a nest that is a whole home folder is not read"))
		return
	}
	folders, _ := nest.Folders(dir) // Files meets the same errors.
	f.Listed = append(f.Listed, folders...)
	files, err := nest.Files(dir)
	if err != nil {
		f.skip(dir, err)
	}
	for _, path := range files {
		if !strings.HasSuffix(path, "~") && !isType(path, " .tmp .swp .swx .ds_store ") {
			f.take(path, Origin{Nest, dir})
		}
	}
}
