package nest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Front matter, and the nest's own files, are read up to this size.
const maxRead = 256 << 10

// A document is a file in one of the four document folders, with as much of its front matter as could be read.
type document struct {
	path       string // from the nest, with slashes
	modified   time.Time
	title      string
	status     string
	tags       []string
	supersedes field
	problems   []Problem // of the front matter
}

// A field is one key of the front matter. Its line counts from the start of the file.
type field struct {
	line  int
	value *yaml.Node
}

func (d *document) folder() string {
	folder, _, _ := strings.Cut(d.path, "/")
	return folder
}

func (d *document) report(line int, format string, args ...any) {
	d.problems = append(d.problems, problemf(d.path, line, format, args...))
}

// readDocuments reads the Markdown files of the document folders, in the order of the catalog.
func readDocuments(dir string) []*document {
	allowed, _ := readTags(dir)
	var documents []*document
	for _, name := range documentPaths(dir) {
		if strings.EqualFold(path.Ext(name), ".md") {
			documents = append(documents, readDocument(dir, name, allowed))
		}
	}
	return documents
}

// documentPaths leaves out what editors and file managers drop into a folder.
func documentPaths(dir string) []string {
	var names []string
	for _, folder := range documentFolders {
		_ = fs.WalkDir(os.DirFS(dir), folder, func(name string, entry fs.DirEntry, err error) error {
			base := path.Base(name)
			hidden := strings.HasPrefix(base, ".") || strings.HasSuffix(base, "~")
			switch {
			case err != nil: // Check reports a folder that cannot be listed
			case entry.IsDir() && hidden:
				return fs.SkipDir
			case !entry.IsDir() && !hidden:
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

func readDocument(dir, name string, allowed map[string]bool) *document {
	doc := &document{path: name}
	if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
		doc.modified = info.ModTime()
	}
	lines, err := readLines(dir, name)
	if err != nil {
		doc.report(1, "cannot be read: %v", err)
		return doc
	}
	if fields, ok := doc.parseFrontMatter(lines); ok {
		doc.readFields(fields, allowed)
	}
	return doc
}

func (d *document) parseFrontMatter(lines []string) (map[string]field, bool) {
	if len(lines) == 0 || lines[0] != "---" {
		d.report(1, "has no front matter: start with ---, then title, tags, status and created")
		return nil, false
	}
	end := slices.Index(lines[1:], "---") + 1
	if end == 0 {
		d.report(1, "front matter is not closed by a line of ---")
		return nil, false
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")), &root); err != nil {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // a few errors name no line
		d.report(line, "front matter is not valid %v", err)
		return nil, false
	}
	if root.Content[0].Kind != yaml.MappingNode {
		d.report(2, "front matter must be lines of `key: value`")
		return nil, false
	}
	fields := map[string]field{}
	for pair := range slices.Chunk(root.Content[0].Content, 2) {
		if _, twice := fields[pair[0].Value]; twice {
			d.report(pair[0].Line, "%q is given twice", pair[0].Value)
		}
		fields[pair[0].Value] = field{pair[0].Line, pair[1]}
	}
	return fields, true
}

// readLines returns a file's lines without trailing white space.
func readLines(dir, name string) ([]string, error) {
	name = filepath.Join(dir, name)
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxRead), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimRight(line, " \t\r\n"))
	}
	return lines, err
}
