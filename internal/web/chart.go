package web

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hansard/internal/conversation"
	"hansard/internal/query"
)

// period is a day, week or month. Its row is nil if nothing happened in it.
type period struct {
	label, name string
	row         *query.UsageRow
}

// longestGap bounds the empty periods drawn in a row, since one wrong clock can put decades between two rows.
const longestGap = 120

func periodsOf(usage query.Usage) (periods []period) {
	layout, label, name, months, days := time.DateOnly, "2 Jan", "Mon 2 Jan 2006", 0, 1
	switch usage.By {
	case query.ByWeek:
		name, days = "Week of 2 Jan 2006", 7
	case query.ByMonth:
		layout, label, name, months, days = "2006-01", "Jan 2006", "January 2006", 1, 0
	}
	rows := rowsOverTime(usage)
	if usage.By == query.ByWeek && len(rows) > 0 && rows[0].Key[:4] != rows[len(rows)-1].Key[:4] {
		label = "Jan 2006"
	}
	var next time.Time
	for i, row := range rows {
		start, _ := time.Parse(layout, row.Key)
		for gap := 0; i > 0 && next.Before(start) && gap < longestGap; gap, next = gap+1, next.AddDate(0, months, days) {
			periods = append(periods, period{})
		}
		periods, next = append(periods, period{start.Format(label), start.Format(name), row}), start.AddDate(0, months, days)
	}
	return periods
}

// chart is stacked bars over time. Its lengths are percentages of the plot.
type chart struct {
	Title  string
	Series []series
	Bars   []bar
	Width  float64
	// Ticks run from the top down.
	Ticks      []string
	AnyUnknown bool
}

type series struct {
	Name, Class string
	Used        bool
	value       func(*query.UsageRow) conversation.Count
}

type bar struct {
	X, Middle  float64
	Label, Tip string
	// Unknown bars had activity but no figure.
	Unknown bool
	Slices  []slice
}

type slice struct {
	Class     string
	Y, Height float64
}

func tokenChart(periods []period) chart {
	return newChart("Tokens", periods, count, compact, []series{
		{Name: "Headline", Class: "first", value: func(r *query.UsageRow) conversation.Count { return r.Headline.TotalTokens }},
		{Name: "Jobs", Class: "second", value: func(r *query.UsageRow) conversation.Count { return r.Jobs.TotalTokens }},
	})
}

func costChart(periods []period) chart {
	exact := func(c conversation.Count) string { return money(conversation.Money(c)) }
	short := func(c conversation.Count) string { return "$" + humanize.Commaf(conversation.Money(c).Dollars()) }
	return newChart("Cost", periods, exact, short, []series{
		{Name: "Reported", Class: "first", value: func(r *query.UsageRow) conversation.Count { return conversation.Count(r.CostReported) }},
		{Name: "Estimated", Class: "light", value: func(r *query.UsageRow) conversation.Count { return conversation.Count(r.CostEstimated) }},
		{Name: "Of unknown origin", Class: "third", value: func(r *query.UsageRow) conversation.Count { return conversation.Count(r.CostUnknownOrigin) }},
	})
}

func newChart(title string, periods []period, exact, short func(conversation.Count) string, all []series) chart {
	const fewestSlots, labels, filled = 10, 5, 0.72
	c := chart{Title: title, Series: all}
	top, slot := c.top(periods), 100/float64(max(len(periods), fewestSlots))
	if c.Width = slot * filled; top > 0 {
		c.Ticks = []string{short(conversation.Known(top)), short(conversation.Known(top / 2)), short(conversation.Known(0))}
	}
	lastLabel := -100.0
	for i, p := range periods {
		if p.row == nil {
			continue
		}
		b := c.bar(p, top, exact)
		b.Middle = (float64(i) + 0.5) * slot
		if b.X = b.Middle - c.Width/2; b.Middle-lastLabel >= 100/labels-1 {
			b.Label, lastLabel = p.label, b.Middle
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

// top is a round figure that no bar exceeds, or 0 if none has a height.
func (c *chart) top(periods []period) int64 {
	most := 0.0
	for _, p := range periods {
		var sum int64
		for i := 0; i < len(c.Series) && p.row != nil; i++ {
			sum += c.Series[i].value(p.row).N
		}
		most = max(most, float64(sum))
	}
	step := math.Pow(10, math.Floor(math.Log10(max(1, most/2))))
	return int64(math.Ceil(most/2/step)*step) * 2
}

func (c *chart) bar(p period, top int64, exact func(conversation.Count) string) bar {
	const thinnest = 0.6
	b, y, tip := bar{Unknown: true}, 100.0, []string{p.name}
	for i := range c.Series {
		s := &c.Series[i]
		if value := s.value(p.row); value.Known {
			height := 100 * float64(value.N) / float64(max(top, 1))
			if value.N > 0 {
				height = max(height, thinnest)
			}
			y -= height
			b.Unknown, s.Used, b.Slices = false, true, append(b.Slices, slice{s.Class, y, height})
			tip = append(tip, fmt.Sprintf("%s: %s", s.Name, exact(value)))
		}
	}
	if b.Unknown {
		c.AnyUnknown, tip = true, append(tip, c.Title+" unknown")
	}
	b.Tip = strings.Join(tip, "\n")
	return b
}
