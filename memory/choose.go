package memory

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hansard/internal/config"
	"hansard/internal/query"
)

// One finds the file that name means among records, as List orders them: by its path, else by the end of its path or its id.
func One(records []Record, name string) (Record, error) {
	absolute, _ := config.Absolute(name)
	if i := slices.IndexFunc(records, func(r Record) bool { return r.Path == absolute && r.Local }); i >= 0 {
		return records[i], nil
	}
	var candidates []Record
	for _, record := range records {
		if record.Path == absolute || record.Path == name || len(name) >= 4 && strings.HasPrefix(record.ID, name) ||
			!filepath.IsAbs(name) && strings.HasSuffix(unrooted(record.Path), unrooted(name)) && filepath.IsLocal(name) && !strings.HasPrefix(name, "./") {
			candidates = append(candidates, record)
		}
	}
	if local := slices.DeleteFunc(slices.Clone(candidates), func(r Record) bool { return !r.Local }); len(local) > 0 {
		candidates = local
	}
	candidates = slices.CompactFunc(candidates, func(a, b Record) bool { return a.Path == b.Path && a.Machine == b.Machine })
	switch len(candidates) {
	case 0:
		return Record{}, fmt.Errorf("%s is %w; `hansard memory list` shows what is", name, query.ErrNotFound)
	case 1:
		return candidates[0], nil
	}
	var list strings.Builder
	for _, record := range candidates[:min(len(candidates), 10)] {
		fmt.Fprintf(&list, "\n  %s  %s on %s", record.ID, record.Path, record.Machine)
	}
	return Record{}, fmt.Errorf("%q could be any of %d files; use an id or a whole path:%s", name, len(candidates), &list)
}

// Several is One for many names, each of which may also be a folder.
func Several(records []Record, names []string) ([]Record, error) {
	var chosen []Record
	for _, name := range names {
		folder, _ := config.Absolute(name)
		inside := slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !config.Within(folder, r.Path) })
		if len(inside) == 0 {
			record, err := One(records, name)
			if err != nil {
				return nil, err
			}
			inside = []Record{record}
		}
		chosen = append(chosen, inside...)
	}
	slices.SortStableFunc(chosen, func(a, b Record) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(chosen, func(a, b Record) bool { return a.Path == b.Path }), nil
}

// Compare returns the two sides of a diff. The later is version to, or else the present: the file on disk,
// numbered 0, if it differs from the latest version. The earlier is from, or else the one before the later.
func (k Keeper) Compare(ctx context.Context, record Record, from Moment, to int) (before, after Version, err error) {
	if after, err = k.Version(ctx, record, Moment{Number: to}); err != nil {
		return before, after, err
	}
	previous := max(1, after.Number-1)
	if to == 0 && record.Local {
		places, err := k.Places(ctx)
		if err != nil {
			return before, after, err
		}
		now, err := newGuard(k.Settings, places.configDirs()).read(record.Path, after.Origin)
		if absent(err) || err == nil && !bytes.Equal(now.Content, after.Content) {
			previous, after = after.Number, Version{File: File{Path: record.Path, Content: now.Content}}
		}
	}
	before, err = k.Version(ctx, record, cmp.Or(from, Moment{Number: previous}))
	return before, after, err
}
