package archive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hansard/internal/durable"
	"hansard/internal/raw"
)

// scarLength is how many zero bytes stand for a damaged part in a rewritten log, which so stays known as damaged.
const scarLength = 8

// Edit changes a log's records on their way into its next generation. Either function may be nil.
type Edit struct {
	Row     func(raw.Row) (edited raw.Row, keep bool)
	Session func(SessionRecord) (edited SessionRecord, keep bool)
}

// Opaque reports, after Replay, whether the file has bytes that cannot be read and so could hold anything.
func (l *Log) Opaque() bool {
	return slices.ContainsFunc(append(slices.Clip(l.Damage), Span{l.Length, l.Size}), func(part Span) bool {
		from, to := min(part.From, l.Size), min(part.To, l.Size)
		return from < to && len(bytes.Trim(l.data[from:to], "\x00")) > 0
	})
}

func (a Archive) rewritingFolder() string { return filepath.Join(a.Home, "rewriting") }

// draftPath is where a log's replacement is written first.
func (a Archive) draftPath(id LogID) (string, error) {
	return filepath.Join(a.rewritingFolder(), id.Writer+id.Name), os.MkdirAll(a.rewritingFolder(), 0o700)
}

// Rewrite replaces a log, not yet replayed, by its next generation, in one step that survives a crash.
// Revisions, snapshots and rows keep their numbers. The caller holds the lock.
func (a Archive) Rewrite(ctx context.Context, old *Log, header Header, edit Edit) error {
	path, err := a.draftPath(old.ID)
	if err != nil {
		return err
	}
	fresh := &Log{path: path, lists: map[string][]int32{}}
	header.Generation, header.Edition = max(1, header.Generation)+1, randomID()
	r := &rewrite{
		old: old, fresh: fresh, out: fresh.beginWrite(header), edit: edit,
		dropped: map[rowNumber]bool{}, values: map[[sha256.Size]byte]valueRef{},
	}
	r.out.fail(old.Replay(ctx, Visitor{Row: r.row, Commit: r.commit, Snapshot: r.snapshot}))
	r.scar()
	if err := fresh.endWrite(r.out); err != nil {
		return err
	}
	if err := durable.Flush([]string{fresh.path}); err != nil {
		return err
	}
	if err := os.Rename(fresh.path, old.path); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(old.path))
}

type rowNumber struct {
	table  string
	number int32
}

type rewrite struct {
	old, fresh    *Log
	out           *output
	edit          Edit
	before, after Digests
	dropped       map[rowNumber]bool
	values        map[[sha256.Size]byte]valueRef
	last          rowNumber
	// scarred is the last damage that the new log stands for.
	scarred Span
}

// scar marks the damage that the replay has met since the last call.
func (r *rewrite) scar() {
	if n := len(r.old.Damage); n > 0 && r.old.Damage[n-1] != r.scarred {
		r.scarred = r.old.Damage[n-1]
		r.out.endFrame()
		r.out.packed, r.out.offset = append(r.out.packed, make([]byte, scarLength)...), r.out.offset+scarLength
	}
}

func (r *rewrite) row(stored StoredRow) {
	r.scar()
	r.before.Add(stored)
	this, keep := rowNumber{stored.Table, stored.Number}, true
	if r.edit.Row != nil {
		stored.Row, keep = r.edit.Row(stored.Row)
	}
	if !keep {
		r.dropped[this] = true
		return
	}
	r.after.Add(stored)
	if this.number != r.last.number+1 {
		r.out.layout = nil // only a columns record can skip numbers
	}
	r.last = this
	at, column := r.out.beginRow(stored.Row, stored.Number), -1
	r.out.writeRow(stored.Row, func(value raw.Value) (valueRef, bool) {
		if column++; !isShared(value) {
			return valueRef{}, false
		}
		sum := sha256.Sum256(raw.Bytes(value.Text))
		ref, found := r.values[sum]
		if !found {
			r.values[sum] = valueRef{at, column}
		}
		return ref, found
	})
}

func (r *rewrite) commit(commit Commit, tables []TableRows) {
	if r.scar(); commit.Salvaged {
		return
	}
	fingerprint, _ := r.before.Fingerprint(tables)
	lists, kept := map[string][]int32{}, []TableRows{}
	commit.Tables, r.fresh.Damage = []RowList{}, r.old.Damage
	for _, table := range tables {
		table.Numbers = slices.DeleteFunc(slices.Clone(table.Numbers), func(n int32) bool { return r.dropped[rowNumber{table.Table, n}] })
		if len(table.Numbers) > 0 {
			lists[table.Table], kept = table.Numbers, append(kept, table)
			commit.Tables = append(commit.Tables, r.fresh.describe(table.Table, table.Numbers))
		}
	}
	// A revision that did not match its fingerprint must not come out looking sound.
	if fingerprint == commit.Fingerprint {
		commit.Fingerprint, _ = r.after.Fingerprint(kept)
	}
	r.fresh.lists = lists
	writeRecord(r.out, typeCommit, commit)
	r.out.endFrame()
}

func (r *rewrite) snapshot(snapshot Snapshot) {
	r.scar()
	for _, session := range snapshot.Sessions {
		keep := true
		if r.edit.Session != nil {
			session, keep = r.edit.Session(session)
		}
		if keep {
			r.out.makeRoom(0)
			writeRecord(r.out, typeSession, session)
		}
	}
	writeRecord(r.out, typeSnapshot, snapshot)
	r.out.endFrame()
}

// Remove deletes forgotten logs for good, and whatever an interrupted rewrite left. The caller holds the lock.
func (a Archive) Remove(logs []LogID) error {
	for _, id := range logs {
		if err := os.Remove(a.Path(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := durable.SyncDir(filepath.Dir(a.Path(id))); err != nil {
			return err
		}
	}
	return os.RemoveAll(a.rewritingFolder())
}
