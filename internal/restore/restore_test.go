package restore_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hansard/importer"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/restore"
)

// series groups the folders of testdata that are successive states of one store.
func series(t *testing.T) map[string][]string {
	all := map[string][]string{}
	step := regexp.MustCompile(`-\d-.*`)
	for _, path := range must.Get(filepath.Glob(goosetest.Testdata(t, "stores", "*"))) {
		name := step.ReplaceAllString(filepath.Base(path), "")
		all[name] = append(all[name], goosetest.SessionsDir(path))
	}
	for _, path := range must.Get(filepath.Glob(goosetest.Testdata(t, "cases", "*"))) {
		name := filepath.Base(path)
		if all[name] = must.Get(filepath.Glob(filepath.Join(path, "step*"))); all[name] == nil {
			all[name] = []string{path}
		}
	}
	for _, name := range damagedCases {
		all[name] = all[name][:1]
	}
	return all
}

// damagedCases are sound in their first step only.
var damagedCases = []string{"02-wal-contradicts-database", "03-store-damaged-then-gone"}

func TestEverySnapshotGivesTheRowsOfItsSource(t *testing.T) {
	for name, steps := range series(t) {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			var numbers []int
			for _, step := range steps {
				goosetest.Replace(t, r.Dir, step)
				numbers = append(numbers, r.take())
			}
			for i, step := range steps {
				report := r.restore(restore.Options{Snapshot: numbers[i]})
				sameLines(t, dump(t, report.Folder, false), dump(t, step, true))
				if len(report.Missing)+len(report.Dropped)+len(report.Renamed) > 0 || report.Sessions == 0 {
					t.Errorf("%s: %+v", step, report)
				}
			}
		})
	}
}

func TestAStoreThatBrokeComesBack(t *testing.T) {
	const messages = "SELECT session_id || content_json FROM messages ORDER BY id"
	for _, name := range damagedCases {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			steps := must.Get(filepath.Glob(goosetest.Testdata(t, "cases", name, "step*")))
			for _, step := range steps {
				goosetest.Replace(t, r.Dir, step)
				r.take()
				sameLines(t, column(t, r.restore(restore.Options{}).Folder, messages), column(t, steps[0], messages))
			}
		})
	}
}

func TestOddSchemasAndValuesComeBack(t *testing.T) {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	id := store.Chat("Pears", "prompt", "reply")
	store.Remove(store.Chat("Gone", "raises the counters", "reply"))
	store.Exec(`CREATE TABLE "odd ""name""" (a, b REAL, c TEXT CHECK (length(c) < 9), d AS (typeof(a)) STORED);
		INSERT INTO "odd ""name""" VALUES (x'', 1, 'a' || char(0) || 'b'), (1.0, 9e999, CAST(x'ff' AS TEXT)), ('', NULL, '007'), (-9223372036854775808, 0.1, x'00');
		CREATE TABLE pairs (k TEXT PRIMARY KEY, v) WITHOUT ROWID; INSERT INTO pairs VALUES ('b', 2), ('a', 1);
		CREATE UNIQUE INDEX by_lower ON pairs (lower(k)) WHERE v > 0;
		CREATE VIEW titles AS SELECT name FROM sessions;
		CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('quince jelly');
		CREATE TRIGGER count_them AFTER INSERT ON messages BEGIN UPDATE pairs SET v = v + 1; END;
		PRAGMA foreign_keys = OFF;
		INSERT INTO messages (session_id, role, content_json, created_timestamp) VALUES ('nobody', 'user', '[]', 'soon');
		ANALYZE`)
	store.Turn(id, "more", "yes")
	store.Close()
	r.take()
	folder := r.restore(restore.Options{}).Folder
	sameLines(t, dump(t, folder, false), dump(t, r.Dir, true))
	sameLines(t, column(t, folder, "SELECT body FROM notes('quince') UNION ALL SELECT * FROM pragma_integrity_check"), []string{"quince jelly", "ok"})
}

