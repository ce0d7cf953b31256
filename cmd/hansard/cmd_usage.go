package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newUsageCommand) }

type usageOptions struct {
	filterFlags
	by            query.Grouping
	asJSON, asCSV bool
}

func newUsageCommand(a *app) *cobra.Command {
	var options usageOptions
	command := &cobra.Command{
		Use: "usage", GroupID: groupRead, Args: cobra.NoArgs,
		Short: "Add up tokens and cost",
		Example: `  hansard usage --since 30d
  hansard usage --by model
  hansard usage --by month --folder . --csv`,
		RunE: a.brief(func(ctx context.Context, _ []string) error { return runUsage(ctx, a, options) }),
	}
	options.add(command)
	command.Flags().StringVar((*string)(&options.by), "by", string(query.ByDay), "a row for each `unit`: day, week, month, model or folder")
	command.Flags().BoolVar(&options.asCSV, "csv", false, "print the rows as CSV")
	addJSONFlag(command, &options.asJSON)
	command.MarkFlagsMutuallyExclusive("json", "csv")
	return command
}

func runUsage(ctx context.Context, a *app, options usageOptions) error {
	filter, err := options.parse()
	if err = cmp.Or(err, options.by.Check()); err != nil {
		return usageError{err}
	}
	usage, err := a.archive.Usage(ctx, filter, options.by)
	if err != nil {
		return err
	}
	switch {
	case options.asJSON:
		err = terminal.JSON(a.out, usage)
	case options.asCSV:
		err = printUsageCSV(a.out, usage)
	case usage.Totals.Conversations == 0:
		a.notef("No usage to show. Run `hansard import`, or try fewer filters.")
	default:
		printUsageRows(a.out, usage)
		printUsageTotals(a.out, usage)
	}
	for _, warning := range usage.Warnings {
		a.notef("warning: %s", warning)
	}
	a.noteIfBehind(ctx)
	return err
}

const barWidth = 16

// bar draws headline tokens solid and those of jobs shaded. Any usage at all gets a mark.
func bar(row *query.UsageRow, most int64) string {
	cells := func(tokens conversation.Count) int {
		return int((float64(tokens.N)*barWidth + float64(most) - 1) / float64(max(most, 1)))
	}
	whole, headline := max(0, cells(row.TotalTokens)), max(0, cells(row.Headline.TotalTokens))
	return strings.Repeat("█", headline) + strings.Repeat("░", max(0, whole-headline))
}

func usageCells(label string, tally query.Tally) []string {
	return []string{label, terminal.Count(tally.Input), terminal.Count(tally.Output), terminal.Count(tally.CacheRead), terminal.Money(tally.Cost)}
}

func printUsageRows(out *terminal.Output, usage query.Usage) {
	var most int64
	var rows [][]string
	for _, row := range usage.Rows {
		most = max(most, row.TotalTokens.N)
	}
	for _, row := range usage.Rows {
		rows = append(rows, append(usageCells(cmp.Or(row.Key, "(none)"), row.Tally), bar(row, most)))
	}
	rows = append(rows, nil,
		append(usageCells("Headline", usage.Headline), "█ "+terminal.Plural(usage.Headline.Conversations, "conversation")),
		append(usageCells("Jobs", usage.Jobs), "░ "+terminal.Plural(usage.Jobs.Conversations, "job")),
		usageCells("Total", usage.Totals))
	out.Table([]terminal.Column{
		{Title: strings.ToUpper(string(usage.By)), Shrinks: true}, {Title: "INPUT", Right: true}, {Title: "OUTPUT", Right: true},
		{Title: "CACHE READ", Right: true, Optional: true}, {Title: "COST", Right: true}, {Style: terminal.Cyan, Optional: true},
	}, rows)
}

func printUsageTotals(out *terminal.Output, usage query.Usage) {
	totals := usage.Totals
	var origins []string
	for i, cost := range []conversation.Money{totals.CostReported, totals.CostEstimated, totals.CostUnknownOrigin} {
		if cost.Known {
			origins = append(origins, terminal.Money(cost)+[]string{" reported by providers", " estimated by Goose", " of unknown origin"}[i])
		}
	}
	if totals.UnpricedTokens > 0 {
		origins = append(origins, terminal.Plural(int(totals.UnpricedTokens), "token")+" unpriced")
	}
	out.Printf("\n")
	if len(origins) > 0 {
		out.Printf("Cost: %s.\n", strings.Join(origins, ", "))
	}
	if usage.Interactive > 0 {
		out.Printf("%s in %s, %.1f each.\n", terminal.Plural(usage.HumanTurns, "human turn"),
			terminal.Plural(usage.Interactive, "interactive conversation"), float64(usage.HumanTurns)/float64(usage.Interactive))
	}
	if usage.Unknown > 0 {
		out.Printf("No usage was recorded for %s.\n", terminal.Plural(usage.Unknown, "conversation"))
	}
}

// figure is a number as JSON has it, or empty if it is unknown.
func figure(number json.Marshaler) string {
	encoded, _ := number.MarshalJSON()
	return strings.TrimSuffix(string(encoded), "null")
}

func printUsageCSV(out *terminal.Output, usage query.Usage) error {
	records := [][]string{{
		string(usage.By), "conversations", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost",
		"cost_reported", "cost_estimated", "cost_unknown_origin", "unpriced_tokens", "job_tokens", "job_cost",
	}}
	for _, row := range usage.Rows {
		records = append(records, []string{
			terminal.Cell(row.Key), strconv.Itoa(row.Conversations), figure(row.Input), figure(row.Output), figure(row.CacheRead), figure(row.CacheWrite),
			figure(row.Cost), figure(row.CostReported), figure(row.CostEstimated), figure(row.CostUnknownOrigin),
			strconv.FormatInt(row.UnpricedTokens, 10), figure(row.Jobs.TotalTokens), figure(row.Jobs.Cost),
		})
	}
	return csv.NewWriter(out).WriteAll(records)
}
