package safety

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

func TestImportsRebuildAndSearchesAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	const rounds, perRound = 4, 3
	for round := 1; round <= rounds; round++ {
		for range perRound {
			store.Chat("Chat", "apple", "ok")
		}
		var writers, readers errgroup.Group
		done := make(chan struct{})
		for range 2 {
			readers.Go(func() error { return searchUntil(done, r.Home, (round-1)*perRound, round*perRound) })
		}
		writers.Go(func() error { return operations["import"](archivetest.Open(r.Home), r.Dir) })
		for _, operation := range []string{"import", "rebuild"} {
			writers.Go(func() error {
				if output, err := child("victim", operation, r.Home, r.Dir, "0 0").CombinedOutput(); err != nil {
					return fmt.Errorf("%s: %w: %s", operation, err, output)
				}
				return nil
			})
		}
		err := writers.Wait()
		close(done)
		must.Do(readers.Wait())
		must.Do(err)
	}
	must.Equal(t, "revisions, with one of the store's own rows", r.verdict().Revisions, rounds*perRound+1)
	must.Equal(t, "hits", len(r.hits("apple")), rounds*perRound)
	r.sound()
}

// A forget rewrites logs, catalog and index under its readers.
func TestSearchesDuringForgets(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	goosetest.Create(t, r.Dir).Chat("Chat", "apple "+secret, "ok")
	r.imports()
	var readers errgroup.Group
	done := make(chan struct{})
	for range 2 {
		readers.Go(func() error { return searchUntil(done, r.Home, 1, 1) })
	}
	var err error
	for i := 0; i < 10 && err == nil; i++ {
		err = child("victim", "forget text", r.Home, r.Dir, "0 0").Run()
	}
	close(done)
	must.Do(readers.Wait())
	must.Do(err)
	r.noTrace(secret)
	r.sound()
}

// searchUntil must see an import whole or not at all.
func searchUntil(done chan struct{}, home string, before, after int) error {
	for {
		result, err := archivetest.Open(home).Search(ctx, query.SearchRequest{Query: "apple"})
		if err != nil {
			return err
		} else if n := len(result.Hits); n != before && n != after {
			return fmt.Errorf("%d hits, want %d or %d", n, before, after)
		}
		select {
		case <-done:
			return nil
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// busyGoose adds a turn to every session in one transaction, and checkpoints, 200 times a second until
// stdin closes. It waits for no lock, so SQLITE_BUSY ends it.
func busyGoose(dir string) {
	store := goosetest.Open(goosetest.Program{}, dir)
	store.Exec("PRAGMA busy_timeout = 0")
	closed, ids := make(chan struct{}), store.IDs()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(closed)
	}()
	for turn, tick := 1, time.Tick(5*time.Millisecond); ; turn++ {
		store.Batch(func() {
			for _, id := range ids {
				store.Truncate(id, 0)
				store.Append(id, goosetest.User(goosetest.Text(fmt.Sprint("turn ", turn))))
				store.Rename(id, fmt.Sprint("turn ", turn))
			}
		})
		store.Exec("PRAGMA wal_checkpoint(PASSIVE)")
		if turn == 1 {
			fmt.Println("writing")
		}
		select {
		case <-closed:
			return
		case <-tick:
		}
	}
}

func TestImportWhileGooseWritesAndCheckpoints(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	for range 4 {
		store.NewSession(goosetest.Session{})
	}
	store.Close()
	var complaints strings.Builder
	writer := child("goose", r.Dir)
	writer.Stderr = &complaints
	stop, _ := writer.StdinPipe()
	output, _ := writer.StdoutPipe()
	must.Do(writer.Start())
	defer stop.Close()
	must.Get(bufio.NewReader(output).ReadString('\n'))
	const snapshots = 15
	for changes, tries := 0, 0; changes < snapshots && tries < 1000; tries++ {
		report := r.Take(importer.Options{Force: true, Probe: changes%2 == 1})
		must.Equal(t, "the store's fault", report.Stores[0].Error, "")
		must.Empty(t, "skipped", report.Skipped)
		if report.Unchanged == 0 {
			changes++
		}
	}
	_ = stop.Close()
	if err := writer.Wait(); err != nil {
		t.Fatalf("the writer failed: %v: %s", err, &complaints)
	}
	histories := must.Get(r.Logs().StoreHistories(ctx))
	must.Equal(t, "snapshots", len(histories[0].Snapshots), snapshots)
	for i := range histories[0].Snapshots {
		turns := map[string]int{}
		for _, record := range histories[0].SessionsAt(i) {
			transcript := must.Get(r.Open(ctx, archive.LogID{Name: record.Log}.Short(), query.Version{Revision: record.Revision}))
			turns[transcript.Settings.Title]++
			turns[transcript.Read(len(transcript.Entries)-1, len(transcript.Entries))[0].Blocks[0].Text]++
			transcript.Close()
		}
		if len(turns) != 1 {
			t.Errorf("snapshot %d mixes %v", i+1, turns)
		}
	}
	r.sound()
}
