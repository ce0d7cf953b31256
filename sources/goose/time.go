package goose

import (
	"time"

	"hansard/internal/raw"
)

const (
	// Goose stores seconds, but `goose term log` stores milliseconds.
	firstMillisecondStamp = 10_000_000_000
	lastSecondOfYear9999  = 253402300799
)

// timeOf reads any of Goose's spellings of a time, to the second. The zero time is unknown.
func timeOf(value raw.Value) time.Time {
	seconds, isNumber := value.Float()
	if !isNumber {
		for _, layout := range []string{time.DateTime, time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05"} {
			if parsed, err := time.Parse(layout, value.Text); err == nil {
				seconds = float64(parsed.Unix())
				break
			}
		}
	} else if seconds > firstMillisecondStamp {
		seconds /= 1000
	}
	if !(seconds >= 1 && seconds <= lastSecondOfYear9999) {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0).UTC()
}
