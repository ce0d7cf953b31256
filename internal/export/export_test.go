package export

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

var formats = []Format{Markdown, HTML, JSON, JSONLines}

type rig struct{ *archivetest.Rig }

// export writes everything if it is given no id.
func (r rig) export(options Options, ids ...string) string {
	if ids == nil {
		for _, c := range Roots(must.Get(r.List(r.T.Context(), query.Filter{}, query.Page{}))) {
			ids = append(ids, c.ID)
		}
	}
	var out strings.Builder
	must.Get(Write(r.T.Context(), &out, r.Archive, options, ids...))
	return out.String()
}

var attached = regexp.MustCompile(`(?:base64,|"data":")([A-Za-z0-9+/=]+)`)

// unpacked adds the content of each attachment to an export.
func unpacked(text string) string {
	for _, match := range attached.FindAllStringSubmatch(text, -1) {
		text += string(must.Get(base64.StdEncoding.DecodeString(match[1])))
	}
	return text
}

func TestSecretsAreMaskedWhereverTheyStand(t *testing.T) {
	r := rig{archivetest.New(t)}
	var planted []string
	key := func(place string) string {
		planted = append(planted, "FAKE7FAKE8FAKE9FAKEFAKE"+place)
		return "sk-" + planted[len(planted)-1]
	}
	named := func(password string) string {
		planted = append(planted, password)
		return password
	}
	block := func(layout string, args ...any) goosetest.Block { return goosetest.Block(fmt.Sprintf(layout, args...)) }
	store := goosetest.Create(t, r.Dir)
	id := store.NewSession(goosetest.Session{
		Title: key("TITLE"), Folder: "/home/" + key("FOLDER"),
		ExtensionData: `{"enabled_extensions.v0":{"extensions":[{"name":"x","cmd":"run ` + key("CMD") + `","args":["NEVER"],"uri":"http://NEVER","envs":{"A":"NEVER"}}]}}`,
	},
		goosetest.User(goosetest.Text(key("PROMPT")), block(`{"type":"document","mimeType":"text/plain","name":%q,"data":%q}`,
			key("NAME"), base64.StdEncoding.EncodeToString([]byte(key("DOCUMENT"))))),
		goosetest.Assistant(goosetest.Thinking(key("THOUGHT")), goosetest.Shell("a", "git commit\n"+key("COMMAND")),
			goosetest.Call("b", "edit", goosetest.Args{"path": key("PATH"), "before": key("BEFORE"), "after": "x " + key("AFTER")}),
			block(`{"type":"toolRequest","id":"c","toolCall":{"status":"success","value":{"name":"login","arguments":{"deep":{"password":%q,"passcode":%s},"argv":["--token",%q],%q:1,"escaped":"\u0073%s"}}}}`,
				named("hunter22"), named("73915528"), named("Tr0ub4dor3x"), key("KEY"), key("ESCAPED")[1:])),
		goosetest.User(goosetest.ShellResult("a", "[main c655f50] "+key("SUBJECT"), 0), goosetest.ErrorResult("b", key("ERROR")),
			block(`{"type":"toolResponse","id":"c","toolResult":{"status":"success","value":{"structuredContent":{"mode":"--force","password":%q},"content":[%s,%s]}}}`, named("swordfish9"),
				block(`{"type":"resource","resource":{"uri":"file:///a","text":%q}}`, key("RESOURCE")),
				block(`{"type":"resource_link","uri":"https://example.com/?token=%s","name":"link"}`, named("abcdef123456xyz")))))
	store.NewSession(goosetest.Session{Title: key("CHILD"), Parent: id}, goosetest.User(goosetest.Text(key("DELEGATED"))))
	store.Exec(`UPDATE sessions SET recipe_json = ?, user_recipe_values_json = '{"pin":"NEVER"}'`, `{"title":"Deploy NEVER","instructions":"use NEVER"}`)
	r.Take(importer.Options{})

	for _, format := range formats {
		masked, revealed := unpacked(r.export(Options{Format: format}, id)), unpacked(r.export(Options{Format: format, Reveal: true}, id))
		for _, secret := range planted {
			// Only JSON has the settings.
			shown := !strings.HasSuffix(secret, "CMD") || format == JSON || format == JSONLines
			if strings.Contains(masked, secret) || strings.Contains(revealed, secret) != shown {
				t.Errorf("%s: %s is in the masked export: %t, in the revealed: %t", format, secret, strings.Contains(masked, secret), strings.Contains(revealed, secret))
			}
		}
		if strings.Contains(masked+revealed, "NEVER") {
			t.Errorf("%s has a recipe's value or an extension's settings", format)
		}
	}
}

