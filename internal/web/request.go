package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"

	"hansard/index"
	"hansard/internal/query"
)

// request is what a handler works with.
type request struct {
	*http.Request
	Setup
	app  *App
	w    http.ResponseWriter
	here address
	// state is read before the archive is, so that a page never claims to be newer than it is.
	state string
}

// badRequest is a mistake in an address or a form.
type badRequest struct{ error }

// notFound is an address that leads nowhere, said as a sentence for the error page.
type notFound string

func (n notFound) Error() string { return string(n) }
func (notFound) Unwrap() error   { return query.ErrNotFound }

func noPage(r *request) error { return notFound("There is no page at " + r.URL.Path + ".") }

func (r *request) fail(err error) {
	status := http.StatusInternalServerError
	_, mistaken := errors.AsType[badRequest](err)
	_, ambiguous := errors.AsType[*query.AmbiguousError](err)
	if errors.Is(err, query.ErrNotFound) {
		status = http.StatusNotFound
	} else if mistaken || ambiguous || errors.Is(err, index.ErrBadQuery) {
		status = http.StatusBadRequest
	}
	_ = r.respond(status, "error", struct {
		frame
		Message string
	}{r.frame("error", http.StatusText(status)), err.Error()})
}

// frame is what every page shows around its content.
type frame struct {
	Page, Title, Theme, State string
	Here                      address
}

func (r *request) frame(page, title string) frame {
	f := frame{Page: page, Title: title, Here: r.here, State: r.state}
	if theme, err := r.Cookie("hansard-theme"); err == nil {
		f.Theme = theme.Value
	}
	return f
}

func (r *request) render(name string, data any) error { return r.respond(http.StatusOK, name, data) }

func (r *request) respond(status int, name string, data any) error {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = page.WriteTo(r.w) // The browser has moved on.
	return nil
}

func (r *request) json(value any) error {
	r.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(r.w).Encode(value)
}

func (r *request) download(name string) {
	r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
