package web

import (
	"net/http"
	"slices"

	"hansard/internal/config"
	"hansard/internal/query"
	"hansard/watcher"
)

type importsView struct {
	frame
	Status    query.Status
	Automatic bool
	Harnesses []harness
	// Following is set if any harness is followed.
	Following bool
	Exclude   []string
	Watcher   watcher.Status
	Job       job
}

type harness struct {
	Name    string
	Enabled bool
	Stores  []query.StoreStatus
}

func settingsPage(r *request) error { return r.renderImports("settings", "Settings") }

func (r *request) renderImports(page, title string) error {
	view := importsView{
		frame: r.frame(page, title), Automatic: r.Config.Automatic(), Following: len(r.followed()) > 0,
		Exclude: r.Config.Exclude, Watcher: watcher.ReadStatus(r.home()), Job: r.app.imports.latest(),
	}
	var err error
	if view.Status, err = r.Archive.Status(r.Context(), r.Harnesses); err != nil {
		return err
	}
	for _, source := range r.Harnesses {
		name := source.Name()
		stores := slices.DeleteFunc(slices.Clone(view.Status.Stores), func(s query.StoreStatus) bool { return s.Source != name })
		view.Harnesses = append(view.Harnesses, harness{name, r.Config.SourceEnabled(name), stores})
	}
	return r.render(page, view)
}

func saveSources(r *request) error {
	var names []string
	if r.PostFormValue("mode") == "custom" {
		names = []string{}
		for _, source := range r.Harnesses {
			// Automatic's switches are disabled and so not sent; leaving it keeps all of them on.
			if r.Config.Automatic() || slices.Contains(r.PostForm["source"], source.Name()) {
				names = append(names, source.Name())
			}
		}
	}
	if err := config.SetSources(r.home(), names); err != nil {
		return err
	}
	http.Redirect(r.w, r.Request, "/settings", http.StatusSeeOther)
	return nil
}
