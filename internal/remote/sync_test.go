package remote

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"filippo.io/age"

	"hansard/internal/durable"
	"hansard/internal/must"
)

func TestLostStateIsReadFromTheRemote(t *testing.T) {
	f := newFleet(t)
	laptop, ci := f.join(), f.joinToPush()
	for _, h := range []*home{ci, laptop} {
		id := h.chat("Apples")
		h.sync()
		h.loseState()
		report := h.sync()
		must.Equal(t, "bytes sent again", report.Sent, 0)
		must.Equal(t, "seceded", report.Seceded, false)

		// The store confirmed an object, and the machine died while it noted that.
		h.turn(id, "More")
		h.sync()
		journal := h.remote.path(journalSuffix)
		must.Do(os.Truncate(journal, must.Get(os.Stat(journal)).Size()-9))
		must.Equal(t, "bytes sent after a torn journal", h.sync().Sent, 0)
	}
}

func TestOffsetsWaitForTheStore(t *testing.T) {
	f := newFleet(t)
	laptop := f.join()
	laptop.chat("Apples")
	obstacle := filepath.Join(f.place.URL, "machines", laptop.Logs().Writer())
	_, err := laptop.remote.Sync(t.Context(), laptop.Archive, Options{Push: true, Progress: func(string, int, int) {
		must.Do(errors.Join(os.Mkdir(filepath.Dir(obstacle), 0o700), os.WriteFile(obstacle, nil, 0o600)))
	}})
	must.Equal(t, "the upload failed", err != nil, true)
	must.Equal(t, "the fault is kept", laptop.remote.Status().Fault != "", true)
	must.Do(os.Remove(obstacle))
	must.Equal(t, "logs pushed afterwards", laptop.sync().Pushed.Logs, 2)
	must.Equal(t, "the fault", laptop.remote.Status().Fault, "")
}

func TestOnlyCommittedBytesArePushed(t *testing.T) {
	f := newFleet(t)
	laptop, server := f.join(), f.join()
	id := laptop.chat("Apples")
	path := laptop.Logs().Path(laptop.logOf("Apples"))
	must.Do(os.WriteFile(path, append(must.Get(os.ReadFile(path)), "a torn write"...), 0o600))
	laptop.sync()
	laptop.turn(id, "More")
	laptop.sync()
	server.sync()
	server.sameLogs(laptop)
}

func TestAFullDiskDuringAPull(t *testing.T) {
	f := newFleet(t)
	laptop, server := f.join(), f.join()
	laptop.chat("Apples")
	laptop.sync()
	full := errors.New("disk full")
	durable.Fault = func(path string) error {
		if strings.HasSuffix(path, ".zst") {
			return full
		}
		return nil
	}
	_, err := server.remote.Sync(t.Context(), server.Archive, both)
	durable.Fault = nil
	must.Equal(t, "the error names the cause", errors.Is(err, full), true)
	server.sync()
	server.sameLogs(laptop)
	must.Equal(t, "conversations", server.summary(), "Apples:2")
}

func TestACopiedHomeWritesItsOwnPrefix(t *testing.T) {
	f := newFleet(t)
	laptop := f.join()
	id := laptop.chat("Apples")
	laptop.sync()
	laptop.turn(id, "Not yet pushed")
	copied := f.newHome()
	must.Do(os.CopyFS(copied.Home, os.DirFS(laptop.Home)))
	copied.remote = must.Get(Find(copied.Home, "shared"))
	copied.chat("Pears")
	copied.sync()
	must.Equal(t, "objects under the original's prefix", len(f.objects(laptop.Logs().Writer())), 1)
	must.Equal(t, "objects under the copy's", len(f.objects(copied.Logs().Writer())), 1)

	laptop.turn(id, "More")
	must.Equal(t, "the original seceded", laptop.sync().Seceded, false)
	copied.sync()
	copied.sameLogs(laptop)
	must.Equal(t, "conversations", copied.summary(), "Apples:6 Pears:2")
}

