package restore_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/must"
	"hansard/internal/restore"
	"hansard/internal/sqlfile"
)

type rig struct{ *archivetest.Rig }

func newRig(t *testing.T) *rig {
	t.Parallel()
	return &rig{archivetest.New(t)}
}

// take imports, and returns the number of the latest snapshot.
func (r *rig) take() int {
	r.Take(importer.Options{Force: true})
	list := r.store().List()
	return list[len(list)-1].Number
}

func (r *rig) store() restore.Store {
	return must.Get(restore.Stores(r.T.Context(), r.Logs(), r.Sources))[0]
}

func (r *rig) restore(options restore.Options) *restore.Report {
	options.To = filepath.Join(r.T.TempDir(), "restored")
	return must.Get(r.store().Restore(r.T.Context(), options))
}

// log returns the path of the first log that a session's id had.
func (r *rig) log(id string) string {
	store := r.store()
	records := store.SessionsAt(len(store.Snapshots) - 1)
	record := records[slices.IndexFunc(records, func(record archive.SessionRecord) bool { return record.Key.ID == id })]
	return r.Logs().Path(archive.LogID{Writer: store.ID.Writer, Name: record.Log})
}

// column answers a query on a copy of a folder's database.
func column(t *testing.T, folder, query string) []string {
	db := openCopy(t, folder)
	defer db.Close()
	return strs(db, query)
}

func openCopy(t *testing.T, folder string) *sql.DB {
	aside := t.TempDir()
	must.Do(os.CopyFS(aside, os.DirFS(folder)))
	return must.Get(sql.Open("sqlite", sqlfile.URI(filepath.Join(aside, "sessions.db"), "")))
}

func strs(db *sql.DB, query string, args ...any) (values []string) {
	rows := must.Get(db.Query(query, args...))
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		must.Do(rows.Scan(&values[len(values)-1]))
	}
	return must.Get(values, rows.Err())
}

// dump is a store as sorted lines: its schema, each row with its types, and each legacy file.
// With blank it is what a restore should give: credentials aside, and no file that is no session.
func dump(t *testing.T, folder string, blank bool) (lines []string) {
	for _, path := range must.Get(filepath.Glob(filepath.Join(folder, "*.jsonl"))) {
		if data := must.Get(os.ReadFile(path)); !blank || len(data) > 0 && filepath.Base(path) != "foreign.jsonl" {
			lines = append(lines, fmt.Sprintf("%s %q", filepath.Base(path), data))
		}
	}
	db := openCopy(t, folder)
	defer db.Close()
	lines = append(lines, strs(db, "SELECT concat_ws(' ', type, name, tbl_name, sql) FROM sqlite_schema")...)
	for _, table := range strs(db, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
		columns := strs(db, "SELECT name FROM pragma_table_info(?)", table)
		rows := must.Get(db.Query(`SELECT +"` + strings.Join(columns, `", +"`) + `" FROM ` + sqlfile.Quote(table)))
		for rows.Next() {
			values, targets := make([]any, len(columns)), make([]any, len(columns))
			for i := range values {
				targets[i] = &values[i]
			}
			must.Do(rows.Scan(targets...))
			line := table
			for i, value := range values {
				if text, isText := value.(string); isText && table == "sessions" && strings.Contains(text, `"envs"`) {
					value = settings(text, blank)
				}
				line += fmt.Sprintf(" %s=%T:%#v", columns[i], value, value)
			}
			lines = append(lines, line)
		}
		must.Do(rows.Err())
	}
	slices.Sort(lines)
	return lines
}

func settings(text string, blank bool) string {
	var tree any
	if json.Unmarshal([]byte(text), &tree) != nil {
		before, _, _ := strings.Cut(text, "envs")
		return before
	}
	var walk func(node any, secret bool)
	walk = func(node any, secret bool) {
		list, _ := node.([]any)
		for _, item := range list {
			walk(item, false)
		}
		object, _ := node.(map[string]any)
		for key, value := range object {
			if walk(value, key == "envs" || key == "headers"); secret && blank {
				object[key] = ""
			}
		}
	}
	walk(tree, false)
	return string(must.Get(json.Marshal(tree)))
}

func sameLines(t *testing.T, got, want []string) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	t.Errorf("%d lines, want %d", len(got), len(want))
	for label, pair := range map[string][2][]string{"extra": {got, want}, "missing": {want, got}} {
		for _, line := range pair[0] {
			if !slices.Contains(pair[1], line) {
				t.Errorf("%s: %.900s", label, line)
			}
		}
	}
}
