package query_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"hansard/importer"
	"hansard/index"
	"hansard/internal/conversation"
	g "hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

func (f *fixture) goose() *g.Store { return g.Create(f.T, f.Dir) }

func titles(hits []query.Hit) string {
	var titles []string
	for _, hit := range hits {
		titles = append(titles, hit.Title)
	}
	return strings.Join(titles, " ")
}

func sortedTitles(hits []query.Hit) string {
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(titles(hits)))), " ")
}

func TestQueryLanguage(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	for title, prompt := range map[string]string{
		"q1": "call parseConfig now", "q2": "def parse_config_file(x)", "q3": "the config is parsed; parse it", "q4": "HTTPServer and GitHub URLs",
		"q5": "Café Straße ÅNGSTRÖM nai\u0308ve", "q6": "edit src/shopping_cart.go with --no-verify and rm -rf", "q7": "no verify, src then cart go",
		"q8": "error[E0382] in 0x80070005", "q9": "commit c655f50a1b2c3d4e5f60718293a4b5c6d7e8f901", "qa": "[main 564731b] a64731b done, 10000000 rows",
		"qb": "東京の天気はバグ Go言語で 한국어", "qc": "京東 天の気 ハク", "qd": "connection refused", "qe": "refused the connection",
	} {
		store.Chat(title, prompt, "ok")
	}
	f.run(importer.Options{})
	for text, want := range map[string]string{
		"parseConfig": "q1 q2", "parse_config": "q1 q2", "PARSECONFIG": "q1 q2", "config": "q1 q2 q3", "ParseConfigFile": "q2", "configFile": "q2",
		"server": "q4", "github": "q4", "urls": "q4", "cafe strasse angstrom naïve": "q5", "CAFÉ": "q5",
		"src/shopping_cart.go": "q6", "cart.go": "q6 q7", "--no-verify": "q6", "-rf": "q6", `"rm -rf"`: "q6", "--verify": "",
		"E0382": "q8", "error[E0382]": "q8", "0x80070005": "q8", "c655f50": "q9", "c655f51": "", "1000000": "",
		"564731b" + strings.Repeat("0", 33): "qa", "東京": "qb", "京": "qb qc", "東京の天気": "qb", "天気": "qb", "バグ": "qb", "ﾊﾞｸﾞ": "qb", "Go言語": "qb", "한국": "qb",
		"connection refused": "qd qe", `"connection refused"`: "qd", `“refused the conn*”`: "qe", `connection -"connection refused"`: "qe",
		"connection -the": "qd", "github OR café OR nothing": "q4 q5", "config github OR now": "q1", "pars* -parseConfig": "q3", "conn*": "qd qe",
		`"connection`: "qd qe", "(refused)": "qd qe", "refused AND the": "qe", "*": "", `" ( ] \ OR`: "", "refused OR": "",
	} {
		must.Equal(t, text, sortedTitles(f.Hits(text)), want)
	}
	result := must.Get(f.Search(t.Context(), query.SearchRequest{Query: "connectiom refused"}))
	must.Equal(t, "suggestion", result.Suggestion, "connection refused")
	result = must.Get(f.Search(t.Context(), query.SearchRequest{Query: "refused refuse"}))
	must.Equal(t, "suggestion for a word inside another", result.Suggestion, "refused refused")
	must.Equal(t, "a whole hash excludes its short form", len(f.Hits("done -a64731b"+strings.Repeat("0", 33))), 0)
	_, err := f.Search(t.Context(), query.SearchRequest{Query: strings.Repeat("a ", 300)})
	must.Equal(t, "a query past the limit", errors.Is(err, index.ErrBadQuery), true)
}

func TestPlacesAndMessageNumbers(t *testing.T) {
	f := newFixture(t)
	f.goose().NewSession(g.Session{Title: "intitle"},
		g.User(g.Text("inprompt")), g.Assistant(g.Thinking("inreasoning"), g.Shell("c1", "echo inarguments")),
		g.User(g.ShellResult("c1", strings.Repeat("filler ", 30_000)+"inresult", 0)), g.Assistant(g.Text("inreply")))
	f.run(importer.Options{})
	for name, number := range map[string]int{"title": 0, "prompt": 1, "reasoning": 2, "arguments": 2, "result": 3, "reply": 4} {
		place := must.Get(conversation.ParsePlaces(name))
		hits := must.Get(f.Search(t.Context(), query.SearchRequest{Query: "in" + name, Places: place})).Hits
		if len(hits) != 1 || hits[0].In != name || hits[0].Message != number || hits[0].Snippet[hits[0].Matches[0][0]:hits[0].Matches[0][1]] != "in"+name {
			t.Errorf("%s: %+v", name, hits)
		}
		must.Equal(t, "elsewhere", len(must.Get(f.Search(t.Context(), query.SearchRequest{Query: "in" + name, Places: conversation.Anywhere &^ place})).Hits), 0)
	}
	// The two words are in different documents of the index.
	must.Equal(t, "all words", len(f.Hits("inprompt inreply")), 1)
	must.Equal(t, "excluded word", len(f.Hits("inprompt -inreply")), 0)
}

