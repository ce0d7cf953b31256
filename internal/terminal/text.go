// Package terminal prints for people. Archived text passes through Clean or Line, so that it stays text.
package terminal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"hansard/internal/conversation"
)

// Clean replaces what a terminal would obey, and bytes that are not UTF-8, with U+FFFD.
// It keeps newlines and tabs, and drops colours.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		} else if isActive(r) && r != '\n' && r != '\t' {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(conversation.WithoutColour(text), "\r\n", "\n"))
}

// isActive also covers the characters that reorder the text around them.
func isActive(r rune) bool {
	return unicode.IsControl(r) || 0x202A <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
}

// Line is Clean on one line.
func Line(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// Width is the number of columns that a line takes.
func Width(line string) int {
	for i := range len(line) {
		if line[i] >= utf8.RuneSelf {
			return uniseg.StringWidth(line)
		}
	}
	return len(line)
}

// Fit is Line, cut to a width with an ellipsis.
func Fit(text string, width int) string {
	const longestCharacter = 32
	line := Line(text[:min(len(text), 1000+width*longestCharacter)])
	if Width(line) <= width {
		return line
	}
	used, rest, state := 0, line, -1
	for {
		_, next, columns, nextState := uniseg.FirstGraphemeClusterInString(rest, state)
		if used += columns; used > width-1 || next == "" {
			return line[:len(line)-len(rest)] + "…"
		}
		rest, state = next, nextState
	}
}

// Title stands in for an empty title.
func Title(title string) string {
	if strings.TrimSpace(title) == "" {
		return "(untitled)"
	}
	return title
}

// Cell keeps a spreadsheet from taking archived text for a formula.
func Cell(text string) string {
	if text = Line(text); text != "" && strings.ContainsRune("=+-@", rune(text[0])) {
		return "'" + text
	}
	return text
}
