package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hansard/archive/catalog"
	"hansard/internal/conversation"
)

// Grouping is what the rows of a usage report are.
type Grouping string

const (
	ByDay    Grouping = "day"
	ByWeek   Grouping = "week"
	ByMonth  Grouping = "month"
	ByModel  Grouping = "model"
	ByFolder Grouping = "folder"
)

// Check returns an error for a grouping that Usage does not know.
func (g Grouping) Check() error {
	if !slices.Contains([]Grouping{ByDay, ByWeek, ByMonth, ByModel, ByFolder}, g) {
		return fmt.Errorf("cannot group by %q: use day, week, month, model or folder", g)
	}
	return nil
}

// Tally is the usage of some conversations.
type Tally struct {
	conversation.Bill
	Conversations int `json:"conversations"`
	lastCounted   int64
}

func (t *Tally) count(row int64) {
	if t.lastCounted != row {
		t.lastCounted = row
		t.Conversations++
	}
}

// UsageRow is all classes together. Key is a local day, the Monday of a week, a month, a model or a folder.
type UsageRow struct {
	Key string `json:"key"`
	Tally
	Headline Tally `json:"headline"`
	Jobs     Tally `json:"jobs"`
}

func (r *UsageRow) add(owner *catalog.Spending, spend *conversation.Spend) {
	class := &r.Headline
	if owner.Class == conversation.Job {
		class = &r.Jobs
	}
	for _, tally := range [2]*Tally{&r.Tally, class} {
		if tally.count(owner.Row); spend != nil {
			tally.Add(spend)
		}
	}
}

// Usage is a report of tokens and cost. Totals are Headline, which is interactive and delegated work, plus Jobs.
type Usage struct {
	By       Grouping `json:"by"`
	Totals   Tally    `json:"totals"`
	Headline Tally    `json:"headline"`
	Jobs     Tally    `json:"jobs"`
	// HumanTurns and Interactive count only interactive conversations.
	HumanTurns  int `json:"human_turns"`
	Interactive int `json:"interactive_conversations"`
	// Unknown conversations have no token counts on record.
	Unknown  int         `json:"conversations_without_usage"`
	Rows     []*UsageRow `json:"rows"`
	Warnings []string    `json:"warnings,omitempty"`
	// Unrecorded counts the conversations that are in no row, by the period in which they were last active.
	Unrecorded map[string]int `json:"-"`
}

// Usage applies the filter's times and model to single requests, and the rest of it to conversations.
func (a Archive) Usage(ctx context.Context, filter Filter, by Grouping) (Usage, error) {
	if err := by.Check(); err != nil {
		return Usage{}, err
	}
	return Get(ctx, a, func(view *catalog.View) (Usage, error) {
		conversations := filter
		conversations.Model = ""
		r := &usageReport{Usage: Usage{By: by, Unrecorded: map[string]int{}}, view: view, filter: filter, rows: map[string]*UsageRow{}}
		err := view.EachSpending(conversations, r.add)
		return r.finish(), err
	})
}

type usageReport struct {
	Usage
	view   *catalog.View
	filter Filter
	whole  UsageRow
	rows   map[string]*UsageRow
	// The last period's key and bounds save a calendar look-up for nearly every spend.
	period     string
	start, end int64
}

func (r *usageReport) covers(at int64) bool {
	return (r.filter.Since.IsZero() || at >= r.filter.Since.Unix()) && (r.filter.Until.IsZero() || at < r.filter.Until.Unix())
}

func (r *usageReport) add(owner *catalog.Spending) error {
	spends := owner.Spends
	if slices.ContainsFunc(spends, r.divides) {
		var err error
		if spends, err = r.requests(owner.Row); err != nil {
			return err
		}
	}
	counted := r.filter.Model == "" && r.covers(owner.LastActive)
	for i := range spends {
		spend := &spends[i]
		if r.covers(spend.At) && (r.filter.Model == "" || strings.EqualFold(spend.Model, r.filter.Model)) {
			counted = true
			r.whole.add(owner, spend)
			r.row(owner, spend).add(owner, spend)
		}
	}
	if !counted {
		return nil
	}
	if r.whole.add(owner, nil); !owner.HasTokens {
		r.Unknown++
	}
	if len(spends) == 0 && r.By != ByModel && r.By != ByFolder {
		r.Unrecorded[r.periodOf(owner.LastActive)]++
	}
	if owner.Class == conversation.Interactive {
		r.Interactive++
		r.HumanTurns += owner.Prompts
	}
	if !owner.HasWarning {
		return nil
	}
	warned, err := r.view.ByRow(owner.Row)
	r.Warnings = append(r.Warnings, fmt.Sprintf("%s (%s): %s", warned.ID, warned.SourceID, warned.Warnings))
	return err
}

// requests returns a conversation's own spends, unmerged.
func (r *usageReport) requests(row int64) ([]conversation.Spend, error) {
	c, err := r.view.ByRow(row)
	if err != nil || c.Renumbered {
		return nil, err
	}
	account, err := r.view.Account(row)
	return account.OwnSpends(c.Inherited), err
}

// divides reports whether one of the filter's times falls among merged requests.
func (r *usageReport) divides(spend conversation.Spend) bool {
	since, until := r.filter.Since.Unix(), r.filter.Until.Unix()
	return spend.At < since && since <= spend.Until || spend.At < until && until <= spend.Until
}

func (r *usageReport) row(owner *catalog.Spending, spend *conversation.Spend) *UsageRow {
	key := owner.Folder
	if r.By == ByModel {
		key = spend.Model
	} else if r.By != ByFolder {
		key = r.periodOf(spend.At)
	}
	row := r.rows[key]
	if row == nil {
		row = &UsageRow{Key: key}
		r.rows[key] = row
	}
	return row
}

func (r *usageReport) periodOf(at int64) string {
	if at >= r.start && at < r.end {
		return r.period
	}
	moment := time.Unix(at, 0)
	year, month, day := moment.Date()
	layout, months, days := time.DateOnly, 0, 1
	switch r.By {
	case ByWeek:
		day, days = day-(int(moment.Weekday())+6)%7, 7
	case ByMonth:
		layout, day, months, days = "2006-01", 1, 1, 0
	}
	// Noon names the period, because where clocks change at midnight that hour may not exist.
	r.period = time.Date(year, month, day, 12, 0, 0, 0, time.Local).Format(layout)
	const clockChange = 2 * 3600
	r.start = time.Date(year, month, day, 0, 0, 0, 0, time.Local).Unix() + clockChange
	r.end = time.Date(year, month+time.Month(months), day+days, 0, 0, 0, 0, time.Local).Unix() - clockChange
	return r.period
}

func (r *usageReport) finish() Usage {
	r.Totals, r.Headline, r.Jobs = r.whole.Tally, r.whole.Headline, r.whole.Jobs
	r.Rows = slices.AppendSeq([]*UsageRow{}, maps.Values(r.rows))
	slices.SortFunc(r.Rows, func(a, b *UsageRow) int {
		if r.By == ByModel || r.By == ByFolder {
			return cmp.Or(cmp.Compare(b.TotalTokens.N, a.TotalTokens.N), cmp.Compare(a.Key, b.Key))
		}
		return cmp.Compare(a.Key, b.Key)
	})
	slices.Sort(r.Warnings)
	return r.Usage
}

// Tools returns how often each tool was called and failed.
func (a Archive) Tools(ctx context.Context, filter Filter) ([]conversation.ToolUse, error) {
	return Get(ctx, a, func(view *catalog.View) ([]conversation.ToolUse, error) { return view.Tools(filter) })
}
