package catalog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Candidate is the little that ranking needs of a log.
type Candidate struct {
	Row, Winner, LastActive int64
}

// fewCandidates is how many logs are quicker looked up one by one than picked from a scan of all.
const fewCandidates = 300

// Candidates returns those of the given logs, which are sorted, whose conversation or memory file passes the
// filter and, if inFolder is set, has a folder that it accepts.
func (v *View) Candidates(filter Filter, inFolder func(string) bool, rows []int64) ([]Candidate, error) {
	folded, err := v.pairs("SELECT group_concat(id || ' ' || conversation, ' ') FROM logs WHERE conversation != id")
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	winners, list := slices.Clone(rows), []byte("[0")
	for _, pair := range folded {
		if i, found := slices.BinarySearch(rows, pair[0]); found {
			winners[i] = pair[1]
		}
	}
	where := filter.conditions()
	if inFolder != nil {
		folders, err := collect(v, itself[string], "SELECT DISTINCT folder FROM logs WHERE conversation IS NOT NULL")
		if err != nil {
			return nil, err
		}
		where.require("l.folder IN (SELECT value FROM json_each(?))", jsonList(slices.DeleteFunc(folders, func(folder string) bool { return !inFolder(folder) })))
	}
	if len(rows) <= fewCandidates {
		for _, winner := range winners {
			list = strconv.AppendInt(append(list, ','), winner, 10)
		}
		where.require("l.id IN (SELECT value FROM json_each(?))", string(list)+"]")
	}
	passing, err := v.pairs("SELECT group_concat(l.id || ' ' || l.last_active_at, ' ') FROM logs l"+where.String(), where.args...)
	active := make(map[int64]int64, len(passing))
	for _, pair := range passing {
		active[pair[0]] = pair[1]
	}
	candidates := make([]Candidate, 0, min(len(rows), len(passing)+len(folded)))
	for i, winner := range winners {
		if at, passes := active[winner]; passes {
			candidates = append(candidates, Candidate{Row: rows[i], Winner: winner, LastActive: at})
		}
	}
	return candidates, err
}

// pairs runs a query that joins pairs of numbers into one text, which is ten times quicker than a row for each.
func (v *View) pairs(query string, args ...any) ([][2]int64, error) {
	joined, err := collect(v, itself[[]byte], query, args...)
	if err != nil {
		return nil, err
	}
	numbers := strings.Fields(string(joined[0]))
	pairs := make([][2]int64, (len(numbers)+1)/2)
	for i, number := range numbers {
		if pairs[i/2][i%2], err = strconv.ParseInt(number, 10, 64); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
		}
	}
	return pairs, nil
}