func TestLegacyFilesComeBackByteForByte(t *testing.T) {
	r := newRig(t)
	plain := string(must.Get(os.ReadFile(goosetest.WriteLegacy(t, r.Dir, goosetest.Legacy{
		ID: "plain", Messages: []goosetest.Message{goosetest.User(goosetest.Text("crème 🍐")), goosetest.Assistant(goosetest.Text("yes"))},
	}))))
	crlf := strings.ReplaceAll(plain, "\n", "\r\n")
	for name, text := range map[string]string{
		"crlf": crlf, "bom": "\ufeff" + crlf, "no end": strings.TrimSpace(plain), "blank": "\n \n" + plain + "\r\r\n\n", "latin": plain + "\xe9\n",
		"little": must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"big":    must.Get(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain)),
	} {
		must.Do(os.WriteFile(filepath.Join(r.Dir, name+".jsonl"), []byte(text), 0o600))
	}
	r.take()
	report := r.restore(restore.Options{})
	if sameLines(t, dump(t, report.Folder, false), dump(t, r.Dir, true)); len(report.Files) != 8 {
		t.Errorf("want the eight files and no database, got %q", report.Files)
	}
}

const family = `SELECT concat_ws(' ', id, name, parent_session_id,
	(SELECT group_concat(content_json ->> '$[0].text', '/' ORDER BY id) FROM messages WHERE session_id = s.id),
	(SELECT count(*) FROM usage_ledger WHERE session_id = s.id)) FROM sessions s ORDER BY id`

func TestRemovedSessionsComeBackUnderFreeIDs(t *testing.T) {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	kept, first := store.Chat("Kept", "a", "b"), store.Chat("First", "c", "d")
	child := store.NewSession(goosetest.Session{Title: "Child", Parent: first}, goosetest.User(goosetest.Text("e")))
	early := r.take()
	store.Remove(child)
	store.Remove(first)
	second := store.Chat("Second", "f", "g")
	r.take()
	store.Remove(second)
	store.Chat("Third", "h", "i")
	store.Turn(kept, "j", "k")
	r.take()

	if report := r.restore(restore.Options{}); report.Removed != 3 || report.Sessions != 2 {
		t.Errorf("without the removed: %+v", report)
	}
	report := r.restore(restore.Options{WithRemoved: true})
	if report.PutBack != 3 || report.Removed != 0 || len(report.Renamed) != 2 {
		t.Errorf("with the removed: %+v", report)
	}
	sameLines(t, column(t, report.Folder, family), []string{
		"20260302_1 Kept a/b/j/k 2", "20260302_2 Third h/i 1", "20260302_3 Child 20260302_4 e 0", "20260302_4 First c/d 1", "20260302_5 Second f/g 1",
	})
	sameLines(t, column(t, r.restore(restore.Options{Snapshot: early, WithRemoved: true}).Folder, family), []string{
		"20260302_1 Kept a/b 1", "20260302_2 First c/d 1", "20260302_3 Child 20260302_2 e 0", "20260302_4 Second f/g 1",
	})
}

func TestRemovedSessionsOfAReplacedOlderStoreComeBack(t *testing.T) {
	for _, old := range []string{"07-oldest-schema", "08-upgraded-schema", "09-newer-schema-and-types"} {
		t.Run(old, func(t *testing.T) {
			r := newRig(t)
			const messages = "SELECT session_id || content_json FROM messages ORDER BY session_id, id"
			goosetest.PutCase(t, r.Dir, old)
			want := column(t, r.Dir, messages)
			r.take()
			goosetest.PutStore(t, r.Dir, "basic")
			want = append(want, column(t, r.Dir, messages)...)
			r.take()
			report := r.restore(restore.Options{WithRemoved: true})
			sameLines(t, column(t, report.Folder, messages), want)
			restored := dump(t, report.Folder, false)
			for _, line := range dump(t, r.Dir, true) {
				if !slices.Contains(restored, line) && !strings.HasPrefix(line, "sqlite_sequence") {
					t.Errorf("changed: %.200s", line)
				}
			}
			sameLines(t, column(t, report.Folder, "SELECT seq = (SELECT max(id) FROM messages) FROM sqlite_sequence WHERE name = 'messages'"), []string{"1"})
			if len(report.Missing) > 0 || old[1] == '9' && len(report.Dropped) == 0 {
				t.Errorf("%+v", report)
			}
		})
	}
}

func TestTheDefaultIsTheLatestCompleteSnapshot(t *testing.T) {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	id := store.Chat("Pears", "a", "b")
	r.take()
	store.Turn(id, "c", "d")
	r.Take(importer.Options{Probe: true})
	report := r.restore(restore.Options{})
	if sameLines(t, column(t, report.Folder, family), []string{id + " Pears a/b 1"}); report.Snapshot.Number != 1 || report.Later != 2 {
		t.Errorf("%+v", report)
	}
	sameLines(t, dump(t, r.restore(restore.Options{Snapshot: 2}).Folder, false), dump(t, r.Dir, true))
}