// A clone has the same machine id and path. To hansard that is a home put back from a backup.
func TestACloneStepsAside(t *testing.T) {
	for _, pushOnly := range []bool{false, true} {
		f := newFleet(t)
		reader, laptop := f.join(), f.join()
		if pushOnly {
			laptop = f.joinToPush()
		}
		id := laptop.chat("Apples")
		laptop.sync()
		backup, first := filepath.Join(t.TempDir(), "backup"), laptop.Logs().Writer()
		must.Do(os.CopyFS(backup, os.DirFS(laptop.Home)))
		laptop.turn(id, "Said on the original")
		laptop.sync()

		must.Do(errors.Join(os.RemoveAll(laptop.Home), os.Rename(backup, laptop.Home)))
		laptop.store.Truncate(id, 2)
		laptop.turn(id, "Said on the clone")
		must.Equal(t, "seceded", laptop.sync().Seceded, true)
		must.Equal(t, "objects under the shared prefix", len(f.objects(first)), 2)
		must.Equal(t, "seceded again", laptop.sync().Seceded, false)
		laptop.turn(id, "Said later")
		laptop.sync()
		reader.sync()
		must.Equal(t, "conversations", reader.summary(), "Apples:6")
		must.Equal(t, "hits for the original's turn", len(reader.Hits("original")), 1)
		must.Equal(t, "hits for the clone's turn", len(reader.Hits("clone")), 1)
		laptop.verify()
		reader.verify()
	}
}

func TestSinceHoldsBackOldLogsAndTheirStore(t *testing.T) {
	f := newFleet(t)
	laptop, server := f.join(), f.join()
	laptop.chat("Apples")
	laptop.store.Now = laptop.store.Now.AddDate(0, 1, 0)
	recent := Options{Push: true, Pull: true, Since: laptop.store.Now.Add(-time.Hour)}
	laptop.chat("Pears")
	must.Equal(t, "recent logs pushed", laptop.run(recent).Pushed.Logs, 1)
	must.Equal(t, "other logs pushed", laptop.sync().Pushed.Logs, 2)
	must.Equal(t, "recent logs pulled", server.run(recent).Pulled.Logs, 1)
	must.Equal(t, "conversations", server.summary(), "Pears:2")
	server.verify()
	must.Equal(t, "other logs pulled", server.sync().Pulled.Logs, 2)
	server.sameLogs(laptop)
}

func TestADryRunSaysWhatWouldMove(t *testing.T) {
	f := newFleet(t)
	laptop, server := f.join(), f.join()
	laptop.chat("Apples")
	laptop.sync()
	server.chat("Pears")
	remote, logs := must.ReadAll(f.place.URL), server.logFiles()
	planned := server.run(Options{Push: true, Pull: true, DryRun: true})
	must.Equal(t, "nothing changed", maps.Equal(must.ReadAll(f.place.URL), remote) && maps.Equal(server.logFiles(), logs), true)
	done := server.sync()
	must.Equal(t, "pushed", planned.Pushed, done.Pushed)
	must.Equal(t, "pulled", planned.Pulled, done.Pulled)
	must.Equal(t, "logs pulled", done.Pulled.Logs, 2)
}

func TestTheRemoteMendsLogs(t *testing.T) {
	f := newFleet(t)
	laptop := f.join()
	for _, title := range []string{"Apples", "Pears", "Plums"} {
		laptop.chat(title)
	}
	laptop.sync()
	sound, path := laptop.logFiles(), func(title string) string { return laptop.Logs().Path(laptop.logOf(title)) }
	flipped := path("Plums")
	must.Do(errors.Join(os.Truncate(path("Pears"), 300), os.Remove(path("Apples"))))
	must.Flip(flipped, -30)
	must.Equal(t, "logs pulled", laptop.sync().Pulled.Logs, 2)
	wantProblem(t, laptop.try(Options{Audit: true}), flipped+" differs")
	laptop.run(Options{Audit: true, Repair: true})
	must.Equal(t, "the logs are as they were", maps.Equal(laptop.logFiles(), sound), true)
	must.Equal(t, "conversations", laptop.summary(), "Apples:2 Pears:2 Plums:2")
	laptop.verify()
}

func TestTheLogsMendTheRemote(t *testing.T) {
	harms := map[string]func(path string){
		"manifest altered": func(path string) { must.Flip(path, 300) },
		"body altered":     func(path string) { must.Flip(path, -1) },
		"cut":              func(path string) { must.Do(os.Truncate(path, 100)) },
		"removed":          func(path string) { must.Do(os.Remove(path)) },
	}
	for name, harm := range harms {
		for _, stateLost := range []bool{false, true} {
			f := newFleet(t)
			f.plain = name == "body altered" && !stateLost
			laptop, fresh := f.join(), f.join()
			id := laptop.chat("Apples")
			laptop.sync()
			laptop.turn(id, "More")
			laptop.sync()
			first := f.objects("*")[0]
			if harm(first); stateLost {
				laptop.loseState()
			}
			wantProblem(t, fresh.try(both), filepath.Base(first)[:numberDigits])
			must.Equal(t, name+": a log without its start", fresh.summary(), "")
			wantProblem(t, laptop.try(Options{Audit: true}), filepath.Base(first)[:numberDigits])
			laptop.run(Options{Audit: true, Repair: true})
			fresh.sync()
			fresh.sameLogs(laptop)
			fresh.run(Options{Audit: true})
		}
	}
}

