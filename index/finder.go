package index

// finder finds a query's terms in a text. It serves one goroutine.
type finder struct {
	matcher
	query *Query
}

// scan returns the occurrences of the query's groups in order, and how many groups occur.
func (f *finder) scan(text string) (found []occurrence, groups int) {
	f.reset(text)
	for group, terms := range f.query.groups {
		before := len(found)
		for _, t := range terms {
			for _, at := range f.find(t) {
				found = append(found, occurrence{at, group})
			}
		}
		groups += min(1, len(found)-before)
	}
	sortOccurrences(found)
	return found, groups
}
