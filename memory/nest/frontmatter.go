package nest

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"hansard/internal/lazy"
)

const (
	minTags = 2
	maxTags = 4

	active     = "active"
	superseded = "superseded"
)

// statuses are in the order in which documents keep their place in a full catalog.
var statuses = []string{active, "draft", "stale", superseded}

var (
	tagForm = lazy.Regexp(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	tagRow  = lazy.Regexp("^\\s*\\|?\\s*`([^`]*)`\\s*\\|")
)

// readTags returns the tags that TAGS.md allows, or nil if it cannot be read.
func readTags(dir string) (map[string]bool, []Problem) {
	lines, err := readLines(dir, tagsFile)
	if err != nil {
		return nil, nil
	}
	allowed := map[string]bool{}
	var problems []Problem
	for i, line := range lines {
		row := tagRow().FindStringSubmatch(line)
		if row == nil {
			continue
		}
		if !tagForm().MatchString(row[1]) {
			problems = append(problems, problemf(tagsFile, i+1, "tag %q must be lower case, with hyphens between words", row[1]))
		}
		allowed[row[1]] = true
	}
	if len(allowed) == 0 {
		return nil, []Problem{problemf(tagsFile, 1, "has no table rows that start with a tag in backticks")}
	}
	return allowed, problems
}

func (d *document) readFields(fields map[string]field, allowed map[string]bool) {
	for _, key := range []string{"title", "tags", "status", "created"} {
		if _, ok := fields[key]; !ok {
			d.report(1, "front matter lacks %s", key)
		}
	}
	for key, f := range fields {
		d.readField(key, f, allowed)
	}
	sortProblems(d.problems)
}

func (d *document) readField(key string, f field, allowed map[string]bool) {
	switch key {
	case "title":
		d.readTitle(f)
	case "tags":
		d.readTagList(f, allowed)
	case "status":
		d.readStatus(f)
	case "created":
		d.requireDate(key, f)
	case "supersedes":
		d.supersedes = f
	case "verified", "sources":
		if d.folder() != guides {
			d.report(f.line, "%s is only for documents in %s/", key, guides)
		} else if key == "verified" {
			d.requireDate(key, f)
		}
	default:
		d.report(f.line, "unknown key %q: use title, tags, status, created, supersedes, verified or sources", key)
	}
}

func (d *document) readTitle(f field) {
	d.title = strings.TrimSpace(f.value.Value)
	if d.title == "" || f.value.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) == 0 {
		d.report(f.line, "title must be text in quotes")
	}
}

func (d *document) readStatus(f field) {
	d.status = f.value.Value
	switch {
	case !slices.Contains(statuses, d.status):
		d.report(f.line, "status %q must be draft, active, stale or superseded", d.status)
	case d.folder() == workLogs && d.status != active:
		d.report(f.line, "a work log is always active, not %s", d.status)
	}
}

func (d *document) readTagList(f field, allowed map[string]bool) {
	if f.value.Kind != yaml.SequenceNode {
		d.report(f.line, "tags must be a list, such as [testing, build]")
		return
	}
	if n := len(f.value.Content); n < minTags || n > maxTags {
		d.report(f.line, "needs %d to %d tags, and has %d", minTags, maxTags, n)
	}
	for _, tag := range f.value.Content {
		switch {
		case slices.Contains(d.tags, tag.Value):
			d.report(tag.Line, "tag %q is given twice", tag.Value)
			continue
		case !tagForm().MatchString(tag.Value):
			d.report(tag.Line, "tag %q must be lower case, with hyphens between words", tag.Value)
		case allowed != nil && !allowed[tag.Value]:
			d.report(tag.Line, "tag %q is not in %s", tag.Value, tagsFile)
		}
		d.tags = append(d.tags, tag.Value)
	}
}

func (d *document) requireDate(key string, f field) {
	if !isDate(f.value.Value) {
		d.report(f.line, "%s must be a date, YYYY-MM-DD, not %q", key, f.value.Value)
	}
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}
