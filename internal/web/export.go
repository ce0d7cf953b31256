package web

import (
	"net/http"

	"hansard/internal/export"
)

// exportFile gives what `hansard export` does, with secrets masked.
func exportFile(r *request) error {
	format, err := export.ParseFormat(r.here.Get("format"))
	if err != nil {
		return badRequest{err}
	}
	version, err := r.here.version()
	if err != nil {
		return err
	}
	t, err := r.open(version)
	if err != nil {
		return err
	}
	t.Close()
	r.download(format.FileName(t.Conversation))
	r.w.Header().Set("Content-Type", format.MediaType())
	if _, err := export.Write(r.Context(), r.w, r.Archive, export.Options{Format: format, Version: version}, t.ID); err != nil {
		panic(http.ErrAbortHandler) // The browser must not take part of a file for the whole.
	}
	return nil
}