func TestMaskedArgumentsStayJSON(t *testing.T) {
	for source, want := range map[string]string{
		`{"a": "plain \u00e9\/", "n": [1, null]}`:                                       `{"a": "plain \u00e9\/", "n": [1, null]}`,
		`{"password" : "hunter22", "next":"word"}`:                                      `{"password" : "[masked]", "next":"word"}`,
		`["export API_KEY=\"abc123xyz\"\n<b>", "x\ud800y"]`:                             `["export API_KEY=\"[masked]\"\n<b>", "x\ud800y"]`,
		`{"env":{"DB_PASS":"hunter22"}}`:                                                `{"env":{"DB_PASS":"[masked]"}}`,
		`{"password":123456,"db":{"passwd": 4711 },"max_tokens":100000,"n":[-1.5e3,0]}`: `{"password":"[masked]","db":{"passwd": "[masked]" },"max_tokens":100000,"n":[-1.5e3,0]}`,
		`{"cmd":"mysql","args":["--batch","-ptwo words","shop"]}`:                       `{"cmd":"mysql","args":["--batch","-p[masked]","shop"]}`,
		`["mkdir","-pv","a"]`:                                                           `["mkdir","-pv","a"]`,
		`{"Cookie":"a=b; c=d","Set-Cookie":["a=b; Path=/","c=d"]}`:                      `{"Cookie":"a=[masked]; c=[masked]","Set-Cookie":["a=[masked]; Path=/","c=[masked]"]}`,
		`4711`:                        `4711`,
		`{"torn": "API_KEY=abc123xyz`: `{"torn": "API_KEY=[masked]`,
	} {
		if got := maskJSON(source); got != want {
			t.Errorf("%s gave %s, want %s", source, got, want)
		}
	}
}

type exported struct {
	Type, ID, SHA256, Conversation string
	Messages                       int
	Transcript                     []json.RawMessage
}

// checkLines returns the session record of each conversation, once its closing record has proved it whole.
func checkLines(t *testing.T, text string) (sessions []exported) {
	sum, messages := sha256.New(), 0
	for line := range strings.Lines(text) {
		var record exported
		must.Do(json.Unmarshal([]byte(line), &record))
		switch record.Type {
		case "session":
			sessions, messages = append(sessions, record), 0
			sum.Reset()
		case "message":
			messages++
		default:
			if record.SHA256 != fmt.Sprintf("%x", sum.Sum(nil)) || record.Messages != messages || record.ID != sessions[len(sessions)-1].ID {
				t.Errorf("%s does not close %d messages", line, messages)
			}
		}
		sum.Write([]byte(line))
	}
	if ends := strings.Count(text, "\n"+`{"type":"end"`); ends != len(sessions) {
		t.Errorf("%d closing records for %d sessions", ends, len(sessions))
	}
	return sessions
}

