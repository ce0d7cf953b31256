package nest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode"

	"hansard/internal/durable"
)

const (
	// The catalog goes to the model with every request, and Goose drops a very large one silently.
	maxCatalogBytes = 48 << 10
	maxCellRunes    = 160
	maxIndexedTags  = 100
	maxFilesPerTag  = 20
)

// Cataloged is what Catalog found and did.
type Cataloged struct {
	Path      string    `json:"path"`
	Changed   bool      `json:"changed"`
	Documents int       `json:"documents"`
	LeftOut   int       `json:"left_out"` // to stay within the size cap
	Warnings  []Problem `json:"warnings"`
}

// Catalog brings CATALOG.md up to date. It writes nothing else, and nothing at all if the catalog is current.
func Catalog(dir string) (Cataloged, error) {
	if err := require(dir); err != nil {
		return Cataloged{}, err
	}
	documents := readDocuments(dir)
	catalog := renderCapped(documents)
	result := Cataloged{
		Path: filepath.Join(dir, CatalogFile), Documents: len(documents), LeftOut: catalog.leftOut, Warnings: []Problem{},
	}
	for _, doc := range documents {
		result.Warnings = append(result.Warnings, doc.problems...)
	}
	if old, err := os.ReadFile(result.Path); err == nil && string(old) == catalog.text {
		return result, nil
	}
	result.Changed = true
	return result, durable.WriteFile(result.Path, []byte(catalog.text))
}

type rendered struct {
	text    string
	leftOut int
}

// renderCapped lists as many documents as fit, giving up superseded, stale and old ones first.
func renderCapped(documents []*document) rendered {
	ranked := slices.Clone(documents)
	slices.SortStableFunc(ranked, func(a, b *document) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(day(b), day(a)))
	})
	leftOut := sort.Search(len(ranked), func(n int) bool {
		return len(render(documents, ranked[:len(ranked)-n])) <= maxCatalogBytes
	})
	return rendered{render(documents, ranked[:len(ranked)-leftOut]), leftOut}
}

func rank(doc *document) int { return max(0, slices.Index(statuses, doc.status)) }

func day(doc *document) string {
	if doc.modified.IsZero() {
		return ""
	}
	return doc.modified.Format(time.DateOnly)
}

func render(all, listed []*document) string {
	var out strings.Builder
	out.WriteString("# Catalog\n\nWritten by `./build-catalog`; do not edit.\n\n## All Documents\n\n")
	out.WriteString("| Path | Title | Status | Tags | Modified |\n|---|---|---|---|---|\n")
	byPath := func(a, b *document) int { return cmp.Compare(a.path, b.path) }
	for _, doc := range slices.SortedFunc(slices.Values(listed), byPath) {
		status := doc.status
		if len(doc.problems) > 0 {
			status += " (bad front matter)"
		}
		writeRow(&out, doc.path, clip(doc.title), clip(status), clip(strings.Join(doc.tags, ", ")), day(doc))
	}
	if n := len(all) - len(listed); n > 0 {
		fmt.Fprintf(&out, "\n%d superseded, stale or older documents are left out for size. Search the folders for them.\n", n)
	}
	writeTagIndex(&out, pathsByTag(all), pathsByTag(listed))
	return out.String()
}

func pathsByTag(documents []*document) map[string][]string {
	paths := map[string][]string{}
	for _, doc := range documents {
		for _, tag := range doc.tags {
			paths[tag] = append(paths[tag], doc.path)
		}
	}
	return paths
}

func writeTagIndex(out *strings.Builder, all, listed map[string][]string) {
	out.WriteString("\n## Tag Index\n\n| Tag | Count | Files |\n|---|---|---|\n")
	tags := slices.SortedFunc(maps.Keys(listed), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(all[b]), len(all[a])), cmp.Compare(a, b))
	})
	for _, tag := range tags[:min(len(tags), maxIndexedTags)] {
		shown := listed[tag][:min(len(listed[tag]), maxFilesPerTag)]
		files := strings.Join(shown, ", ")
		if more := len(all[tag]) - len(shown); more > 0 {
			files += fmt.Sprintf(" and %d more", more)
		}
		writeRow(out, clip(tag), fmt.Sprint(len(all[tag])), files)
	}
	if more := len(tags) - maxIndexedTags; more > 0 {
		fmt.Fprintf(out, "\n%d rarer tags are left out.\n", more)
	}
}

func writeRow(out *strings.Builder, cells ...string) {
	for _, cell := range cells {
		out.WriteString("| " + harmless(cell) + " ")
	}
	out.WriteString("|\n")
}

// harmless keeps text inside its cell, and keeps Goose from taking " @path" for a file to import.
func harmless(text string) string {
	var out strings.Builder
	for _, r := range strings.TrimSpace(text) {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			r = ' '
		case r == '|' || r == '@' || r == '\\':
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxCellRunes {
		return string(runes[:maxCellRunes]) + "…"
	}
	return text
}
