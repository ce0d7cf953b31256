package restore_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/durable"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/raw"
	"hansard/internal/restore"
	"hansard/sources"
)

func names(folder string) (list []string) {
	for _, entry := range must.Get(os.ReadDir(folder)) {
		list = append(list, entry.Name())
	}
	return list
}

func TestNothingIsOverwritten(t *testing.T) {
	r := newRig(t)
	goosetest.PutStore(t, r.Dir, "legacy-2-migrated")
	r.take()
	for _, name := range []string{"sessions.db", "sessions.db-wal", "Xk7p.jsonl"} {
		for _, meanwhile := range []bool{false, name != "sessions.db-wal"} {
			options := restore.Options{To: t.TempDir()}
			path := filepath.Join(options.To, name)
			if options.Progress = func(int, int) { must.Write(path, "mine") }; !meanwhile {
				options.Progress(0, 0)
			}
			if _, err := r.store().Restore(t.Context(), options); err == nil || !strings.Contains(err.Error(), path+" exists") {
				t.Errorf("%s: %v", name, err)
			}
			sameLines(t, append(names(options.To), must.Read(path)), []string{name, "mine"})
		}
	}
}

// Parallel tests wait until this one has ended, so it has durable.Fault to itself.
func TestAFailureLeavesNothing(t *testing.T) {
	r := &rig{archivetest.New(t)}
	goosetest.PutStore(t, r.Dir, "legacy-2-migrated")
	r.take()
	defer func() { durable.Fault = nil }()
	for _, interrupt := range []bool{false, true} {
		failures := 0
		for ; ; failures++ {
			ctx, cancel := context.WithCancel(t.Context())
			steps, parent := 0, t.TempDir()
			durable.Fault = func(string) error {
				if steps++; steps != failures+1 {
					return nil
				} else if interrupt {
					cancel()
					return nil
				}
				return syscall.ENOSPC
			}
			_, err := r.store().Restore(ctx, restore.Options{To: filepath.Join(parent, "new", "folder")})
			if cancel(); err == nil {
				break
			} else if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			sameLines(t, names(parent), nil)
		}
		if failures < 7 {
			t.Errorf("only %d steps could fail", failures)
		}
	}
}

func (r *rig) write(id archive.LogID, header archive.Header, rows ...raw.Row) *archive.Log {
	must.Do(os.MkdirAll(filepath.Dir(r.Logs().Path(id)), 0o700))
	log := must.Get(r.Logs().Open(id))
	must.Do(must.Get(log.Prepare(r.T.Context(), raw.NewState(rows), archive.Visitor{})).Commit(r.T.Context(), header, 0, time.Now()))
	return log
}

func textRow(layout *raw.Layout, texts ...string) raw.Row {
	row := raw.Row{Layout: layout}
	for _, text := range texts {
		row.Values = append(row.Values, raw.TextValue(text))
	}
	return row
}

// foreign makes the logs of another machine, with one statement as its schema and legacy files of these ids.
func (r *rig) foreign(kind, statement string, ids ...string) {
	header := archive.Header{Source: "goose", Store: "/home/dev/sessions.db", Writer: must.Get(r.Logs().EnsureWriter())}
	snapshot := archive.Snapshot{Number: 1, Revision: 1}
	for _, id := range ids {
		key := sources.Key{Form: sources.File, ID: id}
		name := archive.ConversationName(header.Source, header.Store, key, 1)
		log := r.write(archive.LogID{Writer: header.Writer, Name: name}, header,
			textRow(raw.NewLayout("lines", "text", "end"), "{}", "\n"), textRow(raw.NewLayout("file", "name", "mark"), id+".jsonl", ""))
		snapshot.Sessions = append(snapshot.Sessions, archive.SessionRecord{Log: name, Key: key, Revision: 1, Fingerprint: log.Head.Fingerprint})
	}
	snapshot.Sessions = append(snapshot.Sessions, archive.SessionRecord{Log: "../../lock", Key: sources.Key{Form: sources.File, ID: "stray"}})
	schema := raw.NewLayout("sqlite_schema", "type", "name", "tbl_name", "sql")
	log := r.write(archive.LogID{Writer: header.Writer, Name: archive.StoreName(header.Source, header.Store)}, header,
		textRow(schema, "table", "t", "t", "CREATE TABLE t (a)"), textRow(schema, kind, "u", "u", statement))
	must.Do(log.AppendSnapshot(header, snapshot))
}

func TestIDsNeverLeaveTheFolder(t *testing.T) {
	r := newRig(t)
	parent := t.TempDir()
	r.foreign("table", "CREATE TABLE u (a)", "../up", filepath.Join(parent, "absolute"), "sub/folder", "nul\x00", strings.Repeat("n", 300), "restored_1")
	report := must.Get(r.store().Restore(t.Context(), restore.Options{To: filepath.Join(parent, "to")}))
	sameLines(t, names(parent), []string{"to"})
	sameLines(t, names(report.Folder), []string{
		"restored_1.jsonl", "restored_2.jsonl", "restored_3.jsonl", "restored_4.jsonl", "restored_5.jsonl", "restored_6.jsonl", "sessions.db",
	})
	if len(report.Renamed) != 5 || len(report.Missing) != 1 || !strings.Contains(report.Missing[0].Reason, "not the name of a log") {
		t.Errorf("%+v", report)
	}
}

