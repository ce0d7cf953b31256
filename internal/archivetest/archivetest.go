// Package archivetest gives a test a scratch archive that follows one sessions folder.
package archivetest

import (
	"os"
	"path/filepath"
	"testing"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/must"
	"hansard/internal/query"
	"hansard/sources"
	"hansard/sources/goose"
)

// Open returns the archive in home, with Goose as its source.
func Open(home string) query.Archive {
	return query.Archive{Importer: &importer.Importer{Archive: archive.Archive{Home: home}, Sources: []sources.Source{goose.Source{}}}}
}

// Folder is Goose with one sessions folder, whatever the environment says, so tests can run in parallel.
func Folder(dir string) []sources.Source { return []sources.Source{folder{dir: dir}} }

type folder struct {
	goose.Source
	dir string
}

// Stores counts on a known store coming behind those of the environment.
func (f folder) Stores() []sources.Store {
	all := goose.Source{Known: []string{filepath.Join(f.dir, "sessions.db")}}.Stores()
	return all[len(all)-1:]
}

// Rig is an archive and the sessions folder that feeds it.
type Rig struct {
	query.Archive
	T         *testing.T
	Home, Dir string
}

// New returns a rig with an empty home. Dir lies beside that, and is not made yet.
func New(t *testing.T) *Rig {
	root := t.TempDir()
	home := filepath.Join(root, "archive")
	must.Do(os.Mkdir(home, 0o700))
	return &Rig{Archive: Open(home), T: t, Home: home, Dir: filepath.Join(root, "sessions")}
}

// Take imports from Dir, unless the options name sources.
func (r *Rig) Take(options importer.Options) *importer.Report {
	if options.Sources == nil {
		options.Sources = Folder(r.Dir)
	}
	return must.Get(r.Import(r.T.Context(), options))
}

// All lists every conversation, also those that never had a message.
func (r *Rig) All() []query.Conversation {
	return must.Get(r.List(r.T.Context(), query.Filter{}, query.Page{WithEmpty: true}))
}

func (r *Rig) Hits(words string) []query.Hit {
	return must.Get(r.Search(r.T.Context(), query.SearchRequest{Query: words})).Hits
}

// Logs is the layer below the queries.
func (r *Rig) Logs() archive.Archive { return r.Importer.Archive }
