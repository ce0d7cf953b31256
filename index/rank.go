package index

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"hansard/internal/conversation"
)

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
