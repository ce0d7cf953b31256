package export

import (
	"bufio"
	"fmt"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"hansard/internal/terminal"
)

// markdownPage writes CommonMark with no HTML in it.
type markdownPage struct{ out *bufio.Writer }

func (p markdownPage) open(_, title string, facts []fact) {
	fmt.Fprintf(p.out, "# %s\n\n", inertLine(title))
	for _, fact := range facts {
		fmt.Fprintf(p.out, "- **%s:** %s\n", fact.label, inertLine(fact.value))
	}
	fmt.Fprintln(p.out)
}

func (markdownPage) close() {}

func (p markdownPage) speaker(name, details, state string, _ bool) {
	if details != "" {
		name += " · " + details
	}
	if state != "" {
		name += " (" + state + ")"
	}
	fmt.Fprintf(p.out, "## %s\n\n", inertLine(name))
}

func (p markdownPage) prose(text string) { writeProse(p.out, terminal.Clean(text)) }
func (p markdownPage) note(text string)  { fmt.Fprintf(p.out, "> %s\n\n", inertLine(text)) }

func (p markdownPage) fold(label, gist string, failed bool, body func()) {
	if failed {
		label += " (failed)"
	}
	// Any other gist repeats the body, which nothing hides here.
	if label == attachmentLabel {
		label += ": " + gist
	}
	fmt.Fprintf(p.out, "### %s\n\n", inertLine(label))
	body()
	// Only a rule can show where reasoning ends and the reply begins.
	if label == reasoningLabel {
		fmt.Fprint(p.out, "---\n\n")
	}
}

func (p markdownPage) code(label, text, language string) {
	if label != "" && language == "" && text == terminal.Line(text) && codeLength(text+"`") == max(1, len(text)) {
		fmt.Fprintf(p.out, "%s: `%s`\n\n", inertLine(label), text)
		return
	}
	if label != "" {
		fmt.Fprintf(p.out, "%s:\n\n", inertLine(label))
	}
	if extension := path.Ext(language); extension != "" {
		language = extension[1:]
	}
	writeFenced(p.out, terminal.Clean(text), language)
}

func (p markdownPage) diff(before, after, _ string) {
	p.code("", udiff.Unified("before", "after", before+"\n", after+"\n"), "diff")
}

func (p markdownPage) embed(label, _, mediaType, base64 string, isImage bool) {
	if isImage {
		fmt.Fprint(p.out, "!")
	}
	label = strings.Map(func(r rune) rune {
		if strings.ContainsRune("[]<>`\\", r) {
			return ' '
		}
		return r
	}, label)
	fmt.Fprintf(p.out, "[%s](data:%s;base64,%s)\n\n", terminal.Line(label), mediaType, base64)
}
