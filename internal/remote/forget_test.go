package remote

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hansard/archive"
	"hansard/internal/must"
	"hansard/internal/query"
)

func TestForgettingCleansAMachineThatIsGone(t *testing.T) {
	f := newFleet(t)
	laptop, gone := f.join(), f.joinToPush()
	gone.store.Chat("Apples", "Prune", "Done.")
	gone.chat("Diary")
	gone.sync()
	laptop.sync()
	laptop.forget("Diary")
	must.Equal(t, "objects replaced", laptop.sync().Replaced, 1)
	must.Equal(t, "the remote has it", strings.Contains(f.text(), "Diary"), false)
	fresh := f.join()
	fresh.sync()
	fresh.sameLogs(laptop)
	fresh.verify()
	must.Equal(t, "conversations", fresh.summary(), "Apples:2")
}

func TestForgettingReachesACopyThatWasNotYetPulled(t *testing.T) {
	f := newFleet(t)
	laptop, old := f.join(), f.join()
	old.Dir = laptop.Dir
	laptop.chat("Diary")
	old.load()
	old.sync()
	laptop.forget("Diary")
	laptop.sync()
	must.Equal(t, "the remote has it", strings.Contains(f.text(), "Diary"), false)
	must.Equal(t, "logs pulled again", laptop.sync().Pulled.Logs, 0)
	old.sync()
	must.Equal(t, "conversations", laptop.summary()+old.summary(), "")
}

func TestALargeTombstoneTravelsAndIsMended(t *testing.T) {
	f := newFleet(t)
	laptop, server := f.join(), f.join()
	var large archive.Tombstone
	for i := range 100_000 {
		large.Keys = append(large.Keys, archive.TombstoneKey(fmt.Sprint(i)))
	}
	must.Do(laptop.Locked(t.Context(), func() error { return laptop.Logs().AddTombstone(large.Encode()) }))
	must.Equal(t, "tombstones sent by a pull", laptop.run(Options{Pull: true}).Pushed.Tombstones, 0)
	laptop.sync()
	must.Flip(must.Get(filepath.Glob(filepath.Join(f.place.URL, "tombstones", "*")))[0], -1)
	wantProblem(t, server.try(both), "is altered")
	laptop.run(Options{Audit: true, Repair: true})
	must.Equal(t, "tombstones applied", server.sync().Pulled.Tombstones, 1)
}

// Whatever the machines do, and wherever their syncs are cut short, they end with all that was not forgotten, once.
func TestRandomHistoriesConverge(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFleet(t)
			h := &history{fleet: f, Rand: rand.New(rand.NewPCG(seed, 7)), chats: map[string]*chat{}}
			h.homes = []*home{f.join(), f.join(), f.joinToPush()}
			for step := range 40 {
				h.step(step, h.homes[h.IntN(len(h.homes))])
			}
			for range 3 {
				for _, home := range h.homes {
					home.sync()
				}
			}
			h.checkSettled()
		})
	}
}

type history struct {
	*fleet
	*rand.Rand
	homes []*home
	chats map[string]*chat
	// said are the prompts that must be found, by their conversation's title, and banned what must be nowhere.
	said   [][2]string
	banned []string
}

type chat struct {
	home      *home
	id        string
	messages  int
	forgotten bool
}

func (h *history) step(step int, home *home) {
	titles, listed := slices.Sorted(maps.Keys(h.chats)), home.All()
	switch choice := h.IntN(20); {
	case choice < 3 || len(titles) == 0:
		title := fmt.Sprintf("Chat%03d", step)
		h.chats[title] = &chat{home: home, id: home.chat(title), messages: 2}
	case choice < 8:
		title, prompt := titles[h.IntN(len(titles))], fmt.Sprintf("secret%03dword", step)
		c := h.chats[title]
		c.home.turn(c.id, prompt)
		c.messages, h.said = c.messages+2, append(h.said, [2]string{title, prompt})
	case choice == 8 && len(listed) > 0:
		title := slices.MinFunc(listed, func(a, b query.Conversation) int { return strings.Compare(a.Title, b.Title) }).Title
		home.forget(title)
		h.chats[title].forgotten, h.banned = true, append(h.banned, title)
	case choice <= 10 && len(h.said) > 0:
		i := h.IntN(len(h.said))
		home.forgetText(h.said[i][1])
		h.banned, h.said = append(h.banned, h.said[i][1]), slices.Delete(h.said, i, i+1)
	case choice == 11:
		home.loseState()
	case choice < 15:
		h.interruptedSync(home)
	default:
		pull := h.IntN(3) > 0 && !home.remote.PushOnly
		must.Equal(h.t, "seceded", home.try(Options{Push: !pull || h.IntN(3) > 0, Pull: pull}).Seceded, false)
	}
}

func (h *history) interruptedSync(home *home) {
	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	left := h.IntN(5)
	_, err := home.remote.Sync(ctx, home.Archive, Options{Push: true, Pull: true, Progress: func(string, int, int) {
		if left--; left < 0 {
			cancel()
		}
	}})
	if ctx.Err() == nil {
		must.Do(err)
	}
}

func (h *history) checkSettled() {
	var want []string
	for title, c := range h.chats {
		if !c.forgotten {
			want = append(want, fmt.Sprint(title, ":", c.messages))
		}
	}
	slices.Sort(want)
	fresh := h.join()
	fresh.sync()
	for _, home := range []*home{h.homes[0], h.homes[1], fresh} {
		must.Equal(h.t, "conversations", home.summary(), strings.Join(want, " "))
		home.verify()
		for _, word := range h.banned {
			must.Equal(h.t, "hits for "+word, len(home.Hits(word)), 0)
		}
	}
	for _, home := range h.homes {
		report := home.sync()
		must.Equal(h.t, "what a further sync moves", report.Sent+report.Pulled.Bytes, 0)
		home.run(Options{Audit: true})
	}
	text := h.text()
	for _, word := range h.banned {
		must.Equal(h.t, "the remote has "+word, strings.Contains(text, word), false)
	}
	for _, said := range h.said {
		must.Equal(h.t, "the remote has "+said[1], strings.Contains(text, said[1]), !h.chats[said[0]].forgotten)
	}
}

var seeds = flag.Int("seeds", 4, "how many random histories to try")
