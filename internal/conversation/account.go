package conversation

import (
	"cmp"
	"slices"
)

// Account is a conversation's own usage, decided from everything that was ever seen of it.
type Account struct {
	Totals Usage
	// Spends add up to Totals and are in order of time. Usage that no request explains is CarriedForward.
	Spends []Spend
	// Opening is the usage that the conversation had before its first known request.
	Opening Usage
	// Counters are the distinct cumulative counters seen, oldest first.
	Counters []Usage
	Warnings []string
}

// settle decides an account. ledger is every distinct row ever seen, and messageTimes is sorted.
func settle(counters []Usage, ledger []Spend, messageTimes []int64, lastActive int64) Account {
	account := Account{Counters: counters, Spends: ledger}
	var counter, sum, requests Usage
	for _, seen := range counters {
		counter = counter.combine(account.withoutNegatives(seen), Count.larger)
	}
	requestCount := 0
	for i := range ledger {
		spend := &ledger[i]
		spend.Usage = account.withoutNegatives(spend.Usage)
		if spend.Source == CarriedForward {
			spend.dateByMessages(messageTimes)
			account.Opening = account.Opening.Plus(spend.Usage)
		} else {
			requests = requests.Plus(spend.Usage)
			requestCount++
		}
		sum = sum.Plus(spend.Usage)
	}
	if requestCount > 0 {
		counter = counter.combine(requests, zeroMeansUnknown)
	}
	account.Totals = counter.combine(sum, Count.larger)
	account.addRemainder(sum, lastActive)
	slices.SortStableFunc(account.Spends, func(a, b Spend) int { return cmp.Compare(a.At, b.At) })
	return account
}

// Goose writes 0 to a counter when the provider reported nothing; only the ledger tells the two apart.
func zeroMeansUnknown(counter, requests Count) Count {
	if counter.N == 0 && !requests.Known {
		return Count{}
	}
	return counter
}

func (a *Account) withoutNegatives(usage Usage) Usage {
	for i, field := range usage.Fields() {
		if field.N < 0 {
			*field = Count{}
			warning := "a negative " + usageFieldNames[i] + " counter is taken as unknown"
			if !slices.Contains(a.Warnings, warning) {
				a.Warnings = append(a.Warnings, warning)
			}
		}
	}
	return usage
}

// dateByMessages moves carried usage back to the last message before the turn that recorded it.
func (s *Spend) dateByMessages(messageTimes []int64) {
	if before, _ := slices.BinarySearch(messageTimes, s.At); before > 0 {
		s.At = messageTimes[before-1]
		s.Until = s.At
	}
	s.Model = UnknownModel
	s.Usage = s.combine(Usage{}, zeroMeansUnknown)
}

// addRemainder books what the counters hold beyond the ledger.
func (a *Account) addRemainder(ledgerSum Usage, lastActive int64) {
	// Each row's cost is rounded on its own, so a sum may miss the counter by that much.
	if gap := a.Totals.Cost.N - ledgerSum.Cost.N; ledgerSum.Cost.Known && gap <= int64(len(a.Spends)+1)/2 {
		a.Totals.Cost = ledgerSum.Cost
	}
	rest := a.Totals.combine(ledgerSum, func(total, booked Count) Count {
		if booked.Known && total.N == booked.N {
			return Count{}
		}
		return total.less(booked)
	})
	if rest == (Usage{}) {
		return
	}
	if len(a.Spends) == 0 {
		a.Opening = a.firstCounter()
	}
	if rest.Tokens().N > 0 {
		for i := range a.Spends {
			a.Spends[i].Model = UnknownModel
		}
	}
	a.Spends = append(a.Spends, Spend{Usage: rest, At: lastActive, Until: lastActive, Model: UnknownModel, Source: CarriedForward})
}

func (a *Account) firstCounter() Usage {
	for _, counter := range a.Counters {
		if counter.Tokens().N > 0 {
			return counter
		}
	}
	return Usage{}
}

// PassedThrough reports whether the conversation's totals were at some time those given.
// That is how a copy made by export and import is told from a fork with usage of its own.
func (a *Account) PassedThrough(totals Usage) bool {
	same := func(u Usage) bool { return u.Input.N == totals.Input.N && u.Output.N == totals.Output.N }
	var running Usage
	for _, spend := range a.Spends {
		if running = running.Plus(spend.Usage); same(running) {
			return true
		}
	}
	return slices.ContainsFunc(a.Counters, same)
}

// Covers reports whether the totals are at least those given.
func (a *Account) Covers(totals Usage) bool {
	return a.Totals.Input.N >= totals.Input.N && a.Totals.Output.N >= totals.Output.N
}

// Repeats reports whether the other has requests and this account has them all. No fork or import does.
func (a *Account) Repeats(other *Account) (repeats bool) {
	type request struct {
		at    int64
		usage Usage
	}
	own := make(map[request]bool, len(a.Spends))
	for _, spend := range a.Spends {
		own[request{spend.At, spend.Usage}] = spend.Source != CarriedForward
	}
	for _, spend := range other.Spends {
		if spend.Source == CarriedForward {
			continue
		}
		if repeats = own[request{spend.At, spend.Usage}]; !repeats {
			return false
		}
	}
	return repeats
}

// OwnSpends returns the spends, less the opening usage if that was inherited from another conversation.
func (a *Account) OwnSpends(inherited bool) []Spend {
	if !inherited {
		return a.Spends
	}
	own, owed := make([]Spend, 0, len(a.Spends)), a.Opening
	for _, spend := range a.Spends {
		if spend.Source == CarriedForward {
			spend.Usage, owed = spend.combine(owed, Count.less), owed.combine(spend.Usage, Count.less)
			if spend.isZero() {
				continue
			}
		}
		own = append(own, spend)
	}
	return own
}

// quarterHour is the longest span that lies within one local day in every time zone.
const quarterHour = 15 * 60

// MergeSpends joins neighbours that no report would tell apart.
func MergeSpends(spends []Spend) []Spend {
	var merged []Spend
	for _, spend := range spends {
		if n := len(merged); n > 0 {
			last := &merged[n-1]
			if last.At/quarterHour == spend.At/quarterHour && last.Model == spend.Model &&
				last.Source == spend.Source && last.Cost.Known == spend.Cost.Known {
				last.Usage, last.Until = last.Plus(spend.Usage), spend.Until
				continue
			}
		}
		merged = append(merged, spend)
	}
	return merged
}
