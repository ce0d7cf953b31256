package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"

	"hansard/internal/markup"
	"hansard/internal/query"
	"hansard/memory"
)

type memoryView struct {
	frame
	Groups []memoryGroup
	File   *memoryFile
}

// memoryGroup is the files of one project, or with no folder, those that apply everywhere.
type memoryGroup struct {
	Folder string
	Files  []memory.Record
}

type memoryFile struct {
	memory.Record
	// History is newest first.
	History []memory.Version
	Shown   memory.Version
	// Against is the version that Content is a diff from, or 0.
	Against int
	Content template.HTML
}

func (s Setup) keeper() memory.Keeper { return memory.Keeper{Archive: s.Archive, Settings: s.Config} }

func memoryPage(r *request) error {
	records, err := r.keeper().List(r.Context(), query.Filter{})
	if err != nil {
		return err
	}
	slices.SortStableFunc(records, func(a, b memory.Record) int { return cmp.Compare(a.Folder, b.Folder) })
	view := memoryView{frame: r.frame("memory", "Memory")}
	for i, record := range records {
		if i == 0 || record.Folder != records[i-1].Folder {
			view.Groups = append(view.Groups, memoryGroup{Folder: record.Folder})
		}
		group := &view.Groups[len(view.Groups)-1]
		group.Files = append(group.Files, record)
	}
	if id := r.PathValue("id"); id != "" {
		i := slices.IndexFunc(records, func(record memory.Record) bool { return record.ID == id })
		if i < 0 {
			return notFound(fmt.Sprintf("The archive has no memory file “%s”.", id))
		}
		if view.File, err = r.memoryFile(records[i]); err != nil {
			return err
		}
		view.Title = base(records[i].Path)
	}
	return r.render("memory", view)
}

func (r *request) memoryFile(record memory.Record) (*memoryFile, error) {
	number, numberErr := r.here.number("version")
	against, againstErr := r.here.number("against")
	history, err := r.keeper().Versions(r.Context(), record)
	if err = cmp.Or(numberErr, againstErr, err); err != nil {
		return nil, err
	}
	slices.Reverse(history)
	file := &memoryFile{Record: record, History: history}
	if file.Shown, err = r.keeper().Version(r.Context(), record, memory.Moment{Number: number}); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(history, func(v memory.Version) bool { return v.Number < file.Shown.Number && !v.Lost }); i >= 0 && against == 0 {
		against = history[i].Number
	}
	if against == 0 || r.here.Get("view") == "text" {
		file.Content = markup.Code(string(file.Shown.Content), record.Path)
		return file, nil
	}
	before, err := r.keeper().Version(r.Context(), record, memory.Moment{Number: against})
	file.Against, file.Content = against, markup.Diff(string(before.Content), string(file.Shown.Content), record.Path)
	return file, err
}

func backUpMemory(r *request) error {
	places, err := r.keeper().Places(r.Context())
	if err != nil {
		return err
	}
	report, err := r.keeper().BackUp(r.Context(), places, memory.Find(places), false)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(report.Skipped, func(skip memory.Skip) bool { return skip.Failed }); i >= 0 {
		return fmt.Errorf("%s was not backed up: %s; `hansard memory backup` lists any others", report.Skipped[i].Path, report.Skipped[i].Reason)
	}
	http.Redirect(r.w, r.Request, address{Path: "/memory"}.With("changed", report.Added+report.Updated+report.Deleted).String(), http.StatusSeeOther)
	return nil
}

// fileName is a project's file from its folder, and any other by its last two parts.
func fileName(record memory.Record) string {
	if name := within(record.Folder, record.Path); name != record.Path {
		return name
	}
	return base(parent(record.Path)) + "/" + base(record.Path)
}
