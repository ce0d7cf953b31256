package web

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/config"
	"hansard/internal/goosetest"
	"hansard/internal/query"
	"hansard/memory"
	"hansard/sources"
	"hansard/sources/goose"
)

type fixture struct {
	*App
	t              *testing.T
	home, sessions string
	harness        sources.Source
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, home: t.TempDir(), sessions: t.TempDir(), harness: goose.Source{}}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("HANSARD_GOOSE_DIR", f.sessions)
	t.Setenv("HANSARD_GOOSE_DB", "")
	f.App = New(t.Context(), func() (Setup, error) {
		settings, err := config.Load(f.home)
		im := &importer.Importer{Archive: archive.Archive{Home: f.home}, Sources: []sources.Source{f.harness, memory.Source{}}}
		return Setup{Archive: query.Archive{Importer: im}, Config: settings, Harnesses: im.Sources[:1]}, err
	})
	return f
}

func (f *fixture) ask(method, target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	f.ServeHTTP(response, httptest.NewRequest(method, target, nil))
	f.Wait()
	return response
}

func (f *fixture) get(target string) string {
	f.t.Helper()
	response := f.ask("GET", target)
	if response.Code != http.StatusOK {
		f.t.Fatalf("%s: status %d\n%s", target, response.Code, response.Body)
	}
	return response.Body.String()
}

func (f *fixture) want(target string, parts ...string) {
	f.t.Helper()
	page := f.get(target)
	for _, part := range parts {
		if !strings.Contains(page, part) {
			f.t.Errorf("%s lacks %q in\n%.3000s", target, part, page)
		}
	}
}

var ownLink = regexp.MustCompile(`(?:href|src|data-load)="(/[^"#]*)`)

// crawl follows links and lazy parts. Filters multiply without end, so it takes one link of each shape for each path.
func (f *fixture) crawl() (pages int) {
	seen := map[string]bool{}
	for queue := []string{"/?kind=all", "/search?q=the"}; len(queue) > 0; queue = queue[1:] {
		pages++
		for _, match := range ownLink.FindAllStringSubmatch(f.get(queue[0]), -1) {
			link, _ := url.Parse(html.UnescapeString(match[1]))
			shape := address{link.Path, link.Query()}.Only("revision", "copy", "entry", "block", "attachment", "message").String()
			if !seen[shape] && !strings.HasSuffix(link.Path, "/export") {
				seen[shape], queue = true, append(queue, link.String())
			}
		}
	}
	return pages
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, steps := range [][]string{
		{"06-clocks-and-order"}, {"10-block-shapes"}, {"12-one-bad-row/step1", "12-one-bad-row/step2"},
		{"13-token-counters"}, {"14-fork-and-child"}, {"15-migrated-and-stranded"}, {"18-awkward-text"},
	} {
		t.Run(steps[0][:2], func(t *testing.T) {
			f := newFixture(t)
			for _, step := range steps {
				if _, err := os.Stat(goosetest.Testdata(t, "cases", step, "step1")); err == nil {
					step += "/step1"
				}
				goosetest.PutCase(t, f.sessions, step)
				f.ask("POST", "/import")
			}
			if pages := f.crawl(); pages < 20 {
				t.Errorf("only %d pages", pages)
			}
		})
	}
}

func TestBadAddressesNameTheCause(t *testing.T) {
	f := newFixture(t)
	goosetest.Create(t, f.sessions).Chat("A", "b", "c")
	f.ask("POST", "/import")
	for target, want := range map[string]string{
		"/?since=soon": "400 cannot read", "/?sort=size": "400 unknown order", "/usage?by=year": "400 cannot chart", "/search?q=a&in=x": "400 unknown place",
		"/c/last?revision=9": "404 revision 9", "/c/last?revision=-1": "400 whole number", "/c/zz": "404 no conversation “zz”", "/nowhere": "404 /nowhere",
		"/c/last/block?entry=99": "404 no such part", "/c/last/block?block=7": "404 no such part", "/c/last/attachment": "404 no such attachment", "/memory/x": "404 no memory file",
		"/c/zz?revision=1&copy=a": "404 no conversation", "/c/zz/export?format=html": "404 no conversation", "/c/last?copy=a": "404 copy",
		"/c/last/export?format=pdf": "400 unknown format", "/search?q=" + strings.Repeat("a+", 300): "200 limit of 200 words",
		"/c/last?message=999999": "200 data-target=\"1\"", "/c/last/chunk?chunk=999999999": "200 ",
	} {
		response := f.ask("GET", target)
		if status, text, _ := strings.Cut(want, " "); status != fmt.Sprint(response.Code) || !strings.Contains(response.Body.String(), text) {
			t.Errorf("%.40s: want %s, got %d\n%s", target, want, response.Code, response.Body)
		}
	}
	if err := os.WriteFile(config.Path(f.home), []byte("sources = 3"), 0o600); err != nil {
		t.Fatal(err)
	}
	if page := f.ask("GET", "/").Body.String(); !strings.Contains(page, "config.toml, line 1") {
		t.Errorf("wrong settings gave %s", page)
	}
	f.want("/static/base.css", ":root")
}

