package archive

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"hansard/internal/raw"
)

// StoredRow is a row in a log. Rows are numbered from 0 within each table.
type StoredRow struct {
	raw.Row
	Number int32
	At     Location
}

// TableRows are a table's row numbers in a revision. The first Kept are as in the revision before.
// Neither the log nor a visitor changes Numbers afterwards.
type TableRows struct {
	Table   string
	Numbers []int32
	Kept    int
}

// Visitor receives a log's records in order, on the caller's goroutine. Any of its functions may be nil.
// A revision can list rows that were never visited: those are lost to damage.
type Visitor struct {
	// Row may set IsJSON on the values. What it keeps of them pins a whole frame.
	Row      func(StoredRow)
	Commit   func(Commit, []TableRows)
	Snapshot func(Snapshot)
}

// maxListed bounds the rows of one revision, so that a few bytes cannot make a reader allocate
// much. A store's own tables can be longer than a session's.
func (l *Log) maxListed() int {
	if l.ID.IsStore() {
		return 1 << 24
	}
	return 4 * raw.MaxSessionRows
}

type replay struct {
	*Log
	visit Visitor
	// inline is called for each value that a row holds itself.
	inline   func(raw.Value, valueRef)
	unlisted map[string][]int32
	hurt     bool
	sessions []SessionRecord
}

// Replay visits everything that can be read of the log, once. Damage is noted in the Log and is no error.
func (l *Log) Replay(ctx context.Context, visit Visitor) error {
	return (&replay{Log: l, visit: visit}).run(ctx)
}

func (r *replay) run(ctx context.Context) error {
	r.unlisted = map[string][]int32{}
	for offset := int64(0); offset < min(r.Size, r.Length); {
		if err := ctx.Err(); err != nil {
			return err
		}
		frame, next := r.nextFrame(offset)
		if frame == nil {
			r.damage(offset, min(next, r.Length))
		} else if err := r.records(frame); err != nil {
			return err
		}
		offset = next
	}
	if r.Size < r.Length {
		r.damage(r.Size, r.Length)
	}
	r.salvage(nil)
	return nil
}

func (r *replay) damage(from, to int64) {
	r.hurt = true
	r.noteDamage(from, to)
}

func (r *replay) records(frame *frame) error {
	for i, line := range frame.lines {
		var err error
		if line.layout != nil {
			r.row(line, Location{Frame: frame.offset, Line: int32(i)})
			continue
		}
		switch line.kind() {
		case typeHeader:
			if err := r.readHeader(line); err != nil {
				return err
			}
		case typeRow:
			err = errBadRow
		case typeCommit:
			err = r.commit(line.text, frame.end)
		case typeSession:
			var session SessionRecord
			if err = json.Unmarshal(raw.Bytes(line.text), &session); err == nil {
				r.sessions = append(r.sessions, session)
			}
		case typeSnapshot:
			snapshot := Snapshot{Sessions: r.sessions}
			if err = json.Unmarshal(raw.Bytes(line.text), &snapshot); err == nil && r.visit.Snapshot != nil {
				r.visit.Snapshot(snapshot)
			}
			r.sessions = nil
		}
		if err != nil {
			r.damage(frame.offset, frame.end)
		}
	}
	return nil
}

// row leaves out a row whose value is lost with another frame. The revision that lists it then shows the loss.
func (r *replay) row(line line, at Location) {
	table := line.layout.Table
	r.next[table] = max(r.next[table], line.number+1)
	var referred []int
	values, err := parseValues(line.text, len(line.layout.Columns), func(column int, ref valueRef) (raw.Value, error) {
		referred = append(referred, column)
		return r.resolve(ref)
	})
	if err != nil {
		if len(r.Damage) == 0 {
			r.damage(at.Frame, at.Frame+1)
		}
		return
	}
	for column := 0; r.inline != nil && column < len(values); column++ {
		if !slices.Contains(referred, column) {
			r.inline(values[column], valueRef{at, column})
		}
	}
	r.unlisted[table] = append(r.unlisted[table], line.number)
	if r.visit.Row != nil {
		r.visit.Row(StoredRow{Row: raw.Row{Layout: line.layout, Values: values}, Number: line.number, At: at})
	}
}

func (r *replay) commit(text string, end int64) error {
	commit := Commit{End: end}
	if err := json.Unmarshal(raw.Bytes(text), &commit); err != nil {
		return err
	}
	lists, listed := make(map[string][]int32, len(commit.Tables)), 0
	for _, list := range commit.Tables {
		before := r.lists[list.Table]
		numbers := slices.Clip(before[:max(0, min(list.Keep, len(before)))])
		listed += len(numbers)
		for _, run := range list.Add {
			first, count := run[0], run[1]
			if listed += int(count); first < 0 || count < 0 || first > maxRowNumber || listed > r.maxListed() {
				return errBadRow
			}
			numbers = slices.Grow(numbers, int(count))
			for number := first; number < first+count; number++ {
				numbers = append(numbers, number)
			}
			r.next[list.Table] = max(r.next[list.Table], first+count)
		}
		lists[list.Table] = numbers
	}
	r.salvage(lists)
	if commit.Mends {
		r.Mended = len(r.Damage)
	}
	r.advance(commit, lists, r.visit)
	return nil
}

// salvage makes a revision of rows that were read since the last commit and whose own commit was lost.
func (r *replay) salvage(coming map[string][]int32) {
	unlisted, hurt := r.unlisted, r.hurt
	r.unlisted, r.hurt = map[string][]int32{}, false
	if !hurt {
		return
	}
	lists, stranded := maps.Clone(r.lists), false
	for table, numbers := range unlisted {
		listed := slices.Sorted(slices.Values(coming[table]))
		for _, number := range numbers {
			_, found := slices.BinarySearch(listed, number)
			stranded = stranded || !found
		}
		lists[table] = slices.Concat(lists[table], numbers)
	}
	if stranded {
		r.advance(Commit{Revision: r.Head.Revision + 1, Time: r.Head.Time, Salvaged: true}, lists, r.visit)
	}
}

// advance makes a revision the head.
func (l *Log) advance(commit Commit, lists map[string][]int32, visit Visitor) {
	for table := range l.lists {
		if _, still := lists[table]; !still {
			lists[table] = nil
		}
	}
	tables := make([]TableRows, 0, len(lists))
	for _, table := range slices.Sorted(maps.Keys(lists)) {
		tables = append(tables, TableRows{Table: table, Numbers: lists[table], Kept: commonPrefix(l.lists[table], lists[table])})
	}
	l.Head, l.lists = commit, lists
	if visit.Commit != nil {
		visit.Commit(commit, tables)
	}
}

func commonPrefix[T byte | int32](a, b []T) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
