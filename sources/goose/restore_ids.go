package goose

import (
	"path/filepath"
	"strconv"
	"strings"

	"hansard/internal/raw"
	"hansard/sources"
)

// longestFileName is the limit of the common file systems, in bytes.
const longestFileName = 255

// assignIDs gives each session of a form its id in the new store: its own, unless that is among the
// used ones, an earlier session has it, or it cannot name a file. Other sessions get "".
func assignIDs(sessions []sources.Saved, form sources.Form, used []string) []string {
	given, known := map[string]bool{}, knownIDs{ids: map[string]bool{}, highest: map[string]uint64{}}
	for _, id := range used {
		given[id] = true
		known.add(id)
	}
	for _, session := range sessions {
		known.add(session.ID)
	}
	ids := make([]string, len(sessions))
	for i, session := range sessions {
		if session.Form != form {
			continue
		}
		id := session.ID
		if given[id] {
			id = known.next(id)
		}
		if form == sources.File && !isFileName(id+legacySuffix) {
			id = known.next("restored")
		}
		ids[i], given[id] = id, true
	}
	return ids
}

func isFileName(name string) bool {
	return filepath.IsLocal(name) && filepath.Base(name) == name && len(name) <= longestFileName && !strings.Contains(name, "\x00")
}

// knownIDs finds free ids as Goose does: the day, and one more than that day's highest number.
type knownIDs struct {
	ids     map[string]bool
	highest map[string]uint64
}

func splitID(id string) (stem string, number uint64) {
	if i := strings.LastIndexByte(id, '_'); i >= 0 {
		if number, err := strconv.ParseUint(id[i+1:], 10, 31); err == nil {
			return id[:i], number
		}
	}
	return id, 0
}

func (k knownIDs) add(id string) {
	stem, number := splitID(id)
	k.ids[id], k.highest[stem] = true, max(k.highest[stem], number)
}

func (k knownIDs) next(like string) string {
	stem, _ := splitID(like)
	for {
		k.highest[stem]++
		if id := stem + "_" + strconv.FormatUint(k.highest[stem], 10); !k.ids[id] {
			k.ids[id] = true
			return id
		}
	}
}

// lineage has, for each id, the sessions that owned it.
type lineage map[string][]owner

type owner struct {
	created int64
	newID   string
}

func newLineage(sessions []sources.Saved, ids []string) lineage {
	owners := lineage{}
	for i, session := range sessions {
		if session.Form == sources.Database {
			owners[session.ID] = append(owners[session.ID], owner{createdAt(session.Key), ids[i]})
		}
	}
	return owners
}

func createdAt(key sources.Key) int64 { return timeOf(raw.TextValue(key.Created)).Unix() }

// parent returns the new id of whoever owned an id when the child was made.
func (l lineage) parent(id string, child sources.Key) string {
	latest, born := owner{created: -1 << 63, newID: id}, createdAt(child)
	for _, candidate := range l[id] {
		if candidate.created <= born && candidate.created > latest.created {
			latest = candidate
		}
	}
	return latest.newID
}
