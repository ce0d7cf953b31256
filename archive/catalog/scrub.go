package catalog

import (
	"errors"
	"fmt"
)

// Scrub leaves nothing of deleted rows in the catalog's files, free pages and write-ahead log included.
// It waits for views that began before it. The caller holds the archive's lock.
func Scrub(home string) error {
	v, err := begin(home, writeOptions, "VACUUM")
	if err != nil {
		return err
	}
	defer v.Close()
	var busy, pages, copied int
	if err = v.conn.QueryRowContext(v.ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &copied); err == nil && busy != 0 {
		err = errors.New("another process is still reading it")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", Path(home), err)
	}
	return nil
}
