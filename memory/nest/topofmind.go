package nest

import (
	"slices"
	"strings"

	"hansard/internal/lazy"
)

const (
	softLineCap       = 120
	hardLineCap       = 200
	maxFocusSentences = 3
	currentFocus      = "Current Focus"
)

type sectionRule struct {
	heading    string
	maxEntries int // 0 is no limit
	dated      bool
	labels     []string
}

var sectionRules = []sectionRule{
	{heading: currentFocus},
	{heading: "In Flight", maxEntries: 7, labels: []string{"status", "next", "source"}},
	{heading: "Recent Decisions", maxEntries: 10, dated: true, labels: []string{"source"}},
	{heading: "Open Questions"},
	{heading: "Do Not Revisit", maxEntries: 20, dated: true, labels: []string{"reason", "source"}},
}

var (
	dateForm    = lazy.Regexp(`\d{4}-\d{2}-\d{2}`)
	entryStart  = lazy.Regexp(`^([-*+]|\d+[.)])\s`)
	labelForm   = lazy.Regexp(`(?i)\b(status|next|reason|source)(?:s| steps?)?[*_]*:`)
	sentenceEnd = lazy.Regexp(`[.!?]["')]?\s+[^\p{Ll}]|[。！？]\s*\S`)
)

// A passage is a section or a list entry: its first line's number, and its lines.
type passage struct {
	line  int
	lines []string
}

func (p passage) text() string { return strings.Join(p.lines, "\n") }

// split cuts p before each line that starts a part, and drops what comes before the first.
func (p passage) split(starts func(string) bool) (parts []passage) {
	for i, line := range p.lines {
		if starts(line) {
			parts = append(parts, passage{line: p.line + i})
		}
		if len(parts) > 0 {
			last := &parts[len(parts)-1]
			last.lines = append(last.lines, line)
		}
	}
	return parts
}

type topOfMindCheck struct{ problems []Problem }

func (c *topOfMindCheck) report(line int, format string, args ...any) {
	c.problems = append(c.problems, problemf(topOfMindFile, line, format, args...))
}

func checkTopOfMind(dir string) []Problem {
	lines, err := readLines(dir, topOfMindFile)
	if err != nil {
		return nil
	}
	var c topOfMindCheck
	c.length(len(lines))
	c.preamble(lines)
	c.sections(passage{1, lines}.split(isHeading))
	return c.problems
}

func isHeading(line string) bool { return strings.HasPrefix(line, "## ") }

func (c *topOfMindCheck) length(lines int) {
	if lines > hardLineCap {
		c.report(hardLineCap+1, "has %d lines, over the hard cap of %d", lines, hardLineCap)
	} else if lines > softLineCap {
		problem := problemf(topOfMindFile, softLineCap+1, "has %d lines, over the soft cap of %d", lines, softLineCap)
		c.problems = append(c.problems, problem.asWarning())
	}
}

func (c *topOfMindCheck) preamble(lines []string) {
	if len(lines) > 0 && lines[0] == "---" {
		c.report(1, "must have no front matter")
	}
	for i, line := range lines {
		if isHeading(line) {
			break
		}
		if strings.Contains(strings.ToLower(line), "last updated") {
			if !isDate(dateForm().FindString(line)) {
				c.report(i+1, `"Last updated" needs a date, YYYY-MM-DD`)
			}
			return
		}
	}
	c.report(1, `needs a line "Last updated: YYYY-MM-DD" before its sections`)
}

func (c *topOfMindCheck) sections(sections []passage) {
	seen := map[int]bool{}
	latest := -1
	for _, section := range sections {
		heading := strings.TrimSpace(section.lines[0][2:])
		i := slices.IndexFunc(sectionRules, func(r sectionRule) bool { return strings.EqualFold(r.heading, heading) })
		switch {
		case i < 0:
			c.report(section.line, "has an unknown section, %q", heading)
			continue
		case seen[i]:
			c.report(section.line, "has %s twice", heading)
		case i < latest:
			c.report(section.line, "%s must come before %s", heading, sectionRules[latest].heading)
		}
		seen[i], latest = true, max(latest, i)
		c.section(sectionRules[i], passage{section.line + 1, section.lines[1:]})
	}
	for i, rule := range sectionRules {
		if !seen[i] {
			c.report(1, `lacks the section "## %s"`, rule.heading)
		}
	}
}

func (c *topOfMindCheck) section(rule sectionRule, body passage) {
	if rule.heading == currentFocus {
		if n := len(sentenceEnd().FindAllString(strings.TrimSpace(body.text()), -1)) + 1; n > maxFocusSentences {
			c.report(body.line-1, "%s has %d sentences, over the limit of %d", currentFocus, n, maxFocusSentences)
		}
		return
	}
	entries := body.split(entryStart().MatchString)
	if rule.maxEntries > 0 && len(entries) > rule.maxEntries {
		c.report(entries[rule.maxEntries].line, "%s has %d entries, over the limit of %d", rule.heading, len(entries), rule.maxEntries)
	}
	for _, entry := range entries {
		c.entry(rule, entry)
	}
}

func (c *topOfMindCheck) entry(rule sectionRule, entry passage) {
	if rule.dated && !isDate(dateForm().FindString(entry.text())) {
		c.report(entry.line, "an entry of %s needs a date, YYYY-MM-DD", rule.heading)
	}
	found := labelForm().FindAllStringSubmatch(entry.text(), -1)
	for _, label := range rule.labels {
		if !slices.ContainsFunc(found, func(match []string) bool { return strings.EqualFold(match[1], label) }) {
			c.report(entry.line, `an entry of %s needs "%s: …"`, rule.heading, strings.ToUpper(label[:1])+label[1:])
		}
	}
}
