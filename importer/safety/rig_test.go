// Package safety tests the archive's promises against crashes, full disks, damage, rivals and forgetting.
package safety

import (
	"bytes"
	"context"
	"encoding/json"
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

var ctx = context.Background()

func plainImport(a query.Archive, dir string) error {
	_, err := a.Import(ctx, importer.Options{Sources: archivetest.Folder(dir)})
	return err
}

type rig struct{ *archivetest.Rig }

func newRig(t *testing.T) *rig { return &rig{archivetest.New(t)} }

func (r *rig) imports() *importer.Report { return r.Take(importer.Options{Force: true}) }

func (r *rig) verdict() importer.Verdict { return must.Get(r.Verify(ctx, nil)) }

func (r *rig) find(id string) query.Conversation { return must.Get(r.Find(ctx, id)) }

func (r *rig) path(id archive.LogID) string { return r.Logs().Path(id) }

func (r *rig) sound() {
	r.T.Helper()
	verdict := r.verdict()
	must.Empty(r.T, "findings", slices.Concat(verdict.Damage, verdict.Notes))
}

func (r *rig) repair() importer.Verdict {
	r.T.Helper()
	after := must.Get(r.Repair(ctx, r.verdict(), func() error { return plainImport(r.Archive, r.Dir) }))
	must.Empty(r.T, "damage after a repair", after.Damage)
	must.Equal(r.T, "verdict after a repair", r.verdict(), after)
	return after
}

// hits returns the source ids of what a search finds, sorted.
func (r *rig) hits(words string) (ids []string) {
	for _, hit := range r.Hits(words) {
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

func (r *rig) logIDs() []archive.LogID {
	sizes := must.Get(r.Logs().Sizes())
	return slices.SortedFunc(maps.Keys(sizes), func(a, b archive.LogID) int { return strings.Compare(a.Name+a.Writer, b.Name+b.Writer) })
}

func (r *rig) storeLog() archive.LogID {
	logs := r.logIDs()
	return logs[slices.IndexFunc(logs, archive.LogID.IsStore)]
}

// state describes logs, catalog and index, leaving out clocks and offsets.
func (r *rig) state(words ...string) string {
	r.T.Helper()
	var state strings.Builder
	for _, c := range r.All() {
		c.RemovedAt = c.StartedAt
		line, _ := json.Marshal(c)
		fmt.Fprintln(&state, string(line))
	}
	for _, word := range words {
		fmt.Fprintln(&state, word, r.hits(word))
	}
	for _, id := range r.logIDs() {
		log := must.Get(r.Logs().Open(id))
		fmt.Fprintln(&state, id.Name, "generation", log.Header.Generation, "torn", log.Size-log.Length)
		must.Do(log.Replay(ctx, archive.Visitor{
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

// putBack makes the home as it was. It keeps its path, and so its writer.
func (r *rig) putBack(saved map[string]string) {
	must.Do(os.RemoveAll(r.Home))
	r.put(saved, "")
}

func (r *rig) put(saved map[string]string, prefix string) {
	for name, text := range saved {
		if strings.HasPrefix(name, prefix) {
			must.Write(filepath.Join(r.Home, name), text)
		}
	}
}

const frameMagic = "\x28\xb5\x2f\xfd"

// traces returns the files in a folder that hold a text, as it is or in any frame, however damaged the rest.
func traces(dir, text string) (holders []string) {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.IgnoreChecksum(true))
	defer decoder.Close()
	for name, data := range must.ReadAll(dir) {
		all := []byte(data)
		for frame := range strings.SplitSeq(data, frameMagic) {
			unpacked, _ := decoder.DecodeAll([]byte(frameMagic+frame), nil)
			all = append(all, unpacked...)
		}
		if bytes.Contains(all, []byte(text)) {
			holders = append(holders, name)
		}
	}
	return holders
}

func (r *rig) noTrace(words ...string) {
	r.T.Helper()
	for _, word := range words {
		must.Empty(r.T, "hits for "+word, r.hits(word))
		must.Empty(r.T, "files with "+word, traces(r.Home, word))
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
