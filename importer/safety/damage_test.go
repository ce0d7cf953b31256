package safety

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"hansard/archive/catalog"
	"hansard/importer"
	"hansard/index"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

// orchard archives a bystander, and a conversation of three revisions whose first word only the archive has.
func orchard(t *testing.T) (*rig, *goosetest.Store, query.Conversation) {
	t.Parallel()
	r := newRig(t)
	store := goosetest.Create(t, r.Dir)
	store.Chat("Bystander", "apple", "ok")
	id := store.Chat("Victim", "banana", strings.Repeat("a reply long enough to be stored once ", 5))
	r.imports()
	store.Edit(id, "banana", "cherry")
	r.imports()
	store.Turn(id, "damson", "ok")
	r.imports()
	return r, store, r.find(id)
}

func alter(path string, change func([]byte) []byte) {
	must.Write(path, string(change(must.Get(os.ReadFile(path)))))
}

// reframe changes a text in the last frame that has it, under a sound checksum.
func reframe(from, to string) func([]byte) []byte {
	return func(data []byte) []byte {
		decoder, _ := zstd.NewReader(nil)
		defer decoder.Close()
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
		for end := len(data); ; {
			start := bytes.LastIndex(data[:end], []byte(frameMagic))
			if text, _ := decoder.DecodeAll(data[start:end], nil); bytes.Contains(text, []byte(from)) {
				// The filler keeps the log from getting shorter, which would give the change away.
				text = bytes.Replace(text, []byte("\n"), []byte("\n{\"type\":\"filler\",\"of\":\"q8Zr1xW7vKp3LmT9bYc5HdJ2fNs6GaE4uXo0\"}\n"), 1)
				return slices.Concat(data[:start], encoder.EncodeAll(bytes.ReplaceAll(text, []byte(from), []byte(to)), nil), data[end:])
			}
			end = start
		}
	}
}

func parts(findings []importer.Finding) (names []string) {
	for _, finding := range findings {
		names = append(names, strings.TrimSpace(finding.Part+" "+finding.SourceID))
	}
	return names
}

func injuries(path string) map[string]func() {
	info := must.Get(os.Stat(path))
	size, random := int(info.Size()), rand.New(rand.NewPCG(5, 5))
	all := map[string]func(){
		"deleted": func() { must.Do(os.Remove(path)) },
		"emptied": func() { must.Do(os.Truncate(path, 0)) },
		"halved":  func() { must.Do(os.Truncate(path, int64(size/2))) },
		"zeroed":  func() { must.Do(os.WriteFile(path, make([]byte, size), 0o600)) },
	}
	for _, at := range []int{0, 40, size - 1, random.IntN(size), random.IntN(size), random.IntN(size), random.IntN(size)} {
		all[fmt.Sprint("flipped at ", at)] = func() { must.Flip(path, at) }
	}
	return all
}

func TestDamagedLogIsNamedAndMendedFromGoose(t *testing.T) {
	r, _, victim := orchard(t)
	saved, want := must.ReadAll(r.Home), []string{"conversation " + victim.SourceID}
	all := injuries(r.path(victim.Log))
	all["altered"] = func() { alter(r.path(victim.Log), reframe("damson", "durian")) }
	for name, injure := range all {
		for _, withCatalog := range []bool{true, false} {
			r.putBack(saved)
			if injure(); !withCatalog {
				must.Do(os.Remove(catalog.Path(r.Home)))
			}
			must.Equal(t, name+": damage", parts(r.verdict().Damage), want)
			must.Equal(t, name+": the bystander", r.hits("apple"), []string{"20260302_1"})
			notes := r.repair().Notes
			must.Equal(t, name+": notes", parts(notes), want)
			must.Equal(t, name+": "+notes[0].Problem, strings.HasSuffix(notes[0].Problem, "whole again from revision 4"), true)
			mended := r.find(victim.ID)
			must.Equal(t, name+": messages", mended.Messages, 4)
			must.Equal(t, name+": damage and machine", []string{mended.Damage, mended.Machine}, []string{"", victim.Machine})
			must.Equal(t, name+": hits", r.hits("cherry damson"), []string{victim.SourceID})
			must.Equal(t, name+": the next import", r.imports().Unchanged, 2)
		}
	}
}

func TestWhatGooseLacksStaysLostAndIsANote(t *testing.T) {
	r, store, victim := orchard(t)
	store.Remove(victim.SourceID)
	r.imports()
	saved := must.ReadAll(r.Home)
	for name, injure := range injuries(r.path(victim.Log)) {
		r.putBack(saved)
		injure()
		notes := r.repair().Notes
		must.Equal(t, name+": notes", parts(notes), []string{"conversation " + victim.SourceID})
		must.Equal(t, name+": "+notes[0].Problem, strings.Contains(notes[0].Problem, "stays lost"), true)
		must.Do(r.Rebuild(ctx, importer.RebuildOptions{}))
		must.Empty(t, name+": after a rebuild", parts(r.verdict().Damage))
	}
	r.putBack(saved)
	must.Flip(r.path(victim.Log), -1)
	r.repair()
	must.Equal(t, "what the sound frames hold", r.hits("banana cherry"), []string{victim.SourceID})
	must.Flip(r.path(victim.Log), 0)
	must.Equal(t, "further damage", parts(r.verdict().Damage), []string{"conversation " + victim.SourceID})
	r.put(saved, "logs/"+victim.Log.String())
	must.Empty(t, "notes once a backup is put back", r.repair().Notes)
	must.Equal(t, "what the backup holds", r.hits("damson"), []string{victim.SourceID})
}

