package remote

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/blank"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

// fleet is homes that share a folder.
type fleet struct {
	t     *testing.T
	place Place
	keys  keys
	plain bool
}

func newFleet(t *testing.T) *fleet {
	t.Setenv("HOME", t.TempDir())
	return &fleet{t: t, place: Place{URL: filepath.Join(t.TempDir(), "remote")}}
}

type home struct {
	*archivetest.Rig
	*fleet
	remote Remote
	store  *goosetest.Store
}

func (f *fleet) newHome() *home {
	rig := archivetest.New(f.t)
	return &home{Rig: rig, fleet: f, store: goosetest.Create(f.t, rig.Dir)}
}

func (f *fleet) add(encryption Encryption) *home {
	h := f.newHome()
	h.remote = must.Get(Add(f.t.Context(), h.Home, "shared", f.place, encryption)).Remote
	return h
}

func (f *fleet) join() *home {
	if f.keys.secret != nil {
		return f.add(Encryption{Key: new(f.keys.secret.String())})
	}
	h := f.add(Encryption{None: f.plain})
	f.keys = must.Get(h.remote.keys())
	return h
}

func (f *fleet) joinToPush() *home { return f.add(Encryption{PublicKey: new(f.keys.public.String())}) }

func (h *home) load() { h.Take(importer.Options{}) }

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
	return must.Get(h.remote.Sync(h.t.Context(), h.Archive, options))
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

func (h *home) loseState() { must.Do(h.remote.removeFiles(journalSuffix, statusSuffix)) }

// summary has each conversation's title and number of messages.
func (h *home) summary() string {
	var lines []string
	for _, c := range h.All() {
		lines = append(lines, fmt.Sprint(c.Title, ":", c.Messages, c.Damage))
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func (h *home) logOf(title string) archive.LogID {
	all := h.All()
	return all[slices.IndexFunc(all, func(c query.Conversation) bool { return c.Title == title })].Log
}

func (h *home) forget(title string) {
	must.Get(h.Forget(h.t.Context(), []archive.LogID{h.logOf(title)}))
}

func (h *home) forgetText(text string) {
	must.Get(h.ForgetText(h.t.Context(), must.Get(blank.Spellings(text))))
}

func (h *home) logFiles() map[string]string { return must.ReadAll(h.Logs().LogsFolder()) }

func (h *home) sameLogs(other *home) {
	h.t.Helper()
	must.Equal(h.t, "the homes have the same logs", maps.Equal(h.logFiles(), other.logFiles()), true)
}

// objects returns the paths of a machine's objects, or with "*" of all.
func (f *fleet) objects(machine string) []string {
	return must.Get(filepath.Glob(filepath.Join(f.place.URL, "machines", machine, "0*")))
}

// text is all that the key can get from the remote, including frames that belong to no whole log.
func (f *fleet) text() string {
	var text []byte
	decoder := must.Get(zstd.NewReader(nil))
	defer decoder.Close()
	for _, path := range f.objects("*") {
		_, body, _ := bytes.Cut(must.Get(os.ReadFile(path)), []byte("\n"))
		if !f.plain {
			body = must.Get(decrypt(body, f.keys.secret))
		}
		text = must.Get(decoder.DecodeAll(body, text))
	}
	return string(text)
}

// plant puts an object that no honest machine would write into the remote.
func (f *fleet) plant(number int64, parts ...part) {
	o, data, err := f.keys.pack(slot{strings.Repeat("e", machineLength), number}, parts)
	must.Do(err)
	must.Do(folder(f.place.URL).Put(f.t.Context(), o.String(), data))
}

func wantProblem(t *testing.T, report *Report, text string) {
	t.Helper()
	if !slices.ContainsFunc(report.Problems, func(p Problem) bool { return strings.Contains(p.String(), text) }) {
		t.Errorf("no problem says %q: %v", text, report.Problems)
	}
}

func (h *home) verify() {
	h.t.Helper()
	if verdict := must.Get(h.Verify(h.t.Context(), func(int, int) {})); len(verdict.Damage) > 0 {
		h.t.Errorf("verify: %+v", verdict.Damage)
	}
}
