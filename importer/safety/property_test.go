package safety

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"hansard/internal/goosetest"
	"hansard/internal/must"
)

// Any run of Goose's operations, imports and forgets keeps all that was not forgotten and nothing that was.
func TestForgettingAmidGoosesOperations(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		r, random := newRig(t), rand.New(rand.NewPCG(seed, 6))
		store := goosetest.Create(t, r.Dir)
		// owner has the session in which each word that should be found was said.
		owner, banned := map[string]string{}, map[string]bool{}
		var words []string
		for step := range 14 {
			word := fmt.Sprintf("zq%dw%dqz", seed, step)
			id := store.NewSession(goosetest.Session{})
			if ids := store.IDs(); random.IntN(3) > 0 {
				id = ids[random.IntN(len(ids))]
			}
			switch random.IntN(4) {
			case 0:
				store.Compact(id, "summary")
			case 1:
				store.Truncate(id, random.IntN(3))
			}
			store.Turn(id, word+strings.Repeat(" padding", 20), "ok")
			r.imports()
			words, owner[word] = append(words, word), id
			switch chosen := words[random.IntN(len(words))]; random.IntN(5) {
			case 0:
				must.Do(forgetText(r.Archive, chosen))
				banned[chosen] = true
			case 1:
				if !banned[owner[chosen]] {
					must.Do(forget(r.Archive, owner[chosen]))
					banned[owner[chosen]] = true
				}
			}
		}
		must.Equal(t, "something was forgotten", len(banned) > 0, true)
		for _, word := range words {
			if banned[word] || banned[owner[word]] {
				r.noTrace(word)
			} else {
				must.Equal(t, word, r.hits(word), []string{owner[word]})
			}
		}
		r.sound()
		r.restored(1 + random.IntN(len(words)))
	}
}

// Real stores are rewritten whole: every session has its folder blanked, through all the stages of its life.
func TestRealStoresVerifyBeforeAndAfterARewrite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	stores := must.Get(os.ReadDir(goosetest.Testdata(t, "stores")))
	for _, store := range stores {
		goosetest.PutStore(t, r.Dir, store.Name())
		r.imports()
	}
	r.sound()
	summary := func() (all []string) {
		for _, c := range r.All() {
			all = append(all, fmt.Sprint(c.ID, " ", c.Revisions, c.Counts, c.Usage, c.RemovedAtSource))
		}
		return all
	}
	before, folder := summary(), r.All()[0].Folder
	must.Do(forgetText(r.Archive, folder))
	must.Empty(t, "files with the folder", traces(r.Home, folder))
	must.Equal(t, "conversations", summary(), before)
	must.Equal(t, "updated by the next import", r.imports().Updated, 0)
	r.sound()
}
