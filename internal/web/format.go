package web

import (
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

const unknown = "unknown"

func functions() template.FuncMap {
	return template.FuncMap{
		"count": count, "compact": compact, "money": money, "cacheShare": cacheShare,
		"known":  conversation.Known,
		"number": func(n int) string { return humanize.Comma(int64(n)) },
		"plural": terminal.Plural, "bytes": terminal.Bytes, "line": terminal.Line,
		"title":  func(title string) string { return terminal.Line(terminal.Title(title)) },
		"moment": func(at time.Time) string { return formatTime(at, "2 Jan 2006, 15:04") },
		"date":   func(at time.Time) string { return formatTime(at, "2 Jan 2006") },
		"clock":  func(at time.Time) string { return formatTime(at, "15:04") },
		"base":   base, "fileName": fileName,
		"json":   func(texts []string) string { encoded, _ := json.Marshal(texts); return string(encoded) },
		"parent": parent, "within": within, "copyID": query.CopyID, "hitLink": hitLink, "pieces": snippetPieces,
	}
}

func count(c conversation.Count) string {
	if !c.Known {
		return unknown
	}
	return terminal.Count(c)
}

func money(m conversation.Money) string {
	if !m.Known {
		return unknown
	}
	return terminal.Money(m)
}

// compact is a count to three figures, such as 12.4M.
func compact(c conversation.Count) string {
	if !c.Known || c.N < 1000 {
		return count(c)
	}
	value, units := float64(c.N)/1000, "kMBT"
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return fmt.Sprintf("%.3g%c", value, units[0])
}

func percent(part, whole int64) string {
	share := 100 * float64(part) / float64(max(whole, 1))
	if share > 0 && share < 0.1 {
		return "<0.1%"
	}
	return humanize.FtoaWithDigits(share+0.05, 1) + "%"
}

// cacheShare is the part of the input that was read from the provider's cache.
func cacheShare(usage conversation.Usage) string {
	if !usage.CacheRead.Known || usage.Input.N == 0 {
		return unknown
	}
	return percent(usage.CacheRead.N, usage.Input.N)
}

func formatTime(at time.Time, layout string) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format(layout)
}

func dayName(at, now time.Time) string {
	switch formatTime(at, time.DateOnly) {
	case "":
		return "Undated"
	case now.Format(time.DateOnly):
		return "Today"
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return "Yesterday"
	}
	if at.Local().Year() == now.Year() {
		return formatTime(at, "Monday 2 January")
	}
	return formatTime(at, "Monday 2 January 2006")
}

// base is the last part of a path of any operating system.
func base(path string) string {
	trimmed := strings.TrimRight(path, `/\`)
	if trimmed == "" {
		return path
	}
	return trimmed[strings.LastIndexAny(trimmed, `/\`)+1:]
}

func parent(path string) string { return path[:max(0, strings.LastIndexAny(path, `/\`))] }

// within shortens a path that lies in a folder.
func within(folder, path string) string {
	if rest, inside := strings.CutPrefix(path, folder); inside && folder != "" && strings.IndexAny(rest, `/\`) == 0 {
		return rest[1:]
	}
	return path
}
