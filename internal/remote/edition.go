package remote

import (
	"cmp"
	"slices"

	"hansard/archive"
)

// standing says how good a copy of a log is. Any machine may rewrite a log to forget something, so
// one log can have several editions, whose bytes do not fit together. All machines rank them
// alike: the edition that holds the most wins, and then the one that has forgotten the most.
type standing struct {
	// Revision is the last revision, or for a store's log the last snapshot.
	Revision int `json:"revision"`
	// Tombstones is how many had been applied.
	Tombstones int `json:"tombstones,omitempty"`
	// Relayed is set if the copy is not its writer's own.
	Relayed bool `json:"relayed,omitempty"`
}

func (s standing) compare(other standing) int {
	return cmp.Or(cmp.Compare(s.Revision, other.Revision), cmp.Compare(s.Tombstones, other.Tombstones), cmp.Compare(other.distance(), s.distance()))
}

func (s standing) distance() int {
	if s.Relayed {
		return 1
	}
	return 0
}

// edition is what the remote has of one edition of a log.
type edition struct {
	name string
	// chain are the pieces that join up from the log's start, in order.
	chain []link
	// reach is the acknowledged offset: where the chain ends. length is its last end of a revision, and standing what it holds there.
	reach, length int64
	standing
	// claimed and end also count the pieces beyond a gap, and those of an upload that is under way.
	claimed standing
	end     int64
	active  int64
}

// link is a piece and the object that holds it.
type link struct {
	piece
	in objectID
}

func newEdition(links []link) *edition {
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(b.To, a.To)) })
	e := &edition{name: links[0].Edition, claimed: links[0].standing}
	for _, link := range links {
		e.active, e.end = max(e.active, link.Active), max(e.end, link.To)
		if link.compare(e.claimed) > 0 {
			e.claimed = link.standing
		}
		if link.From > e.reach || link.To <= e.reach {
			continue
		}
		if e.chain, e.reach = append(e.chain, link), link.To; !link.More {
			e.length, e.standing = link.To, link.standing
		}
	}
	return e
}

// editions are those of one log, the best first.
type editions []*edition

func (all editions) best() *edition {
	if len(all) == 0 || all[0].length == 0 {
		return nil
	}
	return all[0]
}

func (all editions) named(name string) *edition {
	if i := slices.IndexFunc(all, func(e *edition) bool { return e.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// superseded reports whether the remote has all that a piece's edition holds in a better one.
func (all editions) superseded(p piece) bool {
	best, claimed := all.best(), p.standing
	if own := all.named(p.Edition); own != nil && own.claimed.compare(claimed) > 0 {
		claimed = own.claimed
	}
	return best != nil && best.name != p.Edition && cmp.Or(best.compare(claimed), cmp.Compare(best.name, p.Edition)) > 0
}

// holdings works out what the objects have of each log.
func holdings(objects []object) map[archive.LogID]editions {
	type key struct {
		log     archive.LogID
		edition string
	}
	links := map[key][]link{}
	for _, o := range objects {
		for _, p := range o.Pieces {
			links[key{p.id(), p.Edition}] = append(links[key{p.id(), p.Edition}], link{p, o.objectID})
		}
	}
	held := make(map[archive.LogID]editions, len(links))
	for key, links := range links {
		held[key.log] = append(held[key.log], newEdition(links))
	}
	for _, all := range held {
		slices.SortFunc(all, func(a, b *edition) int {
			return cmp.Or(cmp.Compare(min(b.length, 1), min(a.length, 1)), b.compare(a.standing), cmp.Compare(b.name, a.name))
		})
	}
	return held
}
