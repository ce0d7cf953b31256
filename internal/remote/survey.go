package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"hansard/archive"
)

const (
	// machineLength is that of a writer's id, which names a machine's folder.
	machineLength = 16
	// overlap is how many known objects a listing goes back, to notice one lost or written twice.
	overlap = 32
	// maxFetched bounds the bytes that a survey keeps for the pull.
	maxFetched = 32 << 20
	// maxGap bounds the missing objects that are named one by one, since a number in a name can be anything.
	maxGap = 1000
)

var errMissing = errors.New("is missing")

// survey brings the journal up to date with the remote, by one listing for each machine and the manifests of new objects.
func (s *run) survey(listAll bool) error {
	machines, err := s.machines()
	if err != nil {
		return err
	}
	known := map[string][]object{}
	for _, o := range s.journal.sorted() {
		known[o.Machine] = append(known[o.Machine], o)
	}
	from := func(machine string) int64 {
		if listAll {
			return 1
		}
		return max(1, firstGap(known[machine])-overlap)
	}
	var unknown []objectID
	s.last, s.listedAll = map[string]int64{}, listAll
	maps.DeleteFunc(s.faulty, func(_ objectID, fault error) bool { return errors.Is(fault, errMissing) })
	err = parallel(s.ctx, machines, concurrentRequests, func(ctx context.Context, machine string) ([]objectID, error) {
		return s.store.objects(ctx, machine, from(machine))
	}, func(machine string, listed []objectID, err error) error {
		if err == nil {
			unknown = append(unknown, s.compareListing(machine, from(machine), known[machine], listed)...)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.learn(unknown)
}

// machines returns whose objects matter. A machine that cannot pull needs only those that may hold its own logs.
func (s *run) machines() ([]string, error) {
	machines := map[string]bool{s.local.writer: true}
	for id := range s.local.logs {
		machines[id.Writer] = !s.keys.canRead()
	}
	for id := range s.journal.objects {
		machines[id.Machine] = true
	}
	if s.keys.canRead() {
		names, err := s.store.list(s.ctx, machinesFolder, "")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			machine, isFolder := strings.CutSuffix(name, "/")
			machines[machine] = machines[machine] || isFolder
		}
	}
	maps.DeleteFunc(machines, func(machine string, wanted bool) bool { return !wanted || !isHex(machine, machineLength) })
	return slices.Sorted(maps.Keys(machines)), nil
}

// firstGap returns the lowest number that none of a machine's objects, in order, has.
func firstGap(objects []object) int64 {
	gap := int64(1)
	for _, o := range objects {
		if o.Number == gap {
			gap++
		}
	}
	return gap
}

// objects lists a machine's objects from a number on. It passes over files that hansard did not name, such as a file manager's.
func (c *connection) objects(ctx context.Context, machine string, from int64) (ids []objectID, err error) {
	after := ""
	if from > 1 {
		after = fmt.Sprintf("%0*d", numberDigits, from)
	}
	names, err := c.list(ctx, machineFolder(machine), after)
	for _, name := range names {
		if id, ok := parseObjectID(machine, name); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// compareListing notes which objects were replaced and which are missing, and returns the new ones.
func (s *run) compareListing(machine string, from int64, known []object, listed []objectID) (unknown []objectID) {
	present, taken := map[objectID]bool{}, map[int64]bool{}
	for _, id := range listed {
		present[id], taken[id.Number], s.last[machine] = true, true, max(s.last[machine], id.Number)
		if _, isKnown := s.journal.objects[id]; !isKnown {
			unknown = append(unknown, id)
		}
	}
	named := map[int64]bool{}
	for _, o := range known {
		named[o.Number], s.last[machine] = true, max(s.last[machine], o.Number)
		if o.Number >= from && !taken[o.Number] {
			s.faulty[o.objectID] = errMissing
		} else if o.Number >= from && !present[o.objectID] {
			s.journal.drop(o.objectID)
		}
	}
	for number, gaps := from, 0; number < s.last[machine] && gaps < maxGap; number++ {
		if !taken[number] && !named[number] {
			s.faulty[objectID{slot: slot{machine, number}}] = errMissing
			gaps++
		}
	}
	return unknown
}

// learn reads the manifests of new objects.
func (s *run) learn(ids []objectID) error {
	var learned []object
	kept := 0
	err := parallel(s.ctx, ids, concurrentRequests, func(ctx context.Context, id objectID) ([]byte, error) {
		return s.store.get(ctx, id.String(), maxHead)
	}, func(id objectID, start []byte, err error) error {
		s.progress("Listing", len(learned), len(ids))
		whole := len(start) < maxHead
		if err == nil && whole {
			err = id.check(start)
		}
		var o object
		if err == nil {
			o, err = s.keys.readManifest(id, start)
		}
		if err != nil {
			return s.excuse(id, err)
		}
		if learned = append(learned, o); whole && kept < maxFetched {
			s.fetched[id], kept = start, kept+cap(start)
		}
		return nil
	})
	// The journal must not have a double's objects before this home has stepped aside, or they would pass for its own.
	if err := s.secedeIfDoubled(learned); err != nil {
		return err
	}
	for _, o := range learned {
		s.journal.add(o)
	}
	return errors.Join(err, s.saveJournal())
}

// excuse notes an error that is the fault of one object, and returns any other.
func (s *run) excuse(id objectID, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		err = errMissing
	} else if newer, ok := errors.AsType[*archive.NewerFormatError](err); ok {
		err = fmt.Errorf("has archive format %d, which this hansard cannot read: upgrade hansard", newer.Format)
	} else if !errors.Is(err, errAltered) {
		return err
	}
	s.faulty[id] = err
	return nil
}

func (s *run) sortedFaulty() []objectID {
	return slices.SortedFunc(maps.Keys(s.faulty), objectID.compare)
}

func (s *run) reportFaulty() {
	for _, id := range s.sortedFaulty() {
		s.problem(id.name(), s.faulty[id].Error())
	}
}

// name is the object's, or as much of it as is known.
func (id objectID) name() string {
	if id.Sum == "" {
		return id.slot.String() + "-*"
	}
	return id.String()
}
