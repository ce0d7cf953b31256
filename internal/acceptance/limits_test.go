package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/raw"
)

func counting(n int) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) ", n)
}

// withoutIndexes makes a quarter of a million rows quick to insert.
func withoutIndexes(s *goosetest.Store) {
	for _, name := range s.Strings("SELECT name FROM sqlite_schema WHERE type = 'index' AND sql NOT NULL AND name != 'idx_messages_session'") {
		s.Exec("DROP INDEX " + name)
	}
}

func addRows(s *goosetest.Store, id string, n int) {
	s.Exec(counting(n)+"INSERT INTO messages (session_id, role, content_json, created_timestamp) SELECT ?, 'user', '[]', i FROM n", id)
}

// inflate gives a session's rows columns of zeros that take no room on disk, by putting a view in the table's place.
func inflate(s *goosetest.Store, id string, sizes ...int) {
	columns := ""
	for i, size := range sizes {
		columns += fmt.Sprintf(", zeroblob(iif(session_id = '%s', %d, 0)) AS padding%d", id, size, i)
	}
	s.Exec("ALTER TABLE messages RENAME TO stored; CREATE VIEW messages AS SELECT id AS rowid, *" + columns + " FROM stored")
}

func legacy(s *goosetest.Store, text string, size int64) {
	path := filepath.Join(s.Dir, "bad.jsonl")
	must.Do(os.WriteFile(path, []byte(text), 0o600))
	must.Do(os.Truncate(path, max(size, int64(len(text)))))
}

const legacyHeader = `{"working_dir":"/home/dev/shop","message_count":1}` + "\n"

var deep = strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)

func addContent(content string) func(*goosetest.Store, string) {
	return func(s *goosetest.Store, id string) {
		s.Exec("INSERT INTO messages (session_id, role, content_json, created_timestamp) VALUES (?, 'user', ?, 1)", id, content)
	}
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestInputPastALimitIsSkippedByName(t *testing.T) {
	const tooDeep = "nested deeper than the limit"
	for name, test := range map[string]struct {
		spoil func(s *goosetest.Store, id string)
		cause string
	}{
		"rows":         {func(s *goosetest.Store, id string) { withoutIndexes(s); addRows(s, id, raw.MaxSessionRows) }, "250000 rows in one session"},
		"session size": {func(s *goosetest.Store, id string) { addRows(s, id, 1024); inflate(s, id, 1<<20) }, "1 GiB in one session"},
		"value size":   {func(s *goosetest.Store, id string) { inflate(s, id, raw.MaxRowBytes+1) }, "256 MiB in one row"},
		"file size":    {func(s *goosetest.Store, _ string) { legacy(s, legacyHeader, raw.MaxSessionBytes+1) }, "1 GiB in one session"},
		"line size":    {func(s *goosetest.Store, _ string) { legacy(s, legacyHeader, raw.MaxSessionBytes) }, "256 MiB in one row"},
		"lines": {func(s *goosetest.Store, _ string) {
			legacy(s, legacyHeader+strings.Repeat("{}\n", raw.MaxSessionRows+1), raw.MaxRowBytes)
		}, "250000 rows in one session"},
		"deep content":   {addContent(deep), tooDeep},
		"deep arguments": {addContent(`[{"type":"toolRequest","id":"a","toolCall":{"status":"success","value":{"name":"x","arguments":` + deep + `}}}]`), tooDeep},
		"deep result":    {addContent(`[{"type":"toolResponse","id":"a","toolResult":{"status":"success","value":{"structuredContent":{"a":` + deep + `}}}}]`), tooDeep},
		"deep objects":   {addContent(`[` + strings.Repeat(`{"Text":`, 100_000) + `1` + strings.Repeat(`}`, 100_000) + `]`), tooDeep},
		"deep line":      {func(s *goosetest.Store, _ string) { legacy(s, legacyHeader+`{"role":"user","content":`+deep+"}\n", 0) }, tooDeep},
		"deep header":    {func(s *goosetest.Store, _ string) { legacy(s, `{"working_dir":"/","recipe":`+deep+"}\n", 0) }, tooDeep},
		"deep file":      {func(s *goosetest.Store, _ string) { legacy(s, deep, 0) }, tooDeep},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			store := goosetest.Create(t, r.Dir)
			store.Chat("Sound", "quince", "reply")
			test.spoil(store, store.Chat("Spoilt", "prompt", "reply"))
			before := allocated()
			report := r.take(false)
			if used := allocated() - before; used > 128<<20 {
				t.Errorf("the import allocated %d MiB", used>>20)
			}
			if len(report.Skipped) != 1 || !strings.Contains(report.Skipped[0].Reason, test.cause) || len(r.Hits("quince")) != 1 {
				t.Errorf("want one skip for %q and the sound session found, got %+v", test.cause, report)
			}
		})
	}
}

func TestTooManySessionsAreRefusedAndRemoveNothing(t *testing.T) {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	store.Chat("Sound", "quince", "reply")
	r.take(false)
	withoutIndexes(store)
	store.Exec(counting(raw.MaxSessions) + "INSERT INTO sessions (id, working_dir) SELECT i, '' FROM n")
	before := allocated()
	err := r.take(false).Failure()
	if used := allocated() - before; used > 128<<20 {
		t.Errorf("the import allocated %d MiB", used>>20)
	}
	if list := r.All(); err == nil || !strings.Contains(err.Error(), "250000 sessions") || len(list) != 1 || list[0].RemovedAtSource {
		t.Errorf("got %v and %+v", err, list)
	}
}

// Goose opens a session whose side columns are unreadable, so hansard does too.
func TestDeepSettingsCostNothingElse(t *testing.T) {
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	store.Chat("Deep", "quince", "reply")
	store.Exec("UPDATE sessions SET extension_data = ?1, recipe_json = ?1, user_recipe_values_json = ?1, model_config_json = ?1", `{"a":`+deep+`,"envs":{}}`)
	store.Exec("UPDATE messages SET metadata_json = ?", deep)
	if report := r.take(false); report.Added != 1 || len(r.Hits("quince")) != 1 {
		t.Errorf("%+v", report)
	}
}
