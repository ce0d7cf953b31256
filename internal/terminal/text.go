// Package terminal prints for people. Archived text passes through Clean or Line, so that it stays text.
package terminal

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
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

// Unknown stands for a figure that was never reported.
const Unknown = "-"

// Count groups thousands.
func Count(count conversation.Count) string {
	if !count.Known {
		return Unknown
	}
	return humanize.Comma(count.N)
}

// Money shows small amounts with more places, so that they do not read as nothing.
func Money(money conversation.Money) string {
	switch dollars := money.Dollars(); {
	case !money.Known:
		return Unknown
	case dollars > 0 && dollars < 1:
		return fmt.Sprintf("$%.4f", dollars)
	default:
		return "$" + humanize.FormatFloat("#,###.##", dollars)
	}
}

// Time is local, to the minute.
func Time(at time.Time) string {
	if at.IsZero() {
		return Unknown
	}
	return at.Local().Format("2006-01-02 15:04")
}

// Bytes is a size such as 12 MB.
func Bytes(size int64) string { return humanize.Bytes(uint64(max(0, size))) }

// Plural is a count with its noun.
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(count)) + " " + noun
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
