package corpus

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Library is the real text that sessions are made of: source files, and their comments for prose.
type Library struct {
	files    []file
	comments []string
}

type file struct {
	name  string
	lines []string
}

// GoSources reads one folder of the Go toolchain's sources, or all of them for ".".
func GoSources(folder string) (*Library, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	sources := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	library := new(Library)
	return library, fs.WalkDir(sources, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".go" {
			return err
		}
		data, err := fs.ReadFile(sources, name)
		library.add(name, strings.Split(string(data), "\n"))
		return err
	})
}

// add leaves out stubs, generated tables and the licence at the top of each file.
func (l *Library) add(name string, lines []string) {
	if len(lines) <= 40 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 400 }) {
		return
	}
	l.files = append(l.files, file{name, lines})
	for _, line := range lines[5:] {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok && strings.Count(comment, " ") > 6 {
			l.comments = append(l.comments, comment)
		}
	}
}
