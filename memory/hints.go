package memory

import (
	"os"
	"path/filepath"
	"strings"

	"hansard/internal/config"
	"hansard/internal/lazy"
	"hansard/internal/links"
)

// Goose's own limits on @path.
const (
	maxImportDepth = 3
	maxImports     = 64
)

var importReference = lazy.Regexp(`(?:^|\s)@([\pL\pN_./-]+)`)

// hints takes the hint files of one folder, with what they import from within boundary.
func (f *finder) hints(dir, boundary, folder string) {
	if !f.first(step{action: "folder", path: dir, boundary: boundary}) {
		return
	}
	for _, name := range f.hintNames {
		f.hint(filepath.Join(dir, name), boundary, folder)
	}
}

func (f *finder) hint(path, boundary, folder string) {
	if file := f.take(path, Origin{Hints, folder}); file != nil {
		f.imports(file, boundary, 1)
	}
}

func (f *finder) imports(from *File, boundary string, depth int) {
	if depth > maxImportDepth || !f.first(step{"imports", from.Path, boundary, depth}) {
		return
	}
	for _, reference := range references(from.Content) {
		path := filepath.Join(filepath.Dir(from.Path), reference)
		if !f.importable(path, boundary) {
			continue
		}
		if file := f.take(path, Origin{Import, from.Folder}); file != nil {
			f.imports(file, boundary, depth+1)
		}
	}
}

func (f *finder) importable(path, boundary string) bool {
	if _, err := os.Stat(path); err != nil {
		return config.Within(boundary, path) // So that it is looked for, and noticed when it appears.
	}
	if !config.Within(links.Resolve(boundary), links.Resolve(path)) {
		f.skip(path, errBoundary)
		return false
	}
	return true
}

// references lists the relative paths that a text imports.
func references(text []byte) []string {
	var paths []string
	for _, match := range importReference().FindAllSubmatch(withoutBOM(text), maxImports) {
		if path := strings.TrimRight(string(match[1]), "."); path != "" && path[0] != '/' {
			paths = append(paths, filepath.FromSlash(path))
		}
	}
	return paths
}
