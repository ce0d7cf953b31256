package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"hansard/internal/durable"
)

const journalSuffix = ".objects"

// journal lists the objects that the store has confirmed or shown, a line each. The acknowledged
// offsets follow from it. It only saves requests: whatever it lacks is read from the remote again.
type journal struct {
	path    string
	objects map[objectID]object
	// unsaved are to be appended, unless the whole file is stale.
	unsaved []object
	stale   bool
}

func readJournal(path string) (*journal, error) {
	j := &journal{path: path, objects: map[objectID]object{}}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		var o object
		if json.Unmarshal(line, &o) == nil && bytes.HasSuffix(line, []byte("\n")) && isHex(o.Machine, machineLength) && (manifest{Pieces: o.Pieces}).check(slot{}) == nil {
			j.objects[o.objectID] = o
		} else {
			j.stale = true
		}
	}
	return j, nil
}

func (j *journal) add(o object) { j.objects[o.objectID], j.unsaved = o, append(j.unsaved, o) }

func (j *journal) drop(id objectID) {
	delete(j.objects, id)
	j.stale = true
}

// sorted returns the objects in the order in which each machine wrote them.
func (j *journal) sorted() []object {
	return slices.SortedFunc(maps.Values(j.objects), func(a, b object) int { return a.compare(b.objectID) })
}

func (id objectID) compare(other objectID) int {
	return cmp.Or(cmp.Compare(id.Machine, other.Machine), cmp.Compare(id.Number, other.Number), cmp.Compare(id.Sum, other.Sum))
}

func (j *journal) save() error {
	unsaved, stale := j.unsaved, j.stale
	j.unsaved, j.stale = nil, false
	if stale {
		return durable.WriteFile(j.path, encodeLines(j.sorted()))
	} else if len(unsaved) == 0 {
		return nil
	}
	file, err := os.OpenFile(j.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(encodeLines(unsaved))
	return errors.Join(err, file.Close())
}

func encodeLines(objects []object) (text []byte) {
	for _, o := range objects {
		line, _ := json.Marshal(o) // strings and numbers
		text = append(append(text, line...), '\n')
	}
	return text
}
