package memory

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hansard/archive/catalog"
	"hansard/importer"
	"hansard/internal/config"
	"hansard/internal/machine"
	"hansard/internal/query"
	"hansard/memory/nest"
	"hansard/sources"
)

// Keeper backs instruction files up into an archive, and reads them from it.
type Keeper struct {
	query.Archive
	Settings config.Config
}

// Report is the outcome of a backup.
type Report struct {
	Added     int    `json:"added"`
	Updated   int    `json:"updated"`
	Unchanged int    `json:"unchanged"`
	Deleted   int    `json:"deleted"`
	Skipped   []Skip `json:"skipped"`
	// LeftOut files have been forgotten.
	LeftOut int `json:"left_out"`
}

func (k Keeper) home() string { return k.Archive.Archive.Home }

// Places returns everywhere to look: what commands have seen, and where this machine's conversations took place.
func (k Keeper) Places(ctx context.Context) (places Places, err error) {
	places = Places{Settings: k.Settings, Nests: nest.Known(k.home()), Archived: map[string]Origin{}}
	if places.UserHome, err = os.UserHomeDir(); err != nil {
		return places, err
	}
	if places.Seen, err = config.LoadSeen(k.home()); err != nil {
		return places, err
	}
	if places.Projects, err = k.Projects(ctx, 0); err != nil {
		return places, err
	}
	records, err := k.List(ctx, query.Filter{})
	for _, record := range records {
		// What a pulled log names is read from this disk, so it is held to the rule for what it may write.
		if record.own || record.Local && mayArrive(record.Path) {
			places.Archived[record.Path] = Origin{record.Kind, record.Folder}
		}
	}
	return places, err
}

// Projects returns the folders of this machine's latest conversations, or of all if latest is 0.
func (k Keeper) Projects(ctx context.Context, latest int) ([]Project, error) {
	workplaces, err := query.Get(ctx, k.Archive, func(view *catalog.View) ([]catalog.Workplace, error) {
		return view.Workplaces(machine.Name(), k.Archive.Archive.Writer(), latest)
	})
	var projects []Project
	position := map[string]int{}
	for _, place := range workplaces {
		i, met := position[place.Folder]
		if !met {
			i, position[place.Folder] = len(projects), len(projects)
			projects = append(projects, Project{Folder: place.Folder})
		}
		for _, folder := range place.Visited() {
			projects[i].Touched = append(projects[i].Touched, filepath.FromSlash(folder))
		}
	}
	for i := range projects {
		slices.Sort(projects[i].Touched)
		projects[i].Touched = slices.Compact(projects[i].Touched)
	}
	return projects, err
}

// BackUp archives what was found in places as new versions where it differs, and marks the files that are gone.
func (k Keeper) BackUp(ctx context.Context, places Places, found Found, dryRun bool) (Report, error) {
	source := Source{files: found.Files, anyArchived: len(places.Archived) > 0}
	read := make(map[string]bool, len(found.Files))
	for _, file := range found.Files {
		read[file.Path] = true
	}
	for path := range places.Archived {
		if !read[path] && !isGone(path) {
			source.unread = append(source.unread, path)
		}
	}
	report, err := k.Import(ctx, importer.Options{Sources: []sources.Source{source}, DryRun: dryRun})
	if err != nil {
		return Report{}, err
	}
	skipped := append([]Skip{}, found.Skipped...)
	for _, skip := range report.Skipped {
		if read[skip.SourceID] {
			skipped = append(skipped, Skip{Path: skip.SourceID, Reason: skip.Reason, Failed: true})
		}
	}
	return Report{report.Added, report.Updated, report.Unchanged, report.Removed, skipped, report.LeftOut}, nil
}

func isGone(path string) bool {
	_, err := os.Stat(path)
	return absent(err)
}

// Preserve archives files that are about to be overwritten, and fails unless it then holds each of them.
func (k Keeper) Preserve(ctx context.Context, places Places, files []File) error {
	if len(files) == 0 {
		return nil
	}
	if _, err := k.BackUp(ctx, places, Found{Files: files}, false); err != nil {
		return err
	}
	records, err := k.List(ctx, query.Filter{})
	for i := 0; i < len(files) && err == nil; i++ {
		err = k.checkHeld(ctx, records, files[i])
	}
	return err
}

func (k Keeper) checkHeld(ctx context.Context, records []Record, file File) error {
	if i := slices.IndexFunc(records, func(r Record) bool { return r.Local && r.Path == file.Path }); i >= 0 {
		if version, err := k.Version(ctx, records[i], Moment{}); err != nil || bytes.Equal(version.Content, file.Content) {
			return err
		}
	}
	return fmt.Errorf("the archive does not take %s, which is forgotten or excluded; move it away first", file.Path)
}
