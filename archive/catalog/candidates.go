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
	// Name is the start of the winner's, which unlike its row is the same on every machine.
	Name int64
}

// fewCandidates is how many logs are quicker looked up one by one than picked from a scan of all.
const fewCandidates = 300

// Candidates returns those of the given logs, which are sorted, whose conversation or memory file passes the
// filter and, if inFolder is set, has a folder that it accepts.
func (v *View) Candidates(filter Filter, inFolder func(string) bool, rows []int64) ([]Candidate, error) {
	folded, err := v.tuples(2, "SELECT group_concat(id || ' ' || conversation, ' ') FROM logs WHERE conversation != id")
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
	passing, err := v.tuples(3, "SELECT group_concat(concat(l.id, ' ', l.last_active_at, ' 0x', substr(l.name, 1, 12)), ' ') FROM logs l"+where.String(), where.args...)
	facts := make(map[int64][3]int64, len(passing))
	for _, tuple := range passing {
		facts[tuple[0]] = tuple
	}
	candidates := make([]Candidate, 0, min(len(rows), len(passing)+len(folded)))
	for i, winner := range winners {
		if tuple, passes := facts[winner]; passes {
			candidates = append(candidates, Candidate{Row: rows[i], Winner: winner, LastActive: tuple[1], Name: tuple[2]})
		}
	}
	return candidates, err
}

// tuples runs a query that joins up to three numbers a row into one text, which is ten times quicker than a row for each.
func (v *View) tuples(width int, query string, args ...any) ([][3]int64, error) {
	joined, err := collect(v, itself[[]byte], query, args...)
	if err != nil {
		return nil, err
	}
	numbers := strings.Fields(string(joined[0]))
	tuples := make([][3]int64, (len(numbers)+width-1)/width)
	for i, number := range numbers {
		if tuples[i/width][i%width], err = strconv.ParseInt(number, 0, 64); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
		}
	}
	return tuples, nil
}
