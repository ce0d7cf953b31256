package archive

import (
	"context"
	"maps"
	"slices"
	"time"

	"hansard/internal/raw"
)

const (
	// shareFrom is the size from which a value is stored once in a log and then referred to.
	shareFrom = 128
	// shortList is how many runs a commit may spell out, so as not to depend on the commit before.
	shortList = 16
)

// Pending is a state of a session that is about to be appended to its log.
type Pending struct {
	// Release has Commit empty the state's rows as it writes them, so that a large session leaves memory as its index grows.
	Release bool

	log   *Log
	state raw.State
	visit Visitor
	// rows has the numbers of the log's rows that the state has too, and values the same for large values.
	rows   map[raw.Digest][]int32
	values map[string]*valueRef
}

// Prepare replays the log, as Replay does, and learns what it already holds of state.
func (l *Log) Prepare(ctx context.Context, state raw.State, visit Visitor) (*Pending, error) {
	p := &Pending{log: l, state: state, visit: visit}
	if l.Length == 0 {
		return p, nil
	}
	p.rows, p.values = make(map[raw.Digest][]int32, len(state.Rows)), make(map[string]*valueRef, len(state.Rows))
	for i, row := range state.Rows {
		p.rows[state.Digests[i]] = nil
		for _, value := range row.Values {
			if isShared(value) {
				p.values[value.Text] = &valueRef{column: -1}
			}
		}
	}
	var hasher raw.Hasher
	watching := visit
	watching.Row = func(row StoredRow) {
		digest := hasher.Digest(row.Row)
		if numbers, wanted := p.rows[digest]; wanted {
			p.rows[digest] = append(numbers, row.Number)
		}
		if visit.Row != nil {
			visit.Row(row)
		}
	}
	err := (&replay{Log: l, visit: watching, inline: p.noteValue}).run(ctx)
	// A head that claims this state without having its rows was altered under sound checksums.
	if l.Head.Fingerprint == state.Fingerprint && slices.ContainsFunc(state.Digests, func(d raw.Digest) bool { return len(p.rows[d]) == 0 }) {
		l.noteDamage(l.Length, l.Length)
	}
	return p, err
}

func isShared(value raw.Value) bool { return value.Kind == raw.Text && len(value.Text) >= shareFrom }

func (p *Pending) noteValue(value raw.Value, at valueRef) {
	if isShared(value) {
		if ref := p.values[value.Text]; ref != nil && ref.column < 0 {
			*ref = at
		}
	}
}

func (p *Pending) storedValue(value raw.Value) (valueRef, bool) {
	if isShared(value) {
		if ref := p.values[value.Text]; ref != nil && ref.column >= 0 {
			return *ref, true
		}
	}
	return valueRef{}, false
}

// Changed reports whether the state differs from the head, or would make damage good.
func (p *Pending) Changed() bool {
	return p.log.Head.Fingerprint != p.state.Fingerprint || p.log.Damaged()
}

// Commit appends the state as a revision, numbered above after if damage hides that many, and gives
// the visitor its new rows and its commit. header is written if the log has none. Nothing is flushed.
func (p *Pending) Commit(ctx context.Context, header Header, after int, at time.Time) error {
	l := p.log
	out := l.beginWrite(header)
	lists := map[string][]int32{}
	for i, row := range p.state.Rows {
		if out.fail(ctx.Err()); out.err != nil {
			break
		}
		lists[row.Table] = append(lists[row.Table], p.place(out, row, p.state.Digests[i]))
		if p.Release {
			p.state.Rows[i] = raw.Row{}
		}
	}
	commit := Commit{
		Revision: max(l.Head.Revision, after) + 1, Time: at.UTC().Truncate(time.Second),
		Fingerprint: p.state.Fingerprint, Mends: l.Damaged(), Tables: []RowList{},
	}
	for _, table := range slices.Sorted(maps.Keys(lists)) {
		commit.Tables = append(commit.Tables, l.describe(table, lists[table]))
	}
	writeRecord(out, typeCommit, commit)
	if err := l.endWrite(out); err != nil {
		return err
	}
	l.Mended = len(l.Damage)
	l.advance(commit, lists, p.visit)
	return nil
}

// place returns the number of a row, writing it if the log lacks it.
func (p *Pending) place(out *output, row raw.Row, digest raw.Digest) int32 {
	if numbers := p.rows[digest]; len(numbers) > 0 {
		p.rows[digest] = numbers[1:]
		return numbers[0]
	}
	number := p.log.next[row.Table]
	p.log.next[row.Table]++
	at := out.beginRow(row, number)
	if p.visit.Row != nil {
		p.visit.Row(StoredRow{Row: row, Number: number, At: at})
	}
	out.writeRow(row, p.storedValue)
	return number
}

func (l *Log) describe(table string, numbers []int32) RowList {
	whole := RowList{Table: table, Add: runs(numbers)}
	if len(whole.Add) <= shortList || len(l.Damage) > 0 {
		return whole
	}
	keep := commonPrefix(l.lists[table], numbers)
	return RowList{Table: table, Keep: keep, Add: runs(numbers[keep:])}
}

func runs(numbers []int32) [][2]int32 {
	runs := [][2]int32{}
	for _, number := range numbers {
		if last := len(runs) - 1; last >= 0 && runs[last][0]+runs[last][1] == number {
			runs[last][1]++
		} else {
			runs = append(runs, [2]int32{number, 1})
		}
	}
	return runs
}

func (l *Log) beginWrite(header Header) *output {
	out := newOutput(l.path, l.Length)
	if l.Header.Format == 0 || l.Length == 0 {
		header.Format, header.Generation = Format, max(1, header.Generation)
		l.Header = header
		writeRecord(out, typeHeader, header)
		out.endFrame()
	}
	return out
}

func (l *Log) endWrite(out *output) error {
	length, err := out.close()
	if err == nil {
		l.Length, l.Size = length, length
	}
	return err
}

// Resume returns a store's log as last seen, without reading it. Only AppendSnapshot may follow.
func (a Archive) Resume(id LogID, header Header, length int64) *Log {
	return &Log{ID: id, Header: header, Size: length, Length: length, path: a.Path(id)}
}

// AppendSnapshot records a snapshot in a store's log. header is written if the log has none. Nothing is flushed.
func (l *Log) AppendSnapshot(header Header, snapshot Snapshot) error {
	out := l.beginWrite(header)
	for _, session := range snapshot.Sessions {
		out.makeRoom(0)
		writeRecord(out, typeSession, session)
	}
	writeRecord(out, typeSnapshot, snapshot)
	return l.endWrite(out)
}
