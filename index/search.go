package index

import (
	"cmp"
	"context"
	"slices"

	"hansard/internal/conversation"
)

// Candidate says which conversation a log belongs to, and when that was last active, in Unix seconds.
type Candidate struct {
	Log, Conversation, LastActive int64
	// Name breaks ties, alike on every machine.
	Name int64
}

// Passage is one text of a message, a title or a memory file.
type Passage struct {
	Number int32
	Place  conversation.Place
	Text   string
	// Superseded text is held only by an earlier revision or another copy.
	Superseded bool
}

// Corpus gives the index what it does not store.
type Corpus interface {
	// Candidates returns those of the logs that the search may show.
	Candidates(logs []int64) ([]Candidate, error)
	// Open is called from several goroutines at once.
	Open(log int64) (Texts, error)
}

// Texts reads one log. It serves one goroutine.
type Texts interface {
	// Each visits the texts of a span that stand in the given places, until visit returns false. It leaves out what is unreadable.
	Each(span Span, places conversation.Place, visit func(Passage) bool)
	Close()
}

// Request is one search.
type Request struct {
	Query  *Query
	Places conversation.Place
	// Limit 0 is no limit.
	Limit int
	// Strict trusts no posting, for a Corpus that withholds some texts.
	Strict bool
}

// Hit is a conversation that matches, with its best passage.
type Hit struct {
	Conversation, Log int64
	// Passage is that of the snippet. Its Text is not kept.
	Passage Passage
	Snippet Snippet
	score   float64
}

// Result is the best hits, best first.
type Result struct {
	Hits []Hit
	// Total is how many conversations match. Unless Exact, some may lack a phrase, and it is an upper bound.
	Total int
	Exact bool
}

// prospect is a conversation whose postings fit the query.
type prospect struct {
	Candidate
	findings []finding
	// evidence joins that of its findings.
	evidence []evidence
	score    float64
}

// Search ranks by postings first, and then reads the text of the best until it has enough hits.
func (x *Index) Search(ctx context.Context, request Request, corpus Corpus) (Result, error) {
	query := request.Query
	clauses := slices.Clone(query.groups)
	for _, t := range query.excluded {
		clauses = append(clauses, []*term{t})
	}
	findings, err := x.lookup(clauses, len(query.groups), request.Places)
	if err != nil {
		return Result{}, err
	}
	prospects, err := gather(findings, corpus)
	if err != nil {
		return Result{}, err
	}
	rarity := rarities(prospects, len(query.groups))
	prospects = slices.DeleteFunc(prospects, func(p *prospect) bool { return !p.possible(request) })
	rank(prospects, rarity)
	return confirm(ctx, request, corpus, prospects)
}

// gather groups documents by conversation.
func gather(findings []finding, corpus Corpus) ([]*prospect, error) {
	slices.SortFunc(findings, func(a, b finding) int { return cmp.Or(cmp.Compare(a.Log, b.Log), cmp.Compare(a.First, b.First)) })
	byLog := make(map[int64][]finding, len(findings))
	var logs []int64
	for start, i := 0, 1; i <= len(findings); i++ {
		if i == len(findings) || findings[i].Log != findings[start].Log {
			logs, byLog[findings[start].Log] = append(logs, findings[start].Log), findings[start:i:i]
			start = i
		}
	}
	candidates, err := corpus.Candidates(logs)
	prospects, byConversation := make([]*prospect, 0, len(candidates)), make(map[int64]*prospect, len(candidates))
	for _, candidate := range candidates {
		own := byLog[candidate.Log]
		p := byConversation[candidate.Conversation]
		if p == nil {
			p = &prospect{Candidate: candidate, findings: own, evidence: make([]evidence, len(own[0].evidence))}
			prospects, byConversation[candidate.Conversation] = append(prospects, p), p
		} else {
			p.findings = append(p.findings, own...)
		}
		for _, finding := range own {
			for i, e := range finding.evidence {
				p.evidence[i] = evidence{p.evidence[i].weight | e.weight, p.evidence[i].sure || e.sure}
			}
		}
	}
	return prospects, err
}

func (p *prospect) possible(request Request) bool {
	for i, e := range p.evidence {
		if required := i < len(request.Query.groups); required && e.weight == 0 || !required && e.sure && !request.Strict {
			return false
		}
	}
	return true
}

// certain reports whether the postings alone prove the match.
func (p *prospect) certain(request Request) bool {
	return !request.Strict && !slices.ContainsFunc(p.evidence, func(e evidence) bool { return e.weight != 0 && !e.sure })
}
