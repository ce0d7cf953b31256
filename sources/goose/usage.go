package goose

import (
	"cmp"
	"math"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

func decodeSpend(row raw.Row) *conversation.Spend {
	at := max(0, timeOf(row.Get("created_timestamp")).Unix())
	return &conversation.Spend{
		Usage: decodeUsage(row.Get, ledgerColumns), Row: row.Get("id").Number, At: at, Until: at,
		Model:      cmp.Or(text(row.Get("model")), conversation.UnknownModel),
		Source:     conversation.CostSource(text(row.Get("cost_source"))),
		Compaction: row.Get("is_compaction").Number != 0,
	}
}

var (
	ledgerColumns  = [5]string{"input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost"}
	counterColumns = [5]string{
		"accumulated_input_tokens", "accumulated_output_tokens",
		"accumulated_cache_read_tokens", "accumulated_cache_write_tokens", "accumulated_cost",
	}
)

// maxFigure keeps sums of figures far from overflow. Nothing real comes near it.
const maxFigure = 1e15

func decodeUsage(get func(string) raw.Value, columns [5]string) (usage conversation.Usage) {
	for i, field := range usage.Fields() {
		number, known := get(columns[i]).Float()
		if field == (*conversation.Count)(&usage.Cost) {
			number *= 1e6
		}
		if known && math.Abs(number) < maxFigure {
			*field = conversation.Known(int64(math.Round(number)))
		}
	}
	return usage
}
