package catalog

import (
	"encoding/json"
	"fmt"
	"time"

	"hansard/archive"
)

// Skip is a session that an import did not take whole, and why.
type Skip struct {
	SourceID string `json:"source_id"`
	Reason   string `json:"reason"`
	Store    string `json:"store"`
}

// Store is the state of a store as the last import left it.
type Store struct {
	ID     archive.LogID `json:"-"`
	Source string        `json:"source"`
	Path   string        `json:"path"`
	// Last is the latest snapshot in the store's log.
	Last archive.Snapshot `json:"last"`

	// The rest is not in the logs, and is lost in a rebuild at the cost of one exact pass.

	// Token is the state of the store's files before the last import, and Proven is set
	// if that import was an exact pass that makes another needless while they stay so.
	Token  string `json:"token,omitempty"`
	Proven string `json:"proven,omitempty"`
	// Fresh is set if the files had only just changed, so that a commit may not have shown yet.
	Fresh bool `json:"fresh,omitempty"`
	// Sessions is how many sessions that pass found whole.
	Sessions   int       `json:"sessions"`
	LeftOut    int       `json:"left_out,omitempty"`
	Skipped    []Skip    `json:"skipped,omitempty"`
	Error      string    `json:"error,omitempty"`
	ImportedAt time.Time `json:"imported_at,omitzero"`
}

func (v *View) Stores() (map[archive.LogID]Store, error) {
	type row struct {
		id    archive.LogID
		state []byte
	}
	rows, err := collect(v, func(r *row) []any { return []any{&r.id.Name, &r.id.Writer, &r.state} }, "SELECT name, writer, state FROM stores")
	stores := map[archive.LogID]Store{}
	for _, row := range rows {
		store := Store{ID: row.id}
		if err := json.Unmarshal(row.state, &store); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
		}
		stores[row.id] = store
	}
	return stores, err
}

// LastStores returns what can be read of the stores in a catalog of any version, which is about to be replaced.
func LastStores(home string) map[archive.LogID]Store {
	view, err := begin(home, "", "BEGIN")
	if err != nil {
		return nil
	}
	defer view.Close()
	stores, _ := view.Stores()
	return stores
}

func (u *Update) PutStore(store Store) {
	state, err := json.Marshal(store)
	u.fail(err)
	u.exec("INSERT OR REPLACE INTO stores VALUES (?,?,?)", store.ID.Name, store.ID.Writer, string(state))
}
