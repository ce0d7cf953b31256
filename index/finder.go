package index

// Finder finds a query's terms in any text, as search does. It serves one goroutine.
type Finder struct {
	matcher
	query *Query
}

func (q *Query) Finder() *Finder { return &Finder{query: q} }

// scan returns the occurrences of the query's groups in order, and how many groups occur.
func (f *Finder) scan(text string) (found []occurrence, groups int) {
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

// Snippet returns the best stretch of the text, and whether every group of the query occurs in the text.
func (f *Finder) Snippet(text string) (snippet Snippet, all bool) {
	found, groups := f.scan(text)
	if groups == 0 {
		return Snippet{}, false
	}
	focus, _ := tightest(found, groups)
	return newSnippet(text, found, focus), groups == len(f.query.groups)
}
