// Package safety tests the archive's promises against crashes, full disks, damage, rivals and forgetting.
package safety

import (
	"bytes"
	"context"
	"encoding/json"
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

var ctx = context.Background()

// folder is Goose with one sessions folder, whatever the environment says.
type folder struct {
	goose.Source
	dir string
}

func (f folder) Stores() []sources.Store {
	resolved, _ := filepath.EvalSymlinks(f.dir)
	all := goose.Source{Known: []string{filepath.Join(resolved, "sessions.db")}}.Stores()
	return slices.DeleteFunc(all, func(s sources.Store) bool { return filepath.Dir(s.Path()) != resolved })
}

func openHome(home string) query.Archive {
	return query.Archive{Importer: &importer.Importer{Archive: archive.Archive{Home: home}, Sources: []sources.Source{goose.Source{}}}}
}

func importFrom(a query.Archive, dir string, options importer.Options) (*importer.Report, error) {
	options.Sources = []sources.Source{folder{dir: dir}}
	return a.Import(ctx, options)
}

// rig is a home and the sessions folder that feeds it.
type rig struct {
	query.Archive
	t         *testing.T
	home, dir string
}

func newRig(t *testing.T) *rig {
	home := filepath.Join(t.TempDir(), "archive")
	return &rig{Archive: openHome(home), t: t, home: home, dir: t.TempDir()}
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (r *rig) imports() *importer.Report {
	r.t.Helper()
	report, err := importFrom(r.Archive, r.dir, importer.Options{Force: true})
	r.ok(err)
	return report
}

func (r *rig) verdict() importer.Verdict {
	r.t.Helper()
	verdict, err := r.Verify(ctx, nil)
	r.ok(err)
	return verdict
}

func (r *rig) sound() {
	r.t.Helper()
	verdict := r.verdict()
	r.equal("findings", slices.Concat(verdict.Damage, verdict.Notes), "[]")
}

func (r *rig) repair() importer.Verdict {
	r.t.Helper()
	after, err := r.Repair(ctx, r.verdict(), func() error {
		_, err := importFrom(r.Archive, r.dir, importer.Options{})
		return err
	})
	r.ok(err)
	r.equal("damage after a repair", after.Damage, "[]")
	r.equal("verdict after a repair", r.verdict(), after)
	return after
}

func (r *rig) find(id string) query.Conversation {
	r.t.Helper()
	found, err := r.Find(ctx, id)
	r.ok(err)
	return found
}

func (r *rig) list() []query.Conversation {
	r.t.Helper()
	list, err := r.List(ctx, query.Filter{}, query.Page{WithEmpty: true})
	r.ok(err)
	return list
}

// hits returns the source ids of what a search finds, sorted.
func (r *rig) hits(words string) (ids []string) {
	r.t.Helper()
	result, err := r.Search(ctx, query.SearchRequest{Query: words})
	r.ok(err)
	for _, hit := range result.Hits {
		ids = append(ids, hit.SourceID)
	}
	slices.Sort(ids)
	return ids
}

func forget(a query.Archive, id string) error {
	named, _, err := a.ToForget(ctx, []string{id})
	if err == nil {
		_, err = a.Forget(ctx, named[0].Logs)
	}
	return err
}

func forgetText(a query.Archive, text string) error {
	secrets, err := blank.Spellings(text)
	if err == nil {
		_, err = a.ForgetText(ctx, secrets)
	}
	return err
}

func (r *rig) path(id archive.LogID) string { return r.Archive.Archive.Path(id) }

func (r *rig) logs() []archive.LogID {
	sizes, err := r.Archive.Archive.Sizes()
	r.ok(err)
	return slices.SortedFunc(maps.Keys(sizes), func(a, b archive.LogID) int { return strings.Compare(a.Name+a.Writer, b.Name+b.Writer) })
}

func (r *rig) storeLog() archive.LogID {
	logs := r.logs()
	return logs[slices.IndexFunc(logs, archive.LogID.IsStore)]
}

// state describes logs, catalog and index, leaving out clocks and offsets.
func (r *rig) state(words ...string) string {
	r.t.Helper()
	var state strings.Builder
	for _, c := range r.list() {
		c.RemovedAt = c.StartedAt
		line, _ := json.Marshal(c)
		fmt.Fprintln(&state, string(line))
	}
	for _, word := range words {
		fmt.Fprintln(&state, word, r.hits(word))
	}
	for _, id := range r.logs() {
		log, err := r.Archive.Archive.Open(id)
		r.ok(err)
		fmt.Fprintln(&state, id.Name, "generation", log.Header.Generation, "torn", log.Size-log.Length)
		r.ok(log.Replay(ctx, archive.Visitor{
			Commit: func(c archive.Commit, _ []archive.TableRows) { fmt.Fprintln(&state, " ", c.Revision, c.Fingerprint) },
			Snapshot: func(s archive.Snapshot) {
				fmt.Fprintln(&state, " snapshot", s.Number, s.Revision, s.Partial, s.Counters)
				for _, session := range s.Sessions {
					fmt.Fprintln(&state, "  ", session.Log, session.Generation, session.Revision, session.Fingerprint, session.Gone)
				}
			},
		}))
	}
	return state.String()
}

// files is a folder's content by relative path.
type files map[string][]byte

func readFiles(t *testing.T, dir string) files {
	all := files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// putBack makes the home as it was. It keeps its path, and so its writer.
func (r *rig) putBack(saved files) {
	r.ok(os.RemoveAll(r.home))
	r.put(saved, "")
}

func (r *rig) put(saved files, prefix string) {
	for name, data := range saved {
		if path := filepath.Join(r.home, name); strings.HasPrefix(name, prefix) {
			r.ok(os.MkdirAll(filepath.Dir(path), 0o700))
			r.ok(os.WriteFile(path, data, 0o600))
		}
	}
}

// traces returns the files in a folder that hold a text, as it is or in any frame, however damaged the rest.
func traces(t *testing.T, dir, text string) (holders []string) {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.IgnoreChecksum(true))
	defer decoder.Close()
	magic := []byte("\x28\xb5\x2f\xfd")
	for name, data := range readFiles(t, dir) {
		all := slices.Clone(data)
		for frame := range bytes.SplitSeq(data, magic) {
			unpacked, _ := decoder.DecodeAll(slices.Concat(magic, frame), nil)
			all = append(all, unpacked...)
		}
		if bytes.Contains(all, []byte(text)) {
			holders = append(holders, name)
		}
	}
	return holders
}

func (r *rig) noTrace(words ...string) {
	r.t.Helper()
	for _, word := range words {
		r.equal("hits for "+word, r.hits(word), "[]")
		r.equal("files with "+word, traces(r.t, r.home, word), "[]")
	}
}

// addThreads gives a store the tables in which some releases of Goose repeated messages.
func addThreads(store *goosetest.Store) {
	store.Exec(`ALTER TABLE sessions ADD COLUMN thread_id TEXT; CREATE TABLE threads (id TEXT PRIMARY KEY, name TEXT);
		CREATE TABLE thread_messages (id INTEGER PRIMARY KEY, thread_id TEXT, session_id TEXT, content_json TEXT)`)
}

func repeatInThread(store *goosetest.Store, id string) {
	thread := "thread-of-" + id
	store.Exec("UPDATE sessions SET thread_id = ? WHERE id = ?", thread, id)
	store.Exec("INSERT INTO threads SELECT thread_id, name FROM sessions WHERE id = ?", id)
	store.Exec("INSERT INTO thread_messages SELECT NULL, ?, session_id, content_json FROM messages WHERE session_id = ?", thread, id)
}
