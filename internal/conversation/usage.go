package conversation

import (
	"strconv"
)

// Count is a figure that may be unknown, which is not the same as zero.
type Count struct {
	N     int64
	Known bool
}

func Known(n int64) Count { return Count{n, true} }

// Plus is unknown only if both sides are.
func (c Count) Plus(other Count) Count { return Count{c.N + other.N, c.Known || other.Known} }

func (c Count) larger(other Count) Count { return Count{max(c.N, other.N), c.Known || other.Known} }

func (c Count) less(other Count) Count { return Count{max(0, c.N-other.N), c.Known} }

func (c Count) MarshalJSON() ([]byte, error) {
	if !c.Known {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, c.N, 10), nil
}

// Money is a Count of millionths of a dollar. In JSON it is dollars.
type Money Count

func (m Money) Plus(other Money) Money { return Money(Count(m).Plus(Count(other))) }

func (m Money) Dollars() float64 { return float64(m.N) / 1e6 }

func (m Money) MarshalJSON() ([]byte, error) {
	if !m.Known {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, m.Dollars(), 'f', -1, 64), nil
}

// Usage is tokens and their cost. Input includes both kinds of cache tokens.
type Usage struct {
	Input      Count `json:"input_tokens"`
	Output     Count `json:"output_tokens"`
	CacheRead  Count `json:"cache_read_tokens"`
	CacheWrite Count `json:"cache_write_tokens"`
	Cost       Money `json:"cost"`
}

var usageFieldNames = [...]string{"input", "output", "cache read", "cache write", "cost"}

// Fields lets one rule be applied to every figure.
func (u *Usage) Fields() [5]*Count {
	return [5]*Count{&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, (*Count)(&u.Cost)}
}

func (u Usage) combine(other Usage, rule func(Count, Count) Count) Usage {
	return Usage{
		rule(u.Input, other.Input), rule(u.Output, other.Output),
		rule(u.CacheRead, other.CacheRead), rule(u.CacheWrite, other.CacheWrite),
		Money(rule(Count(u.Cost), Count(other.Cost))),
	}
}

func (u Usage) Plus(other Usage) Usage {
	return Usage{
		u.Input.Plus(other.Input), u.Output.Plus(other.Output),
		u.CacheRead.Plus(other.CacheRead), u.CacheWrite.Plus(other.CacheWrite), u.Cost.Plus(other.Cost),
	}
}

// Tokens is input plus output.
func (u Usage) Tokens() Count { return u.Input.Plus(u.Output) }

func (u Usage) isZero() bool {
	return u.Input.N|u.Output.N|u.CacheRead.N|u.CacheWrite.N|u.Cost.N == 0
}

// CostSource says where a cost came from. The empty one is unknown.
type CostSource string

const (
	CostReported  CostSource = "provider_reported"
	CostEstimated CostSource = "estimated"
	// CarriedForward marks usage from before the ledger began.
	CarriedForward CostSource = "carried_forward"
)

// UnknownModel stands for usage that no ledger row explains.
const UnknownModel = "unknown"

// Spend is usage at a time: one ledger row, or several of them together.
type Spend struct {
	Usage
	// Row is the ledger's own id for the row.
	Row int64
	// At and Until are Unix seconds. They differ only where rows were merged.
	At, Until  int64
	Model      string
	Source     CostSource
	Compaction bool
}

// Bill is usage with its cost split by origin.
type Bill struct {
	Usage
	TotalTokens       Count `json:"total_tokens"`
	CostReported      Money `json:"cost_reported"`
	CostEstimated     Money `json:"cost_estimated"`
	CostUnknownOrigin Money `json:"cost_unknown_origin"`
	// UnpricedTokens have no cost on record, so Cost understates them.
	UnpricedTokens int64 `json:"unpriced_tokens"`
}

func (b *Bill) Add(spend *Spend) {
	b.Usage = b.Plus(spend.Usage)
	b.TotalTokens = b.Tokens()
	switch {
	case !spend.Cost.Known:
		b.UnpricedTokens += spend.Tokens().N
	case spend.Source == CostReported:
		b.CostReported = b.CostReported.Plus(spend.Cost)
	case spend.Source == CostEstimated:
		b.CostEstimated = b.CostEstimated.Plus(spend.Cost)
	default:
		b.CostUnknownOrigin = b.CostUnknownOrigin.Plus(spend.Cost)
	}
}
