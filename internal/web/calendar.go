package web

import (
	"cmp"
	"math"
	"time"

	"hansard/internal/query"
	"hansard/internal/terminal"
)

// day is a square of the activity calendar. Level 0 is idle.
type day struct {
	X, Y, Level int
	Tip, Link   string
	// Month is set on the first Monday of one.
	Month string
}

const calendarWeeks, calendarLevels, squarePitch = 53, 4, 14

func calendarPanel(r *request, filter query.Filter) error {
	usage, err := r.Archive.Usage(r.Context(), filter, query.ByDay)
	if err != nil {
		return err
	}
	last := cmp.Or(filter.Until, time.Now().Add(time.Second)).Add(-time.Second).Format(time.DateOnly)
	rows := rowsOverTime(usage)
	if len(rows) > 0 {
		last = min(last, rows[len(rows)-1].Key)
	}
	return r.render("usage-calendar", calendar(rows, last, r.here.At("/").With("since", "").With("kind", cmp.Or(filter.Kind, everyKind))))
}

// calendar is the year up to the last day, with weeks as columns.
func calendar(rows []*query.UsageRow, lastDay string, list address) (days []day) {
	byDay, most := map[string]*query.UsageRow{}, 1
	for _, row := range rows {
		byDay[row.Key], most = row, max(most, row.Conversations)
	}
	last, _ := time.Parse(time.DateOnly, lastDay)
	at := last.AddDate(0, 0, -(int(last.Weekday())+6)%7-7*(calendarWeeks-1))
	for i := 0; !at.After(last); i, at = i+1, at.AddDate(0, 0, 1) {
		d, key := day{X: i / 7 * squarePitch, Y: i % 7 * squarePitch, Tip: at.Format("Mon 2 Jan 2006")}, at.Format(time.DateOnly)
		if i%7 == 0 && at.Day() <= 7 {
			d.Month = at.Format("Jan")
		}
		if row := byDay[key]; row != nil {
			d.Level = int(math.Ceil(calendarLevels * float64(row.Conversations) / float64(most)))
			d.Tip += "\n" + terminal.Plural(row.Conversations, "conversation") + "\nTokens: " + count(row.TotalTokens)
			d.Link = list.With("from", key).With("until", key).String()
		}
		days = append(days, d)
	}
	return days
}
