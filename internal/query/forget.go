package query

import (
	"context"
	"errors"
	"slices"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/internal/blank"
	"hansard/internal/config"
	"hansard/sources"
)

// Target is a conversation or memory file with the logs of all its copies.
type Target struct {
	Conversation
	Logs []archive.LogID
}

func (t Target) IsMemory() bool { return t.Key.Form == sources.Memory }

// targets gathers each conversation once.
type targets struct {
	view *catalog.View
	seen map[int64]bool
	all  []Target
}

func (t *targets) add(found []Conversation, err error) error {
	for _, c := range found {
		if err != nil || t.seen[c.Row] {
			continue
		}
		var copies []Conversation
		copies, err = t.view.Copies(c.Row)
		target := Target{c, []archive.LogID{c.Log}}
		for _, other := range copies {
			target.Logs = append(target.Logs, other.Log)
		}
		t.seen[c.Row], t.all = true, append(t.all, target)
	}
	return err
}

// ToForget returns what ids and paths of memory files name, and apart from those their forks and children, at any depth.
func (a Archive) ToForget(ctx context.Context, names []string) (named, related []Target, err error) {
	err = a.Read(ctx, func(view *catalog.View) error {
		found := targets{view: view, seen: map[int64]bool{}}
		for _, name := range names {
			if err := found.add(findOrMemory(view, name)); err != nil {
				return err
			}
		}
		count := len(found.all)
		for i := 0; i < len(found.all); i++ {
			if c := found.all[i]; !c.IsMemory() {
				if err := errors.Join(found.add(view.Children(c.Row)), found.add(view.Forks(c.Row))); err != nil {
					return err
				}
			}
		}
		named, related = slices.Clip(found.all[:count]), found.all[count:]
		return nil
	})
	return named, related, err
}

// findOrMemory takes a path for the memory files that every machine has there.
func findOrMemory(view *catalog.View, name string) ([]Conversation, error) {
	path, _ := config.Absolute(name)
	files, err := view.MemoryFiles(Filter{})
	files = slices.DeleteFunc(files, func(file Conversation) bool { return file.SourceID != name && file.SourceID != path })
	if err != nil || len(files) > 0 {
		return files, err
	}
	c, err := find(view, name)
	return []Conversation{c}, err
}

// Holding returns the conversations and memory files that have a text, with it blanked in their titles,
// and whether forgetting it would change nothing.
func (a Archive) Holding(ctx context.Context, text string, secrets []blank.Secret) (holders []Target, known bool, err error) {
	blanker := blank.NewBlanker(secrets)
	search, err := a.FindText(ctx, text, blanker)
	if err != nil {
		return nil, false, err
	}
	err = a.Read(ctx, func(view *catalog.View) error {
		logs, err := view.Logs()
		found := targets{view: view, seen: map[int64]bool{}}
		for _, log := range logs {
			if err == nil && !log.ID.IsStore() && slices.Contains(search.Logs, log.ID) {
				err = found.add(winnerOf(view, log.Row))
			}
		}
		holders = found.all
		return err
	})
	for i := range holders {
		holders[i].Title = blanker.Text(holders[i].Title)
	}
	slices.SortStableFunc(holders, func(a, b Target) int { return b.LastActiveAt.Compare(a.LastActiveAt) })
	return holders, search.Known && len(search.Logs) == 0, err
}

func winnerOf(view *catalog.View, row int64) ([]Conversation, error) {
	c, err := view.ByRow(row)
	if err == nil && c.Winner != row {
		c, err = view.ByRow(c.Winner)
	}
	return []Conversation{c}, err
}
