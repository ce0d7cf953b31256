package terminal

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"hansard/internal/conversation"
)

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
