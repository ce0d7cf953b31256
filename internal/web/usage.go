package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"hansard/archive/catalog"
	"hansard/internal/conversation"
	"hansard/internal/query"
)

type usageView struct {
	frame
	query.Usage
	// Classes are the columns of the table of totals.
	Classes       []query.Tally
	Tokens, Cost  chart
	Spans, Groups []option
}

func usagePage(r *request) error {
	filter, err := r.here.filter()
	if err != nil {
		return err
	}
	by, err := r.period(filter)
	if err != nil {
		return err
	}
	usage, err := r.Archive.Usage(r.Context(), filter, by)
	if err != nil {
		return err
	}
	periods := periodsOf(usage)
	return r.render("usage", usageView{
		frame: r.frame("usage", "Usage"), Usage: usage, Classes: []query.Tally{usage.Headline, usage.Jobs, usage.Totals},
		Tokens: tokenChart(periods), Cost: costChart(periods),
		Spans:  []option{{"7d", "7 days"}, {"30d", "30 days"}, {"90d", "90 days"}, {"1y", "Year"}, {"", "All time"}},
		Groups: []option{{"day", "Day"}, {"week", "Week"}, {"month", "Month"}},
	})
}

// period is the one asked for, or else one that gives a readable number of bars.
func (r *request) period(filter query.Filter) (query.Grouping, error) {
	switch by := query.Grouping(r.here.Get("by")); by {
	case query.ByDay, query.ByWeek, query.ByMonth:
		return by, nil
	case "":
	default:
		return by, badRequest{fmt.Errorf("cannot chart by %q: use day, week or month", by)}
	}
	start, err := query.Get(r.Context(), r.Archive, (*catalog.View).Earliest)
	if filter.Since.After(start) {
		start = filter.Since
	}
	switch days := cmp.Or(filter.Until, time.Now()).Sub(start).Hours() / 24; {
	case days > 730:
		return query.ByMonth, err
	case days > 100:
		return query.ByWeek, err
	}
	return query.ByDay, err
}

// share is a row of a ranking, with a bar.
type share struct {
	Name, Link string
	// Whole and Part are percentages of the longest bar. Part is jobs' tokens, or failed calls.
	Whole, Part float64
	Usage       *query.UsageRow
	Tool        conversation.ToolUse
	FailureRate string
	Folded      bool
}

// ranking shows its first rows and folds the rest.
type ranking struct {
	Of     string
	Shares []share
	Folds  bool
}

func rank(of string, shares []share) ranking {
	const unfolded = 8
	for i := unfolded; i < len(shares); i++ {
		shares[i].Folded = true
	}
	return ranking{of, shares, len(shares) > unfolded}
}

// usagePanel serves the parts of the usage page that each take a pass over the catalog of their own.
func usagePanel(r *request) error {
	filter, err := r.here.filter()
	if err != nil {
		return err
	}
	switch panel := r.PathValue("panel"); panel {
	case "tools":
		return toolsPanel(r, filter)
	case "calendar":
		return calendarPanel(r, filter)
	case "model", "folder":
		return sharesPanel(r, filter, query.Grouping(panel))
	}
	return noPage(r)
}

func sharesPanel(r *request, filter query.Filter, by query.Grouping) error {
	usage, err := r.Archive.Usage(r.Context(), filter, by)
	if err != nil {
		return err
	}
	shares := make([]share, len(usage.Rows))
	for i, row := range usage.Rows {
		most := float64(max(1, usage.Rows[0].TotalTokens.N)) / 100
		shares[i] = share{Name: row.Key, Usage: row, Whole: float64(row.TotalTokens.N) / most, Part: float64(row.Jobs.TotalTokens.N) / most}
		// No filter selects what has no folder or model.
		if row.Key != "" && (by != query.ByModel || row.Key != conversation.UnknownModel) {
			shares[i].Link = r.here.At("/usage").With(string(by), row.Key).String()
		}
	}
	return r.render("usage-ranking", rank(string(by), shares))
}

func toolsPanel(r *request, filter query.Filter) error {
	tools, err := r.Archive.Tools(r.Context(), filter)
	if err != nil {
		return err
	}
	shares := make([]share, len(tools))
	for i, tool := range tools {
		most := float64(max(1, tools[0].Calls)) / 100
		shares[i] = share{
			Name: tool.Name, Tool: tool,
			Whole: float64(tool.Calls) / most, Part: float64(tool.Failures) / most, FailureRate: percent(int64(tool.Failures), int64(tool.Calls)),
		}
		if tool.Name != "" {
			shares[i].Link = r.here.At("/").With("tool", tool.Name).String()
		}
	}
	return r.render("usage-ranking", rank("tool", shares))
}

// rowsOverTime adds the conversations without usage on record to a report's rows, so that their time is not drawn as idle.
func rowsOverTime(usage query.Usage) []*query.UsageRow {
	rows := map[string]*query.UsageRow{}
	for _, row := range usage.Rows {
		rows[row.Key] = row
	}
	for key, conversations := range usage.Unrecorded {
		rows[key] = cmp.Or(rows[key], &query.UsageRow{Key: key})
		rows[key].Conversations += conversations
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b *query.UsageRow) int { return cmp.Compare(a.Key, b.Key) })
}
