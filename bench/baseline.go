package main

import (
	"errors"
	"os"
	"path/filepath"
)

// Paths are relative to the rig, so that none needs escaping.
const (
	storeURI    = "file:goose/data/sessions/sessions.db?mode=ro"
	baselineDir = "baseline"
	indexSQL    = `PRAGMA journal_mode = OFF;
		ATTACH '` + storeURI + `' AS goose;
		CREATE VIRTUAL TABLE words USING fts5(text, content = '');
		INSERT INTO words (rowid, text)
		SELECT message.id, (
			SELECT group_concat(coalesce(
				value ->> '$.text', value ->> '$.thinking',
				value ->> '$.toolCall.value.arguments', value ->> '$.toolResult.value.content[0].text'), ' ')
			FROM json_each(message.content_json))
		FROM goose.messages AS message;`
)

var errNoDatabase = errors.New("needs a sessions.db")

// baseline is the archive that one could make with C tools: a consistent copy of the store,
// compressed, and a full-text index of the text that hansard indexes. Its time is T.
func baseline(r *rig) (total sample, err error) {
	if !r.hasDatabase() {
		return total, errNoDatabase
	}
	dir := filepath.Join(r.dir, baselineDir)
	must(errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)))
	for _, step := range [][]string{
		{"sqlite3", storeURI, "VACUUM INTO '" + baselineDir + "/snapshot.db'"},
		{"zstd", "-q", "-3", "-T0", "--rm", baselineDir + "/snapshot.db"},
		{"sqlite3", "file:" + baselineDir + "/fts.db", indexSQL},
	} {
		s, err := r.meter(step[0], step[1:]...)
		if err != nil {
			return total, err
		}
		total.time, total.peak, total.written = total.time+s.time, max(total.peak, s.peak), total.written+s.written
	}
	total.note = "leaves a snapshot of " + bytesText(sizeOf(filepath.Join(dir, "snapshot.db.zst"))) +
		" and an index of " + bytesText(sizeOf(filepath.Join(dir, "fts.db")))
	return total, os.RemoveAll(dir)
}
