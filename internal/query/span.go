package query

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseSince reads "all", a span back from now such as 12h, 30d or 2w, or a local date or time. All is the zero time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	start, _, err := parsePeriod(text, now)
	return start, err
}

// ParseUntil is ParseSince, but a date includes its whole day.
func ParseUntil(text string, now time.Time) (time.Time, error) {
	_, end, err := parsePeriod(text, now)
	return end, err
}

var spanUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour, 'y': 365 * 24 * time.Hour}

// longestSpan keeps a span within what a Duration holds.
const longestSpan = 200 * 365 * 24 * time.Hour

func parsePeriod(text string, now time.Time) (start, end time.Time, err error) {
	switch text = strings.TrimSpace(text); text {
	case "", "all":
		return start, end, nil
	case "today":
		text = now.Format(time.DateOnly)
	case "yesterday":
		text = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if count, err := strconv.ParseUint(text[:len(text)-1], 10, 31); err == nil && spanUnits[text[len(text)-1]] != 0 {
		unit := spanUnits[text[len(text)-1]]
		start = now.Add(-min(time.Duration(count), longestSpan/unit) * unit)
		return start, start, nil
	}
	if start, err = time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return start, start.AddDate(0, 0, 1), nil
	}
	if start, err = time.ParseInLocation("2006-01", text, now.Location()); err == nil {
		return start, start.AddDate(0, 1, 0), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04"} {
		if start, err = time.ParseInLocation(layout, text, now.Location()); err == nil {
			return start, start, nil
		}
	}
	return start, end, fmt.Errorf("cannot read %q as a time: use all, a span such as 12h or 30d, or a date such as 2026-06-30", text)
}

// ParseSpan reads the two ends of a filter.
func ParseSpan(since, until string, now time.Time) (start, end time.Time, err error) {
	start, sinceErr := ParseSince(since, now)
	end, untilErr := ParseUntil(until, now)
	return start, end, cmp.Or(sinceErr, untilErr)
}