func TestAPostQuantumKey(t *testing.T) {
	f := newFleet(t)
	f.keys = must.Get(parseKey(must.Get(age.GenerateHybridIdentity()).String()))
	laptop, ci := f.join(), f.joinToPush()
	ci.chat("Apples")
	ci.sync()
	laptop.sync()
	laptop.sameLogs(ci)
	must.Equal(t, "conversations", laptop.summary(), "Apples:2")
}

func TestALostLastObjectIsNoticed(t *testing.T) {
	f := newFleet(t)
	laptop := f.join()
	laptop.chat("Apples")
	laptop.sync()
	must.Do(os.RemoveAll(filepath.Join(f.place.URL, "machines")))
	wantProblem(t, laptop.try(both), "is missing")
}

func TestPulledDataIsNotTrusted(t *testing.T) {
	f := newFleet(t)
	laptop, server := f.join(), f.join()
	laptop.chat("Apples")
	laptop.sync()
	server.sync()
	apples, writer, name := laptop.logOf("Apples"), strings.Repeat("e", machineLength), strings.Repeat("a", 24)
	whole := func(writer, log, text string) part {
		data := noteEncoder().EncodeAll([]byte(text), nil)
		return part{piece{Writer: writer, Log: log, To: int64(len(data))}, data}
	}
	overwrite := whole(apples.Writer, apples.Name, "x")
	overwrite.data, overwrite.To = make([]byte, 9000), 9000
	f.plant(1, whole("../..", name, "x"))
	f.plant(2, whole(writer, "../../../escaped", "x"))
	f.plant(3, whole(writer, name, `{"type":"header","format":99}`+"\n"))
	f.plant(4, part{piece{Writer: writer, Log: name, From: -5, To: 5}, make([]byte, 10)})
	f.plant(5, overwrite)
	moved := f.objects(apples.Writer)[0]
	must.Do(os.WriteFile(filepath.Join(f.place.URL, "machines", writer, "0000000006"+filepath.Base(moved)[numberDigits:]), must.Get(os.ReadFile(moved)), 0o600))
	must.Do(os.WriteFile(filepath.Join(f.place.URL, "machines", writer, ".DS_Store"), nil, 0o600))

	report := server.try(both)
	for _, text := range []string{"no part of a log", "format 99", "does not fit at byte 0", "under another name"} {
		wantProblem(t, report, text)
	}
	must.Equal(t, "problems", len(report.Problems), 6)
	server.sameLogs(laptop)
	server.chat("Pears")
	must.Equal(t, "conversations", server.summary(), "Apples:2 Pears:2")
}

func TestSyncsBesideImportsAndEachOther(t *testing.T) {
	f := newFleet(t)
	laptop, server := f.join(), f.join()
	id := laptop.chat("Apples")
	server.chat("Pears")
	var group sync.WaitGroup
	for _, h := range []*home{laptop, laptop, server} {
		group.Go(func() {
			for range 10 {
				if h.sync().Seceded {
					t.Error("a home took itself for a copy")
				}
			}
		})
	}
	for range 10 {
		laptop.turn(id, "More")
	}
	group.Wait()
	laptop.sync()
	server.sync()
	server.sameLogs(laptop)
	must.Equal(t, "conversations", server.summary(), "Apples:22 Pears:2")
}

func TestAFullManifestFitsTheHead(t *testing.T) {
	f := newFleet(t)
	f.join()
	parts := make([]part, maxPieces)
	for i := range parts {
		random := checksum([]byte{byte(i), byte(i >> 8)})
		number := int64(random[0])*1e9 + int64(i)*7919
		parts[i] = part{piece{
			Writer: random[:16], Log: random[16:40], Edition: random[40:56], From: number, To: number + 64, Active: number,
			standing: standing{Revision: i, Tombstones: i, Relayed: true},
		}, []byte(random)}
	}
	o, packed, err := f.keys.pack(slot{strings.Repeat("e", machineLength), 1}, parts)
	must.Do(err)
	must.Equal(t, "pieces read from the head", len(must.Get(f.keys.readManifest(o.objectID, packed[:min(maxHead, len(packed))])).Pieces), maxPieces)
}
