package remote

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/blank"
	"hansard/internal/goosetest"
	"hansard/internal/query"
	"hansard/sources"
	"hansard/sources/goose"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// fleet is homes that share a folder.
type fleet struct {
	t     *testing.T
	place Place
	keys  keys
	plain bool
}

func newFleet(t *testing.T) *fleet {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("HANSARD_GOOSE_DB", "")
	return &fleet{t: t, place: Place{URL: filepath.Join(t.TempDir(), "remote")}}
}

type home struct {
	query.Archive
	*fleet
	remote Remote
	store  *goosetest.Store
}

func (f *fleet) homeAt(path string) *home {
	return &home{
		Archive: query.Archive{Importer: &importer.Importer{Archive: archive.Archive{Home: path}, Sources: []sources.Source{goose.Source{}}}},
		fleet:   f, store: goosetest.Create(f.t, f.t.TempDir()),
	}
}

func (f *fleet) add(encryption Encryption) *home {
	h := f.homeAt(f.t.TempDir())
	h.remote = must(Add(f.t.Context(), h.path(), "shared", f.place, encryption)).Remote
	return h
}

func (f *fleet) join() *home {
	if f.keys.secret != nil {
		return f.add(Encryption{Key: new(f.keys.secret.String())})
	}
	h := f.add(Encryption{None: f.plain})
	f.keys = must(h.remote.keys())
	return h
}

func (f *fleet) joinToPush() *home { return f.add(Encryption{PublicKey: new(f.keys.public.String())}) }

func (h *home) path(parts ...string) string {
	return filepath.Join(append([]string{h.Archive.Archive.Home}, parts...)...)
}

func (h *home) load() {
	h.t.Setenv("HANSARD_GOOSE_DIR", h.store.Dir)
	must(h.Import(h.t.Context(), importer.Options{Sources: h.Sources}))
}

func (h *home) chat(title string) string {
	defer h.load()
	return h.store.Chat(title, "About "+title, "Noted "+title)
}

func (h *home) turn(id, prompt string) {
	h.store.Turn(id, prompt, "Noted "+prompt+" in "+h.store.Dir)
	h.load()
}

var both = Options{Push: true, Pull: true}

func (h *home) try(options Options) *Report {
	return must(h.remote.Sync(h.t.Context(), h.Archive, options))
}

func (h *home) run(options Options) *Report {
	h.t.Helper()
	report := h.try(options)
	if report.Damage() != nil {
		h.t.Errorf("sync: %v", report.Problems)
	}
	return report
}

func (h *home) sync() *Report {
	h.t.Helper()
	return h.run(both)
}

func (h *home) loseState() { check(h.remote.removeFiles(journalSuffix, statusSuffix)) }

func (h *home) list() []query.Conversation {
	return must(h.List(h.t.Context(), query.Filter{}, query.Page{}))
}

// summary has each conversation's title and number of messages.
func (h *home) summary() string {
	var lines []string
	for _, c := range h.list() {
		lines = append(lines, fmt.Sprint(c.Title, ":", c.Messages, c.Damage))
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func (h *home) logOf(title string) archive.LogID {
	all := h.list()
	return all[slices.IndexFunc(all, func(c query.Conversation) bool { return c.Title == title })].Log
}

func (h *home) forget(title string) {
	must(h.Forget(h.t.Context(), []archive.LogID{h.logOf(title)}))
}

func (h *home) forgetText(text string) {
	must(h.ForgetText(h.t.Context(), must(blank.Spellings(text))))
}

func files(dir string) map[string]string {
	found := map[string]string{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return found
}

func (h *home) logs() map[string]string { return files(h.path("logs")) }

func (h *home) sameLogs(other *home) {
	h.t.Helper()
	equal(h.t, "the homes have the same logs", maps.Equal(h.logs(), other.logs()), true)
}

// objects returns the paths of a machine's objects, or with "*" of all.
func (f *fleet) objects(machine string) []string {
	return must(filepath.Glob(filepath.Join(f.place.URL, "machines", machine, "0*")))
}

// text is all that the key can get from the remote, including frames that belong to no whole log.
func (f *fleet) text() string {
	var text []byte
	decoder := must(zstd.NewReader(nil))
	defer decoder.Close()
	for _, path := range f.objects("*") {
		_, body, _ := bytes.Cut(must(os.ReadFile(path)), []byte("\n"))
		if !f.plain {
			body = must(decrypt(body, f.keys.secret))
		}
		text = must(decoder.DecodeAll(body, text))
	}
	return string(text)
}

// plant puts an object that no honest machine would write into the remote.
func (f *fleet) plant(number int64, parts ...part) {
	o, data, err := f.keys.pack(slot{strings.Repeat("e", machineLength), number}, parts)
	check(err)
	check(folder(f.place.URL).Put(f.t.Context(), o.String(), data))
}

func flip(path string, offset int) {
	data := must(os.ReadFile(path))
	data[(offset+len(data))%len(data)] ^= 1
	check(os.WriteFile(path, data, 0o600))
}

func wantProblem(t *testing.T, report *Report, text string) {
	t.Helper()
	if !slices.ContainsFunc(report.Problems, func(p Problem) bool { return strings.Contains(p.String(), text) }) {
		t.Errorf("no problem says %q: %v", text, report.Problems)
	}
}

func (h *home) hits(word string) int {
	return len(must(h.Search(h.t.Context(), query.SearchRequest{Query: word})).Hits)
}

func (h *home) verify() {
	h.t.Helper()
	if verdict := must(h.Verify(h.t.Context(), func(int, int) {})); len(verdict.Damage) > 0 {
		h.t.Errorf("verify: %+v", verdict.Damage)
	}
}
