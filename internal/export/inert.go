package export

import (
	"fmt"
	"io"
	"strings"

	"hansard/internal/terminal"
)

// Archived text is mostly Markdown already, and keeps its lists, emphasis and code. What is changed
// is whatever a viewer would run or load, or that could reach past the text's own end. Parsers differ
// at the edges of code, so only the plainest code is left as code, and any other backtick is escaped.

// writeProse moves each fenced block to the margin, where no list or quote can end it early.
func writeProse(out io.Writer, text string) {
	for rest := strings.TrimRight(text, "\n"); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		fence, info := fenceOf(line)
		if fence == "" || strings.Contains(info, "`") {
			fmt.Fprintln(out, inertText(demote(line)))
			continue
		}
		var code string
		code, rest = cutAtFence(rest, fence, line[:strings.Index(line, fence)])
		writeFenced(out, code, info)
	}
	fmt.Fprintln(out)
}

// demote keeps a text's own headings below those of the document.
func demote(line string) string {
	if strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "## ") {
		return "##" + line
	}
	return line
}

func fenceOf(line string) (fence, info string) {
	line = strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

func cutAtFence(text, opening, indent string) (code, rest string) {
	var lines strings.Builder
	for rest = text; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if fence, info := fenceOf(line); strings.HasPrefix(fence, opening) && info == "" {
			break
		}
		lines.WriteString(strings.TrimPrefix(line, indent) + "\n")
	}
	return lines.String(), rest
}

// writeFenced uses a fence that is longer than any run of backticks in the text.
func writeFenced(out io.Writer, text, language string) {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if strings.Trim(strings.ToLower(language), "abcdefghijklmnopqrstuvwxyz0123456789+#-") != "" {
		language = ""
	}
	fence := strings.Repeat("`", longest+1)
	fmt.Fprintf(out, "%s%s\n%s\n%[1]s\n\n", fence, language, strings.TrimSuffix(text, "\n"))
}

func inertLine(text string) string { return inertText(terminal.Line(text)) }

const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

// inertText takes one line. It leaves no tag, image, fence or reference, and no link but a plain one to the web.
func inertText(line string) string {
	var out strings.Builder
	// A backtick later in a word could be taken as part of a bare address.
	atWordStart := true
	for i := 0; i < len(line); i++ {
		c, rest := line[i], line[i+1:]
		switch {
		case c == '`' && atWordStart && codeLength(rest) > 0:
			end := i + 1 + codeLength(rest)
			out.WriteString(line[i : end+1])
			i = end
		case c == '<' && !strings.HasPrefix(rest, " "):
			out.WriteString("&lt;")
		case c == '`', c == '~' && strings.HasPrefix(rest, "~~"),
			c == '\\' && rest != "" && strings.IndexByte(punctuation, rest[0]) >= 0,
			c == '[' && strings.HasSuffix(line[:i], "!"),
			c == ':' && strings.HasSuffix(line[:i], "]"),
			c == '(' && strings.HasSuffix(line[:i], "]") && !isPlainAddress(rest):
			out.WriteString(`\` + line[i:i+1])
		default:
			out.WriteByte(c)
		}
		atWordStart = c == ' ' || c == '\t' || atWordStart && strings.IndexByte(`(*_"'`, c) >= 0
	}
	return out.String()
}

// codeLength is that of the code before a single closing backtick, or 0.
// Tables and reference definitions are found before code is, so it must not look like either.
func codeLength(text string) int {
	end := strings.IndexAny(text, "`|")
	if end < 0 || text[end] == '|' || strings.HasPrefix(text[end+1:], "`") || strings.Contains(text[:end], "]:") {
		return 0
	}
	return end
}

func isPlainAddress(text string) bool {
	end := strings.IndexAny(text, ")( \t<>`\\\"'[]|")
	return end >= 0 && text[end] == ')' && (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://"))
}
