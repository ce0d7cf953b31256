package acceptance

import (
	"database/sql"
	"fmt"
	"testing"

	"hansard/archive/catalog"
	"hansard/internal/archivetest"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/sqlfile"
)

func TestACatalogOfAnEarlierVersionIsRebuiltAndStillKnowsItsStores(t *testing.T) {
	r := newRig(t)
	goosetest.Create(t, r.Dir).Chat("Chat", "quince", "reply")
	r.take(false)
	database := must.Get(sql.Open("sqlite", sqlfile.URI(catalog.Path(r.Home), "")))
	must.Get(database.Exec(fmt.Sprint("DELETE FROM logs; PRAGMA user_version = ", catalog.Version-1)))
	must.Do(database.Close())
	must.Equal(t, "hits", len(r.Hits("quince")), 1)
	must.Equal(t, "behind", must.Get(r.Behind(t.Context(), archivetest.Folder(r.Dir))), false)
}