func TestDamagedStoreLogRecordsEverySessionAgain(t *testing.T) {
	r, _, _ := orchard(t)
	saved := must.ReadAll(r.Home)
	for name, injure := range injuries(r.path(r.storeLog())) {
		r.putBack(saved)
		injure()
		must.Equal(t, name+": damage", parts(r.verdict().Damage), []string{"store"})
		r.repair()
		must.Equal(t, name+": revisions restored", r.restored(0).Int("SELECT count(*) FROM messages"), 6)
	}
}

func TestUnopenableLogsAreLeftAloneAndStopNothing(t *testing.T) {
	r, store, victim := orchard(t)
	saved := must.ReadAll(r.Home)
	store.Turn(victim.SourceID, "elder", "ok")
	store.Chat("New", "fig", "ok")
	for _, path := range []string{r.path(victim.Log), r.path(r.storeLog())} {
		for problem, injure := range map[string]func(){
			"upgrade hansard": func() { alter(path, reframe(`"format":1`, `"format":2`)) },
			"cannot be checked": func() {
				must.Do(os.Remove(path))
				must.Do(os.Mkdir(path, 0o700))
			},
		} {
			r.putBack(saved)
			injure()
			before, _ := os.ReadFile(path)
			must.Equal(t, problem+": the import is partial", r.imports().Partial(), true)
			must.Do(r.Rebuild(ctx, importer.RebuildOptions{}))
			r.imports()
			must.Equal(t, problem+": the rest", len(r.hits("fig"))+len(r.hits("apple")), 2)
			after, _ := os.ReadFile(path)
			must.Equal(t, problem+": the log is as it was", bytes.Equal(before, after), true)
			damage := r.verdict().Damage
			if len(damage) != 1 || damage[0].Path != path || !strings.Contains(damage[0].Problem, problem) {
				t.Fatalf("%s: damage %v", problem, damage)
			}
		}
	}
}

func TestCatalogAndIndexMendThemselves(t *testing.T) {
	r, _, _ := orchard(t)
	words := []string{"apple", "banana", "damson"}
	saved, want := must.ReadAll(r.Home), r.state(words...)
	eachShardFile := func(change func([]byte) []byte) {
		for name := range must.ReadAll(index.Folder(r.Home)) {
			alter(filepath.Join(index.Folder(r.Home), name), change)
		}
	}
	scramble := func(data []byte) []byte { return bytes.Repeat([]byte{0xa5}, len(data)) }
	halve := func(data []byte) []byte { return data[:len(data)/2] }
	for name, test := range map[string]struct {
		injure func()
		damage []string
	}{
		"catalog deleted":   {func() { must.Do(os.Remove(catalog.Path(r.Home))) }, nil},
		"index deleted":     {func() { must.Do(os.RemoveAll(index.Folder(r.Home))) }, nil},
		"catalog scrambled": {func() { alter(catalog.Path(r.Home), scramble) }, []string{"catalog"}},
		"catalog halved":    {func() { alter(catalog.Path(r.Home), halve) }, []string{"catalog"}},
		"catalog's pages": {func() {
			alter(catalog.Path(r.Home), func(d []byte) []byte { return append(d[:8192:8192], scramble(d[8192:])...) })
		}, []string{"catalog"}},
		"index scrambled": {func() { eachShardFile(scramble) }, []string{"index"}},
		"index halved":    {func() { eachShardFile(halve) }, []string{"index"}},
	} {
		r.putBack(saved)
		test.injure()
		must.Equal(t, name+": damage", parts(r.verdict().Damage), test.damage)
		must.Equal(t, name+": state", r.state(words...), want)
		r.sound()
		r.putBack(saved)
		test.injure()
		must.Equal(t, name+": an import", r.imports().Unchanged, 2)
	}
}

func TestVerifyComparesWhatIsDerivedWithTheLogs(t *testing.T) {
	r, _, _ := orchard(t)
	saved, want := must.ReadAll(r.Home), r.state("damson")
	for statement, part := range map[string]string{
		"UPDATE logs SET title = 'Other' WHERE title = 'Victim'": "catalog",
		"UPDATE logs SET input = input + 1":                      "catalog",
		"UPDATE logs SET machine = 'other'":                      "catalog",
		"UPDATE logs SET generation = 7":                         "catalog",
		"UPDATE details SET account = outline":                   "catalog",
		"UPDATE activity SET models = '[]'":                      "catalog",
		"UPDATE spends SET merged = x'00'":                       "catalog",
		"UPDATE recorded SET removed_at = 1":                     "catalog",
		"DELETE FROM logs WHERE title = 'Victim'":                "catalog",
		"DELETE FROM details":                                    "catalog",
		"DELETE FROM shards":                                     "index",
		"UPDATE shards SET checksum = checksum / 2":              "index",
	} {
		r.putBack(saved)
		execute(catalog.Path(r.Home), statement)
		must.Equal(t, statement, parts(r.verdict().Damage), []string{part})
		r.repair()
		must.Equal(t, statement+": state", r.state("damson"), want)
	}
}

func TestGoosesOwnDamageIsNotTheArchives(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	skipped := 0
	for _, name := range []string{"12-one-bad-row/step1", "12-one-bad-row/step2", "16-legacy-damaged", "18-awkward-text", "10-block-shapes", "14-fork-and-child"} {
		goosetest.PutCase(t, r.Dir, name)
		skipped += len(r.imports().Skipped)
		r.sound()
	}
	must.Equal(t, "some sessions had unreadable rows", skipped > 3, true)
}
