package index

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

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
			reader := &examiner{finder: finder{query: request.Query}, request: request, corpus: corpus}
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