func TestAStoredSchemaCanOnlyCreate(t *testing.T) {
	for name, statement := range map[string]string{
		"attach":  "CREATE TABLE u (a); COMMIT; ATTACH 'OUTSIDE' AS other; CREATE TABLE other.v (a)",
		"vacuum":  "VACUUM INTO 'OUTSIDE'",
		"pragma":  "PRAGMA writable_schema = ON",
		"schema":  "UPDATE sqlite_master SET sql = ''",
		"drop":    "DROP TABLE t",
		"insert":  "INSERT INTO t VALUES (1)",
		"temp":    "CREATE TEMP TABLE u (a)",
		"endless": "CREATE TABLE u AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT * FROM n",
		"trigger": "CREATE TRIGGER u AFTER INSERT ON t BEGIN DELETE FROM t; END",
		"virtual": "CREATE VIRTUAL TABLE u USING (",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			parent := t.TempDir()
			r.foreign("table", strings.ReplaceAll(statement, "OUTSIDE", filepath.Join(parent, "outside.db")))
			_, err := r.store().Restore(t.Context(), restore.Options{To: filepath.Join(parent, "to")})
			if sameLines(t, names(parent), nil); err == nil || !strings.Contains(err.Error(), `definition of table "u"`) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestDamageCostsOnlyWhatItHit(t *testing.T) {
	const hurt, sound = "20260302_1", "20260302_2 Sound x/y 1"
	for name, test := range map[string]struct {
		damage  func(*rig)
		want    []string
		missing string
	}{
		"last revision": {func(r *rig) { must.Flip(r.log(hurt), -9) }, []string{hurt + " Hurt a/b 1", sound}, "revision 2 is lost to damage, and revision 1 stands in"},
		"whole log":     {func(r *rig) { must.Do(os.Remove(r.log(hurt))) }, []string{sound}, "left out: its log is missing"},
		"mended by a later revision": {func(r *rig) {
			must.Flip(r.log(hurt), -9)
			must.Do(r.Rebuild(r.T.Context(), importer.RebuildOptions{}))
			r.take()
		}, []string{hurt + " Hurt a/b/c/d 2", sound}, ""},
		"kept by another writer": {func(r *rig) {
			path := r.log(hurt)
			other := filepath.Join(r.Logs().LogsFolder(), strings.Repeat("0", len(r.Logs().Writer())))
			must.Do(errors.Join(os.Mkdir(other, 0o700), os.Rename(path, filepath.Join(other, filepath.Base(path)))))
		}, []string{hurt + " Hurt a/b/c/d 2", sound}, ""},
		"the store's header": {func(r *rig) { must.Flip(r.Logs().Path(r.store().ID), 20) }, []string{hurt + " Hurt a/b/c/d 2", sound}, "store's own log is damaged"},
		"the first snapshot": {func(r *rig) {
			path := r.Logs().Path(r.store().ID)
			data, magic := must.Get(os.ReadFile(path)), []byte("\x28\xb5\x2f\xfd")
			must.Flip(path, bytes.LastIndex(data, magic)-9)
		}, []string{hurt + " Hurt a/b/c/d 2", sound}, "store's own log is damaged"},
		"the store's schema": {func(r *rig) { must.Flip(r.Logs().Path(r.store().ID), 700) }, []string{hurt + " Hurt a/b/c/d 2", sound}, "a standard schema stands in"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			store := goosetest.Create(t, r.Dir)
			store.Chat("Hurt", "a", "b")
			store.Chat("Sound", "x", "y")
			r.take()
			store.Turn(hurt, "c", "d")
			r.take()
			test.damage(r)
			report := r.restore(restore.Options{Snapshot: 2})
			sameLines(t, column(t, report.Folder, family), test.want)
			reasons := ""
			for _, loss := range report.Missing {
				reasons += loss.Reason
			}
			if !strings.Contains(reasons, test.missing) || test.missing == "" && reasons != "" {
				t.Errorf("missing: %q, want %q", reasons, test.missing)
			}
		})
	}
}

func TestAStoreLogWithoutItsOnlySnapshotStillRestores(t *testing.T) {
	r := newRig(t)
	goosetest.PutStore(t, r.Dir, "usage")
	r.take()
	must.Flip(r.Logs().Path(r.store().ID), -9)
	report := r.restore(restore.Options{})
	if sameLines(t, column(t, report.Folder, family), column(t, r.Dir, family)); len(report.Missing) == 0 || !report.Snapshot.Partial {
		t.Errorf("%+v", report)
	}
}

func TestARepairedStoreLogRestoresWithoutWarning(t *testing.T) {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	id := store.Chat("Hurt", "a", "b")
	store.Chat("Sound", "x", "y")
	r.take()
	path := r.Logs().Path(r.store().ID)
	firstEnd := len(must.Get(os.ReadFile(path)))
	store.Turn(id, "c", "d")
	r.take()
	must.Flip(path, firstEnd-9)
	must.Get(r.Repair(t.Context(), must.Get(r.Verify(t.Context(), nil)), func() error { r.take(); return nil }))
	report := r.restore(restore.Options{})
	if sameLines(t, dump(t, report.Folder, false), dump(t, r.Dir, true)); len(report.Missing) > 0 {
		t.Errorf("%+v", report.Missing)
	}
}

func TestLosingTheLatestSnapshotIsReported(t *testing.T) {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	id := store.Chat("Hurt", "a", "b")
	r.take()
	store.Turn(id, "c", "d")
	r.take()
	must.Flip(r.Logs().Path(r.store().ID), -9)
	if report := r.restore(restore.Options{}); report.Snapshot.Number != 1 || len(report.Missing) != 1 {
		t.Errorf("%+v", report)
	}
}
