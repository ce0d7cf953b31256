package index

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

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

// What ranks a conversation. A term's best place counts most; the rest add to it.
var placeScores = [...]float64{0.3, 0.45, 0.45, 0.7, 1, 1.15, 0.9}

const (
	repeatedScore  = 0.1
	togetherScore  = 0.25
	recentScore    = 0.25
	recentHalfLife = 30 * 24 * 3600
	// rerankPool is how many of the best have their text read even for a shorter list, since closeness can reorder them.
	rerankPool = 20
)

func placeScore(w weight) float64 {
	if w.places() == 0 {
		return 0
	}
	return placeScores[bits.Len8(uint8(w.places()))-1] + repeatedScore*float64(w>>7)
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

// rarities gives each group a share of the score, larger for the rarer.
func rarities(prospects []*prospect, groups int) []float64 {
	shares, sum := make([]float64, groups), 0.0
	for group := range shares {
		having := 0
		for _, p := range prospects {
			having += int(min(p.evidence[group].weight, 1))
		}
		shares[group] = math.Log(1 + float64(len(prospects)+1)/float64(having+1))
		sum += shares[group]
	}
	for group := range shares {
		shares[group] /= sum
	}
	return shares
}

func rank(prospects []*prospect, rarity []float64) {
	var latest int64
	for _, p := range prospects {
		latest = max(latest, p.LastActive)
	}
	for _, p := range prospects {
		p.score = recentScore / (1 + float64(latest-p.LastActive)/recentHalfLife)
		for group, share := range rarity {
			p.score += share * placeScore(p.evidence[group].weight)
		}
		together := 0.0
		for _, finding := range p.findings {
			together = max(together, placeScore(weight(finding.sharedPlaces(len(rarity)))))
		}
		p.score += togetherScore * together
	}
	slices.SortFunc(prospects, func(a, b *prospect) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.LastActive, a.LastActive), cmp.Compare(b.Name, a.Name), cmp.Compare(b.Conversation, a.Conversation))
	})
}

// sharedPlaces are those in which the document has every group.
func (f *finding) sharedPlaces(groups int) conversation.Place {
	shared := conversation.Anywhere
	for _, e := range f.evidence[:groups] {
		shared &= e.weight.places()
	}
	return shared
}

// confirm reads prospects in order of rank, on all cores, until enough have proved to be hits.
func confirm(ctx context.Context, request Request, corpus Corpus, prospects []*prospect) (Result, error) {
	wanted := len(prospects)
	if request.Limit > 0 {
		wanted = min(wanted, max(request.Limit, rerankPool))
	}
	hits := make([]*Hit, len(prospects))
	var next, confirmed atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), wanted) {
		group.Go(func() error {
			reader := &examiner{Finder: Finder{query: request.Query}, request: request, corpus: corpus}
			for confirmed.Load() < int64(wanted) && ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= len(prospects) {
					break
				}
				hit, err := reader.examine(prospects[i])
				if hits[i] = hit; err != nil {
					return err
				} else if hit != nil {
					confirmed.Add(1)
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	read := min(int(next.Load()), len(prospects))
	result := Result{Total: int(confirmed.Load()) + len(prospects) - read}
	result.Exact = !slices.ContainsFunc(prospects[read:], func(p *prospect) bool { return !p.certain(request) })
	for _, hit := range hits {
		if hit != nil && len(result.Hits) < wanted {
			result.Hits = append(result.Hits, *hit)
		}
	}
	slices.SortStableFunc(result.Hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
	if request.Limit > 0 {
		result.Hits = result.Hits[:min(len(result.Hits), request.Limit)]
	}
	return result, nil
}
