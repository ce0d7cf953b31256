// Package web is the app of `hansard serve`: pages rendered from the query layer, behind a guard.
package web

import (
	"context"
	"embed"
	"html/template"
	"io"
	"net/http"
	"sync"

	"hansard/internal/config"
	"hansard/internal/markup"
	"hansard/internal/query"
	"hansard/sources"
)

//go:embed templates static
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.html"))
})

// Setup is the archive as the settings now have it.
type Setup struct {
	Archive query.Archive
	Config  config.Config
	// Harnesses are all sources of sessions, followed or not.
	Harnesses []sources.Source
}

// App serves the pages. It checks nobody: put it behind a Guard.
type App struct {
	http.Handler
	load     func() (Setup, error)
	imports  imports
	replayed replayed
}

// New makes the app. It calls load for each request, and its imports stop when ctx ends.
func New(ctx context.Context, load func() (Setup, error)) *App {
	app := &App{load: load, imports: imports{ctx: ctx}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*request) error{
		"GET /{$}":               homePage,
		"GET /list":              listRows,
		"GET /filters":           filterFields,
		"GET /c/{id}":            withTranscript(conversationPage),
		"GET /c/{id}/chunk":      withTranscript(transcriptChunk),
		"GET /c/{id}/block":      withTranscript(blockBody),
		"GET /c/{id}/text":       withTranscript(blockText),
		"GET /c/{id}/attachment": withTranscript(attachmentFile),
		"GET /c/{id}/find":       withTranscript(findInTranscript),
		"GET /c/{id}/revisions":  withTranscript(revisionPicker),
		"GET /c/{id}/export":     exportFile,
		"GET /search":            searchPage,
		"GET /usage":             usagePage,
		"GET /usage/{panel}":     usagePanel,
		"GET /memory":            memoryPage,
		"GET /memory/{id}":       memoryPage,
		"POST /memory/backup":    backUpMemory,
		"GET /settings":          settingsPage,
		"POST /settings/sources": saveSources,
		"POST /import":           importNow,
		"POST /pulse":            pulse,
		"GET /static/markup.css": markupStyles,
		"GET /static/{file}":     staticFile,
		"/":                      noPage,
	} {
		mux.HandleFunc(pattern, app.handler(handle))
	}
	app.Handler = mux
	return app
}

// Wait returns once no import of the app's is running.
func (a *App) Wait() { a.imports.group.Wait() }

func (a *App) handler(handle func(*request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, incoming *http.Request) {
		r := &request{Request: incoming, app: a, w: w, here: address{incoming.URL.Path, incoming.URL.Query()}}
		var err error
		if r.Setup, err = a.load(); err == nil {
			r.state = r.currentState()
			err = handle(r)
		} else if r.PathValue("file") != "" {
			err = handle(r) // The page that explains a mistake in the settings needs its styles.
		}
		if err != nil && r.Context().Err() == nil {
			r.fail(err)
		}
	}
}

func staticFile(r *request) error {
	http.ServeFileFS(r.w, r.Request, files, "static/"+r.PathValue("file"))
	return nil
}

func markupStyles(r *request) error {
	r.w.Header().Set("Content-Type", "text/css; charset=utf-8")
	_, err := io.WriteString(r.w, markup.CSS)
	return err
}