func TestEveryStoreExportsWholeAndInert(t *testing.T) {
	folders := must.Get(filepath.Glob(goosetest.Testdata(t, "stores", "*", "data", "sessions")))
	for _, name := range []string{"10-block-shapes", "12-one-bad-row/step2", "14-fork-and-child", "16-legacy-damaged", "17-legacy-generations", "18-awkward-text"} {
		folders = append(folders, goosetest.Testdata(t, "cases", name))
	}
	for _, folder := range folders {
		t.Run(strings.TrimPrefix(folder, goosetest.Testdata(t)), func(t *testing.T) {
			r := rig{archivetest.New(t)}
			goosetest.Replace(t, r.Dir, folder)
			r.Take(importer.Options{})
			texts := map[Format]string{}
			for _, format := range formats {
				if texts[format] = r.export(Options{Format: format}); terminal.Clean(texts[format]) != texts[format] {
					t.Errorf("%s has something that a terminal would obey", format)
				}
			}
			checkMarkdown(t, texts[Markdown], true)
			checkHTML(t, texts[HTML])
			var document struct{ Conversations []exported }
			must.Do(json.Unmarshal([]byte(texts[JSON]), &document))
			sessions := checkLines(t, texts[JSONLines])
			for _, c := range must.Get(r.List(t.Context(), query.Filter{}, query.Page{})) {
				i := slices.IndexFunc(sessions, func(session exported) bool { return session.ID == c.ID })
				if i < 0 || len(document.Conversations[i].Transcript) < c.Messages ||
					strings.Count(texts[Markdown], "**Id:** "+c.ID) != 1 || strings.Count(texts[HTML], `id="c-`+c.ID) != 1 {
					t.Errorf("%s is not in every format once and whole", c.SourceID)
				}
			}
		})
	}
}

func TestErasedTurnsChildrenAndAttachments(t *testing.T) {
	r := rig{archivetest.New(t)}
	store := goosetest.Create(t, r.Dir)
	id := store.Chat("Parent", "erased prompt", "reply")
	child := store.NewSession(goosetest.Session{Parent: id}, goosetest.User(goosetest.Text("delegated work")))
	store.NewSession(goosetest.Session{Parent: child}, goosetest.User(goosetest.Text("grandchild work")))
	r.Take(importer.Options{})
	store.Clear(id)
	store.Append(id, goosetest.User(goosetest.Text("later prompt"), goosetest.Image([]byte("picture bytes"))))
	r.Take(importer.Options{})
	for _, format := range formats {
		for options, want := range map[Options][4]bool{
			{Format: format}:                                      {true, true, true, true},
			{Format: format, NoChildren: true}:                    {true, false, true, true},
			{Format: format, Version: query.Version{Revision: 1}}: {true, true, false, false},
			{Format: format, Version: query.Version{Revision: 2}}: {false, true, true, true},
		} {
			text := unpacked(r.export(options, id))
			for i, part := range []string{"erased prompt", "grandchild work", "later prompt", "picture bytes"} {
				if strings.Contains(text, part) != want[i] {
					t.Errorf("%+v: want %q: %t", options, part, want[i])
				}
			}
		}
	}
}

// countingWriter fails at its second write.
type countingWriter struct{ writes int }

var errFull = errors.New("full")

func (w *countingWriter) Write(data []byte) (int, error) {
	if w.writes++; w.writes > 1 {
		return 0, errFull
	}
	return len(data), nil
}

func TestOutputIsStreamedAndAFailureStopsIt(t *testing.T) {
	r := rig{archivetest.New(t)}
	id := goosetest.Create(t, r.Dir).NewSession(goosetest.Session{},
		slices.Repeat([]goosetest.Message{goosetest.User(goosetest.Text(strings.Repeat("word ", 8000)))}, 40)...)
	r.Take(importer.Options{})
	for _, format := range formats {
		totals, err := Write(t.Context(), &countingWriter{}, r.Archive, Options{Format: format}, id)
		if !errors.Is(err, errFull) || totals.Messages > 5 {
			t.Errorf("%s read %d messages, and then: %v", format, totals.Messages, err)
		}
		var out bytes.Buffer
		if _, err := Write(t.Context(), &out, r.Archive, Options{Format: format}, "nobody"); !errors.Is(err, query.ErrNotFound) || out.Len() > 0 {
			t.Errorf("%s wrote %q for an unknown id, and then: %v", format, &out, err)
		}
	}
}
