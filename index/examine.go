package index

import (
	"cmp"
	"slices"
	"strings"

	"hansard/internal/conversation"
)

// What the text adds to a conversation's rank.
const (
	closeScore = 0.6
	// closeSlack is the bytes between the words at which closeness counts half.
	closeSlack        = 60
	asTypedScore      = 0.3
	supersededPenalty = 0.05
)

// examiner reads a prospect's text, to prove what postings cannot and to find its snippet. It serves one goroutine.
type examiner struct {
	finder
	request Request
	corpus  Corpus
	open    map[int64]Texts
	err     error
	best    sighting
	// proven marks the groups that have been seen in the text.
	proven []bool
}

// sighting is the query as found in one text.
type sighting struct {
	log     int64
	passage Passage
	found   []occurrence
	focus   extent
	groups  int
	bonus   float64
}

func (s *sighting) betterThan(other *sighting) bool {
	current := func(s *sighting) int {
		if s.passage.Superseded {
			return 0
		}
		return 1
	}
	worth := func(s *sighting) float64 { return placeScore(weight(s.passage.Place)) + s.bonus }
	return cmp.Or(s.groups-other.groups, current(s)-current(other), cmp.Compare(worth(s), worth(other))) > 0
}

// examine returns nil if the prospect is no match.
func (e *examiner) examine(p *prospect) (*Hit, error) {
	groups := len(e.query.groups)
	e.open, e.best, e.proven = map[int64]Texts{}, sighting{}, make([]bool, groups)
	defer func() {
		for _, texts := range e.open {
			texts.Close()
		}
	}()
	for i, t := range e.query.excluded {
		if e.holds(p, groups+i, []*term{t}) {
			return nil, e.err
		}
	}
	e.findSnippet(p)
	for group, terms := range e.query.groups {
		if !e.proven[group] && (e.request.Strict || !p.evidence[group].sure) && !e.holds(p, group, terms) {
			return nil, e.err
		}
	}
	hit := &Hit{Conversation: p.Conversation, Log: p.findings[0].Log, score: p.score, Passage: Passage{Number: -1, Place: p.evidence[0].weight.places()}}
	if best := e.best; best.groups > 0 {
		hit.Log, hit.Passage, hit.Snippet = best.log, best.passage, newSnippet(best.passage.Text, best.found, best.focus)
		hit.Passage.Text, hit.score = "", hit.score+best.bonus
	}
	return hit, e.err
}

func (e *examiner) each(span Span, places conversation.Place, visit func(Passage) bool) {
	texts := e.open[span.Log]
	if texts == nil && e.err == nil {
		if texts, e.err = e.corpus.Open(span.Log); e.err == nil {
			e.open[span.Log] = texts
		}
	}
	if e.err == nil {
		texts.Each(span, places, visit)
	}
}

// holds looks for one clause in every document that may have it.
func (e *examiner) holds(p *prospect, clause int, terms []*term) (found bool) {
	for i := 0; i < len(p.findings) && !found; i++ {
		finding := &p.findings[i]
		// findSnippet has read all there is for a lone group.
		if places := finding.evidence[clause].weight.places(); places != 0 && (len(e.query.groups) > 1 || clause > 0) {
			e.each(finding.Span, places, func(passage Passage) bool {
				e.reset(passage.Text)
				found = slices.ContainsFunc(terms, func(t *term) bool { return len(e.find(t)) > 0 })
				return !found
			})
		}
	}
	return found
}

// findSnippet reads the most promising document, and others only while it has nothing current to show.
func (e *examiner) findSnippet(p *prospect) {
	groups := len(e.query.groups)
	promise := func(f finding) (sum float64) {
		for _, evidence := range f.evidence[:groups] {
			sum += float64(min(evidence.weight, 1)) + placeScore(evidence.weight)/float64(2*groups)
		}
		return sum + placeScore(weight(f.sharedPlaces(groups)))
	}
	slices.SortStableFunc(p.findings, func(a, b finding) int { return cmp.Compare(promise(b), promise(a)) })
	for _, finding := range p.findings {
		var mentioned conversation.Place
		for _, evidence := range finding.evidence[:groups] {
			mentioned |= evidence.weight.places()
		}
		shared := finding.sharedPlaces(groups)
		// Places that people wrote are short and rank first, so they are read before the tools' output.
		for _, places := range []conversation.Place{shared & said, shared &^ said, mentioned &^ shared & said, mentioned &^ shared &^ said} {
			if places != 0 && (!e.satisfied() || places&shared != 0 && e.best.groups < groups) {
				e.each(finding.Span, places, func(passage Passage) bool { return e.consider(finding.Log, passage, places) })
			}
		}
		if e.satisfied() {
			return
		}
	}
}

const said = spoken | conversation.InTitle

func (e *examiner) satisfied() bool { return e.best.groups > 0 && !e.best.passage.Superseded }

// consider weighs one text, and reports whether a better one could still come from these places.
func (e *examiner) consider(log int64, passage Passage, places conversation.Place) bool {
	found, groups := e.scan(passage.Text)
	if groups == 0 {
		return true
	}
	next := sighting{log: log, passage: passage, found: found, groups: groups}
	focus, slack := tightest(found, groups)
	if next.focus = focus; groups > 1 && groups == len(e.query.groups) {
		next.bonus = closeScore / (1 + float64(slack)/closeSlack)
	}
	typedAll := true
	for _, o := range found {
		e.proven[o.group] = true
	}
	for _, terms := range e.query.groups {
		if t := terms[0]; len(t.typed) != len(t.squashed) {
			at := strings.Index(passage.Text, t.typed)
			if typedAll = typedAll && at >= 0; at >= 0 {
				next.bonus += asTypedScore / float64(len(e.query.groups))
			}
			if at >= 0 && groups == 1 {
				next.focus = extent{at, at + len(t.typed)}
			}
		}
	}
	if passage.Superseded {
		next.bonus -= supersededPenalty
	}
	if next.betterThan(&e.best) {
		e.best = next
	}
	highest := places&^(passage.Place<<1-1) == 0
	return passage.Superseded || groups < len(e.query.groups) || slack > closeSlack || places&said != 0 && (!highest || !typedAll)
}
