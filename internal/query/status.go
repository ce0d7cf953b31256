package query

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/sources"
)

// Status is the state of the archive and of the stores that feed it.
type Status struct {
	Home string `json:"home"`
	catalog.Totals
	CatalogBytes int64         `json:"catalog_bytes"`
	IndexBytes   int64         `json:"index_bytes"`
	IndexShards  int           `json:"index_shards"`
	Stores       []StoreStatus `json:"stores"`
	// Searched are the places that hold no store.
	Searched []string `json:"searched"`
}

// StoreStatus is a store of this machine that is there now or was imported before.
type StoreStatus struct {
	Source string `json:"source"`
	Path   string `json:"path"`
	Exists bool   `json:"exists"`
	// Behind is set if the store's files have changed since the last import, or there was none.
	Behind     bool           `json:"behind"`
	Sessions   int            `json:"sessions"`
	Snapshots  int            `json:"snapshots"`
	ImportedAt time.Time      `json:"imported_at,omitzero"`
	Skipped    []catalog.Skip `json:"skipped"`
	Error      string         `json:"error,omitempty"`
	// fresh is set if the last import came so soon after a change that it may not have seen it.
	fresh bool
}

// Status describes the archive and the stores of the given sources.
func (a Archive) Status(ctx context.Context, harnesses []sources.Source) (Status, error) {
	return Get(ctx, a, func(view *catalog.View) (status Status, err error) {
		status.Home = a.Archive.Home
		if status.Totals, err = view.Totals(); err != nil {
			return status, err
		}
		shards, err := view.Shards()
		if err != nil {
			return status, err
		}
		for _, shard := range shards {
			status.IndexBytes += shard.Size
		}
		if info, err := os.Stat(catalog.Path(status.Home)); err == nil {
			status.CatalogBytes = info.Size()
		}
		status.IndexShards = len(shards)
		status.Stores, status.Searched, err = a.stores(view, harnesses)
		return status, err
	})
}

// Behind reports whether any store of the given sources has changed since it was imported.
func (a Archive) Behind(ctx context.Context, harnesses []sources.Source) (bool, error) {
	stores, err := a.Stores(ctx, harnesses)
	return slices.ContainsFunc(stores, func(s StoreStatus) bool { return s.Behind }), err
}

// WorthProbing is Behind, and is also true if the last import may have been too early for a commit.
func (a Archive) WorthProbing(ctx context.Context, harnesses []sources.Source) (bool, error) {
	stores, err := a.Stores(ctx, harnesses)
	return slices.ContainsFunc(stores, func(s StoreStatus) bool { return s.Behind || s.fresh }), err
}

// Stores describes the stores of the given sources.
func (a Archive) Stores(ctx context.Context, harnesses []sources.Source) ([]StoreStatus, error) {
	return Get(ctx, a, func(view *catalog.View) ([]StoreStatus, error) {
		stores, _, err := a.stores(view, harnesses)
		return stores, err
	})
}

func (a Archive) stores(view *catalog.View, harnesses []sources.Source) (stores []StoreStatus, searched []string, err error) {
	known, err := view.Stores()
	writer := a.Archive.Writer()
	describe := func(source, path string, stat sources.Stat) {
		id := archive.LogID{Writer: writer, Name: archive.StoreName(source, path)}
		last, imported := known[id]
		if delete(known, id); !imported && !stat.Exists {
			searched = append(searched, path)
			return
		}
		stores = append(stores, StoreStatus{
			Source: source, Path: path, Exists: stat.Exists, Behind: stat.Exists && stat.Token != last.Token,
			Sessions: last.Sessions, Snapshots: last.Last.Number, ImportedAt: cmp.Or(last.ImportedAt, last.Last.Time),
			Skipped: append([]catalog.Skip{}, last.Skipped...), Error: last.Error, fresh: stat.Exists && last.Fresh,
		})
	}
	stores, searched = []StoreStatus{}, []string{}
	for _, source := range harnesses {
		for _, store := range source.Stores() {
			describe(source.Name(), store.Path(), store.Stat())
		}
		for id, store := range known {
			if id.Writer == writer && store.Source == source.Name() {
				_, statErr := os.Stat(store.Path)
				describe(store.Source, store.Path, sources.Stat{Exists: statErr == nil, Token: store.Token})
			}
		}
	}
	slices.SortFunc(stores, func(a, b StoreStatus) int { return cmp.Compare(a.Path, b.Path) })
	return stores, searched, err
}
