package nest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hansard/internal/lazy"
)

// A Problem is one broken convention. File is a path from the nest. A Warning is advice, and fails no check.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Warning bool   `json:"warning"`
}

func (p Problem) String() string {
	if p.Warning {
		return fmt.Sprintf("%s:%d: warning: %s", p.File, p.Line, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

func problemf(file string, line int, format string, args ...any) Problem {
	return Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (p Problem) asWarning() Problem {
	p.Warning = true
	return p
}

func sortProblems(problems []Problem) {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
}

var (
	contextFiles = []string{topOfMindFile, conventionsFile, CatalogFile}
	documentName = lazy.Regexp(`^[A-Z0-9]+(_[A-Z0-9]+)*\.md$`)
	workLogName  = lazy.Regexp(`^(\d{8}_\d{4})(_[A-Z0-9]+)+\.md$`)
)

// Check returns every broken convention of a nest, by file and line. It changes nothing.
func Check(dir string) ([]Problem, error) {
	if err := require(dir); err != nil {
		return nil, err
	}
	documents := readDocuments(dir)
	_, tagProblems := readTags(dir)
	problems := slices.Concat(checkLayout(dir), checkHints(dir), checkIgnored(dir), tagProblems,
		checkTopOfMind(dir), checkSupersession(documents), checkCatalog(dir, documents))
	for _, name := range documentPaths(dir) {
		if fault := nameFault(name); fault != "" {
			problems = append(problems, problemf(name, 1, "%s", fault))
		}
	}
	for _, doc := range documents {
		problems = append(problems, doc.problems...)
	}
	sortProblems(problems)
	return problems, nil
}

func checkLayout(dir string) (problems []Problem) {
	report := func(name string, err error) {
		if os.IsNotExist(err) {
			problems = append(problems, problemf(name, 1, "is missing: `hansard nest init` puts it back"))
		} else if err != nil {
			problems = append(problems, problemf(name, 1, "cannot be read: %v", err))
		}
	}
	for _, name := range allFolders {
		_, err := os.ReadDir(filepath.Join(dir, name))
		report(name, err)
	}
	for _, name := range append([]string{CatalogFile}, templateFiles...) {
		_, err := readLines(dir, name)
		report(name, err)
	}
	return problems
}

func checkHints(dir string) []Problem {
	lines, err := readLines(dir, hintsFile)
	if err != nil {
		return nil
	}
	var imported []string
	for word := range strings.FieldsSeq(strings.Join(lines, "\n")) {
		if name, ok := strings.CutPrefix(word, "@"); ok && slices.Contains(contextFiles, path.Clean(name)) {
			imported = append(imported, path.Clean(name))
		}
	}
	if slices.Equal(imported, contextFiles) {
		return nil
	}
	return []Problem{problemf(hintsFile, 1, "must have the lines @%s, in that order", strings.Join(contextFiles, ", @"))}
}

// checkIgnored finds context files that Goose would drop without a word.
func checkIgnored(dir string) (problems []Problem) {
	git := exec.Command("git", append([]string{"-C", dir, "check-ignore", "--no-index"}, contextFiles...)...)
	ignored, _ := git.Output() // fails when nothing is ignored, outside a repository and without git
	for name := range strings.FieldsSeq(string(ignored)) {
		problems = append(problems, problemf(name, 1, "is ignored by git, which can keep it out of Goose's context").asWarning())
	}
	return problems
}

func checkCatalog(dir string, documents []*document) []Problem {
	text, err := os.ReadFile(filepath.Join(dir, CatalogFile))
	if err != nil || string(text) == renderCapped(documents).text {
		return nil
	}
	return []Problem{problemf(CatalogFile, 1, "is out of date: run `hansard nest catalog`").asWarning()}
}

func nameFault(name string) string {
	folder, base, _ := strings.Cut(name, "/")
	switch {
	case strings.Contains(base, "/"):
		return "must lie directly in " + folder + "/"
	case folder == workLogs && !isWorkLogName(base):
		return "must be named YYYYMMDD_HHMM_SLUG.md"
	case !documentName().MatchString(base):
		return "must be named ALL_CAPS_WITH_UNDERSCORES.md"
	}
	return ""
}

func isWorkLogName(name string) bool {
	match := workLogName().FindStringSubmatch(name)
	if match == nil {
		return false
	}
	_, err := time.Parse("20060102_1504", match[1])
	return err == nil
}

func checkSupersession(documents []*document) (problems []Problem) {
	byPath := map[string]*document{}
	for _, doc := range documents {
		byPath[doc.path] = doc
	}
	for _, doc := range documents {
		if doc.supersedes.value == nil {
			continue
		}
		target, line := doc.supersedes.value.Value, doc.supersedes.line
		switch old := cmp.Or(byPath[path.Clean(target)], byPath[path.Join(doc.folder(), target)]); {
		case old == nil || old == doc:
			problems = append(problems, problemf(doc.path, line, "supersedes %q, which is not the path of another document", target))
		case old.status != superseded && old.folder() != workLogs:
			problems = append(problems, problemf(doc.path, line, "supersedes %s, whose status is not superseded", old.path).asWarning())
		}
	}
	return problems
}
