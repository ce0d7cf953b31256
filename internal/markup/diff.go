package markup

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const contextLines = 3

// Diff shows the changed lines with a few around them. The language is as for Code.
func Diff(before, after, language string) template.HTML {
	// An edit's texts seldom end in a newline, and its lack is no change worth showing.
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before, after = endLine(before), endLine(after)
	}
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	if err != nil || len(diff.Hunks) == 0 {
		return Code(strings.TrimSuffix(after, "\n"), language)
	}
	var out strings.Builder
	out.WriteString(`<pre class="code diff"><code>`)
	for i, hunk := range diff.Hunks {
		if i > 0 || hunk.FromLine > 1 {
			fmt.Fprintf(&out, `<span class="gap">line %d</span>`, hunk.FromLine)
		}
		writeHunk(&out, hunk, language)
	}
	return template.HTML(out.String() + "</code></pre>")
}

func endLine(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

func writeHunk(out *strings.Builder, hunk *udiff.Hunk, language string) {
	texts := make([]string, len(hunk.Lines))
	for i, line := range hunk.Lines {
		texts[i] = strings.TrimRight(line.Content, "\r\n")
	}
	for i, line := range colour(strings.Join(texts, "\n"), language)[:len(texts)] {
		tag := "span"
		switch hunk.Lines[i].Kind {
		case udiff.Insert:
			tag = "ins"
		case udiff.Delete:
			tag = "del"
		}
		out.WriteString("<" + tag + ">" + line + "\n</" + tag + ">")
	}
}