func TestResultInTheNextChunkIsShownOnceWithItsCall(t *testing.T) {
	f := newFixture(t)
	messages := slices.Repeat([]goosetest.Message{goosetest.User(goosetest.Text("Hello."))}, chunkSize-1)
	long := strings.Repeat("x", longestShown) + " radish"
	goosetest.Create(t, f.sessions).NewSession(goosetest.Session{}, append(messages,
		goosetest.Assistant(goosetest.Shell("a", "ls")), goosetest.User(goosetest.ShellResult("a", long, 1)))...)
	f.ask("POST", "/import")
	f.want("/c/last", "tool_call failed")
	if next := f.get("/c/last/chunk?chunk=1"); strings.Contains(next, "<details") || !strings.Contains(next, "data-answers") {
		t.Errorf("the result's own message is %s", next)
	}
	call := fmt.Sprint("?entry=", chunkSize-1)
	f.want("/c/last/block"+call, "too long to show")
	f.want("/c/last/text"+call, long)
	f.want("/c/last/find?text=RADISH", fmt.Sprint([]int{chunkSize}))
}

func TestUnknownUsageIsNotDrawnAsZero(t *testing.T) {
	f := newFixture(t)
	store := goosetest.Create(t, f.sessions)
	store.Chat("Counted but unpriced", "a", "b")
	store.Now = store.Now.AddDate(0, 0, 2)
	store.NewSession(goosetest.Session{}, goosetest.User(goosetest.Text("Never counted")))
	f.ask("POST", "/import")
	page := f.get("/usage?by=day")
	if tokens, cost := strings.Count(page, "Tokens unknown"), strings.Count(page, "Cost unknown"); tokens != 1 || cost != 2 || strings.Contains(page, "$0.0") {
		t.Errorf("%d days of unknown tokens and %d of unknown cost in\n%s", tokens, cost, page)
	}
	f.want("/usage/calendar", "1 conversation\nTokens: unknown")
}

func TestPulseFollowsOnlyWhatWasImported(t *testing.T) {
	f := newFixture(t)
	store := goosetest.Create(t, f.sessions)
	id := store.Chat("First", "a", "b")
	f.ask("POST", "/pulse")
	f.want("/", "not imported yet")

	f.ask("POST", "/import")
	pulse := func() (state string) {
		_ = json.NewDecoder(f.ask("POST", "/pulse").Body).Decode(&state)
		return state
	}
	before := pulse()
	if f.get("/c/last"); pulse() != before {
		t.Error("reading changed the state")
	}
	store.Turn(id, "c", "parsnip")
	if pulse(); pulse() == before {
		t.Error("a new turn left the state as it was")
	}
	f.want("/c/last", "parsnip")

	if err := config.SetSources(f.home, []string{}); err != nil {
		t.Fatal(err)
	}
	store.Turn(id, "d", "unwanted")
	if pulse(); strings.Contains(f.get("/c/last"), "unwanted") {
		t.Error("a harness that is switched off was imported")
	}
}

// setStat is Goose with files whose outward state the test decides.
type setStat struct {
	goose.Source
	token string
}

type storeWithStat struct {
	sources.Store
	token string
}

func (s setStat) Stores() []sources.Store {
	return []sources.Store{storeWithStat{s.Source.Stores()[0], s.token}}
}

func (s storeWithStat) Stat() sources.Stat {
	return sources.Stat{Exists: true, Token: s.token, Settled: true}
}

func TestPulseFindsACommitThatShowsLate(t *testing.T) {
	f := newFixture(t)
	store := goosetest.Create(t, f.sessions)
	id := store.Chat("First", "a", "b")
	f.harness = setStat{token: "before"}
	f.ask("POST", "/import")
	f.harness = setStat{token: "written"}
	f.ask("POST", "/pulse")
	store.Turn(id, "c", "parsnip")
	f.ask("POST", "/pulse")
	f.want("/c/last", "parsnip")

	store.Turn(id, "d", "swede")
	if f.ask("POST", "/pulse"); strings.Contains(f.get("/c/last"), "swede") {
		t.Error("a store at rest was probed a third time")
	}
}

func TestRankingsLinkOnlyToWhatAFilterSelects(t *testing.T) {
	f := newFixture(t)
	store := goosetest.Create(t, f.sessions)
	store.Chat("With a ledger", "a", "b")
	id := store.NewSession(goosetest.Session{}, goosetest.Assistant(goosetest.Call("a", "", nil), goosetest.Shell("b", "ls")))
	store.Exec("UPDATE sessions SET accumulated_input_tokens = 5, accumulated_total_tokens = 5 WHERE id = ?", id)
	f.ask("POST", "/import")
	for panel, unlinked := range map[string]string{"/usage/model": "unknown", "/usage/tools": "(none)"} {
		if page := f.get(panel); !strings.Contains(page, `"row">`+unlinked) || strings.Count(page, "<a ") != 1 {
			t.Errorf("%s: want %s without a link, and one link, in\n%s", panel, unlinked, page)
		}
	}
}