func TestRanking(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	far := strings.Repeat("other words ", 200)
	store.Chat("old", "disk full", "ok")
	store.Now = store.Now.Add(200 * 24 * time.Hour)
	store.Chat("close", "disk full", "ok")
	store.Chat("far", "disk "+far+" full", "ok")
	store.NewSession(g.Session{Title: "tool"}, g.User(g.Text("run")), g.Assistant(g.Shell("c", "df")), g.User(g.ShellResult("c", "disk "+far+" full", 0)))
	f.run(importer.Options{})
	must.Equal(t, "order", titles(f.Hits("disk full")), "close old far tool")
}

func TestAPhraseIsCheckedBeforeTheLimit(t *testing.T) {
	f := newFixture(t)
	store := f.goose()
	store.Chat("exact", "red green blue", "ok")
	store.Batch(func() {
		for range 60 {
			store.Chat("scattered", "red green, and green blue", "ok")
		}
	})
	f.run(importer.Options{})
	must.Equal(t, "hits", titles(must.Get(f.Search(t.Context(), query.SearchRequest{Query: `"red green blue"`, Limit: 1})).Hits), "exact")
}

func TestAPrefixTooWideSaysSo(t *testing.T) {
	f := newFixture(t)
	var words strings.Builder
	for i := range 20_001 {
		fmt.Fprintf(&words, "w%d ", i)
	}
	f.goose().Chat("many", words.String(), "ok")
	f.run(importer.Options{})
	_, err := f.Search(t.Context(), query.SearchRequest{Query: "w*"})
	_, tooWide := errors.AsType[*index.TooWideError](err)
	must.Equal(t, "too wide", tooWide, true)
	must.Equal(t, "narrower", len(f.Hits("w1*")), 1)
}

// Many small imports, and the merges that they cause, must find what reading the text does.
func TestSearchEqualsAScanOfTheText(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	store, texts := f.goose(), map[string]string{}
	words := func(count int) string {
		picked := make([]string, count)
		for i := range picked {
			picked[i] = string(rune('a'+random.IntN(9))) + strings.Repeat("xyz", random.IntN(3))
		}
		return strings.Join(picked, " ")
	}
	ids := make([]string, 12)
	for turn := range 40 {
		i, prompt, reply := random.IntN(len(ids)), words(4), words(3)
		if title := fmt.Sprintf("t%02d", i); ids[i] == "" {
			ids[i] = store.Chat(title, prompt, reply)
		} else {
			store.Turn(ids[i], prompt, reply)
		}
		texts[fmt.Sprintf("t%02d", i)] += " " + prompt + " | " + reply + " |"
		f.run(importer.Options{Probe: turn%2 == 0})
	}
	if shards := must.Get(f.Status(t.Context(), nil)).IndexShards; shards > 5 {
		t.Errorf("40 small imports left %d shards", shards)
	}
	for range 60 {
		phrase, also, never := words(1+random.IntN(2)), words(1), words(2)
		var want []string
		for title, text := range texts {
			if has := func(s string) bool { return strings.Contains(text, " "+s+" ") }; has(phrase) && has(also) && !has(never) {
				want = append(want, title)
			}
		}
		slices.Sort(want)
		text := fmt.Sprintf("%q %s -%q", phrase, also, never)
		must.Equal(t, text, sortedTitles(f.Hits(text)), strings.Join(want, " "))
	}
}

func TestShardsFullOfShortDocumentsAreNotMergedAgain(t *testing.T) {
	f := newFixture(t)
	builder := index.NewBuilder(t.Context(), f.Logs().Home, 1<<30)
	for log := range int64(4096) {
		builder.Add(log+1, 0, conversation.InPrompt, "hi")
	}
	if shards := must.Get(builder.Finish()); len(shards) != 1 || shards[0].Text < 1<<20 {
		t.Errorf("a full shard counts as small: %+v", shards)
	}
}

func TestColouredOutputIsFoundByItsWords(t *testing.T) {
	f := newFixture(t)
	output := "\x1b[1m\x1b[38;5;9merror[E0382]\x1b[0m: bor\x1b[01;31m\x1b[Krow\x1b[m\x1b[K of moved value"
	f.goose().NewSession(g.Session{}, g.User(g.Text("build")), g.Assistant(g.Shell("c", "cargo")), g.User(g.ShellResult("c", output, 0)))
	f.run(importer.Options{})
	f.finds(1, "error", "borrow")
	must.Equal(t, "snippet", f.Hits(`"error[E0382]: borrow of"`)[0].Snippet, "error[E0382]: borrow of moved value")
}
