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
	"hansard/internal/query"
)

// orchard archives a bystander, and a conversation of three revisions whose first word only the archive has.
func orchard(t *testing.T) (*rig, *goosetest.Store, query.Conversation) {
	t.Parallel()
	r := newRig(t)
	store := goosetest.Create(t, r.dir)
	store.Chat("Bystander", "apple", "ok")
	id := store.Chat("Victim", "banana", strings.Repeat("a reply long enough to be stored once ", 5))
	r.imports()
	store.Edit(id, "banana", "cherry")
	r.imports()
	store.Turn(id, "damson", "ok")
	r.imports()
	return r, store, r.find(id)
}

func (r *rig) alter(path string, change func([]byte) []byte) {
	r.t.Helper()
	data, err := os.ReadFile(path)
	r.ok(err)
	r.ok(os.WriteFile(path, change(data), 0o600))
}

func flip(at int) func([]byte) []byte {
	return func(data []byte) []byte {
		data[(at+len(data))%len(data)] ^= 0xff
		return data
	}
}

// reframe changes a text in the last frame that has it, under a sound checksum.
func reframe(from, to string) func([]byte) []byte {
	return func(data []byte) []byte {
		decoder, _ := zstd.NewReader(nil)
		defer decoder.Close()
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
		for end := len(data); ; {
			start := bytes.LastIndex(data[:end], []byte("\x28\xb5\x2f\xfd"))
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

func injuries(r *rig, path string) map[string]func() {
	info, err := os.Stat(path)
	r.ok(err)
	size, random := int(info.Size()), rand.New(rand.NewPCG(5, 5))
	all := map[string]func(){
		"deleted": func() { r.ok(os.Remove(path)) },
		"emptied": func() { r.ok(os.Truncate(path, 0)) },
		"halved":  func() { r.ok(os.Truncate(path, int64(size/2))) },
		"zeroed":  func() { r.ok(os.WriteFile(path, make([]byte, size), 0o600)) },
	}
	for _, at := range []int{0, 40, size - 1, random.IntN(size), random.IntN(size), random.IntN(size), random.IntN(size)} {
		all[fmt.Sprint("flipped at ", at)] = func() { r.alter(path, flip(at)) }
	}
	return all
}

func TestDamagedLogIsNamedAndMendedFromGoose(t *testing.T) {
	r, _, victim := orchard(t)
	saved, want := readFiles(t, r.home), []string{"conversation " + victim.SourceID}
	all := injuries(r, r.path(victim.Log))
	all["altered"] = func() { r.alter(r.path(victim.Log), reframe("damson", "durian")) }
	for name, injure := range all {
		for _, withCatalog := range []bool{true, false} {
			r.putBack(saved)
			if injure(); !withCatalog {
				r.ok(os.Remove(catalog.Path(r.home)))
			}
			r.equal(name+": damage", parts(r.verdict().Damage), want)
			r.equal(name+": the bystander", r.hits("apple"), "[20260302_1]")
			notes := r.repair().Notes
			r.equal(name+": notes", parts(notes), want)
			r.equal(name+": "+notes[0].Problem, strings.HasSuffix(notes[0].Problem, "whole again from revision 4"), true)
			mended := r.find(victim.ID)
			r.equal(name+": mended", []any{mended.Messages, mended.Damage, mended.Machine, r.hits("cherry damson")}, []any{4, "", victim.Machine, []string{victim.SourceID}})
			r.equal(name+": the next import", r.imports().Unchanged, 2)
		}
	}
}

func TestWhatGooseLacksStaysLostAndIsANote(t *testing.T) {
	r, store, victim := orchard(t)
	store.Remove(victim.SourceID)
	r.imports()
	saved := readFiles(t, r.home)
	for name, injure := range injuries(r, r.path(victim.Log)) {
		r.putBack(saved)
		injure()
		notes := r.repair().Notes
		r.equal(name+": notes", parts(notes), []string{"conversation " + victim.SourceID})
		r.equal(name+": "+notes[0].Problem, strings.Contains(notes[0].Problem, "stays lost"), true)
		r.ok(r.Rebuild(ctx, importer.RebuildOptions{}))
		r.equal(name+": after a rebuild", parts(r.verdict().Damage), "[]")
	}
	r.putBack(saved)
	r.alter(r.path(victim.Log), flip(-1))
	r.repair()
	r.equal("what the sound frames hold", r.hits("banana cherry"), []string{victim.SourceID})
	r.alter(r.path(victim.Log), flip(0))
	r.equal("further damage", parts(r.verdict().Damage), []string{"conversation " + victim.SourceID})
	r.put(saved, "logs/"+victim.Log.String())
	r.equal("notes once a backup is put back", r.repair().Notes, "[]")
	r.equal("what the backup holds", r.hits("damson"), []string{victim.SourceID})
}

func TestDamagedStoreLogRecordsEverySessionAgain(t *testing.T) {
	r, _, _ := orchard(t)
	saved := readFiles(t, r.home)
	for name, injure := range injuries(r, r.path(r.storeLog())) {
		r.putBack(saved)
		injure()
		r.equal(name+": damage", parts(r.verdict().Damage), "[store]")
		r.repair()
		r.equal(name+": revisions restored", r.restored(0).Int("SELECT count(*) FROM messages"), 6)
	}
}

func TestUnopenableLogsAreLeftAloneAndStopNothing(t *testing.T) {
	r, store, victim := orchard(t)
	saved := readFiles(t, r.home)
	store.Turn(victim.SourceID, "elder", "ok")
	store.Chat("New", "fig", "ok")
	for _, path := range []string{r.path(victim.Log), r.path(r.storeLog())} {
		for problem, injure := range map[string]func(){
			"upgrade hansard": func() { r.alter(path, reframe(`"format":1`, `"format":2`)) },
			"cannot be checked": func() {
				r.ok(os.Remove(path))
				r.ok(os.Mkdir(path, 0o700))
			},
		} {
			r.putBack(saved)
			injure()
			before, _ := os.ReadFile(path)
			r.equal(problem+": the import is partial", r.imports().Partial(), true)
			r.ok(r.Rebuild(ctx, importer.RebuildOptions{}))
			r.imports()
			r.equal(problem+": the rest", len(r.hits("fig"))+len(r.hits("apple")), 2)
			after, _ := os.ReadFile(path)
			r.equal(problem+": the log is as it was", bytes.Equal(before, after), true)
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
	saved, want := readFiles(t, r.home), r.state(words...)
	eachShardFile := func(change func([]byte) []byte) {
		for name := range readFiles(t, index.Folder(r.home)) {
			r.alter(filepath.Join(index.Folder(r.home), name), change)
		}
	}
	scramble := func(data []byte) []byte { return bytes.Repeat([]byte{0xa5}, len(data)) }
	halve := func(data []byte) []byte { return data[:len(data)/2] }
	for name, test := range map[string]struct {
		injure func()
		damage string
	}{
		"catalog deleted":   {func() { r.ok(os.Remove(catalog.Path(r.home))) }, "[]"},
		"index deleted":     {func() { r.ok(os.RemoveAll(index.Folder(r.home))) }, "[]"},
		"catalog scrambled": {func() { r.alter(catalog.Path(r.home), scramble) }, "[catalog]"},
		"catalog halved":    {func() { r.alter(catalog.Path(r.home), halve) }, "[catalog]"},
		"catalog's pages": {func() {
			r.alter(catalog.Path(r.home), func(d []byte) []byte { return append(d[:8192:8192], scramble(d[8192:])...) })
		}, "[catalog]"},
		"index scrambled": {func() { eachShardFile(scramble) }, "[index]"},
		"index halved":    {func() { eachShardFile(halve) }, "[index]"},
	} {
		r.putBack(saved)
		test.injure()
		r.equal(name+": damage", parts(r.verdict().Damage), test.damage)
		r.equal(name+": state", r.state(words...), want)
		r.sound()
		r.putBack(saved)
		test.injure()
		r.equal(name+": an import", r.imports().Unchanged, 2)
	}
}

func TestVerifyComparesWhatIsDerivedWithTheLogs(t *testing.T) {
	r, _, _ := orchard(t)
	saved, want := readFiles(t, r.home), r.state("damson")
	for statement, part := range map[string]string{
		"UPDATE logs SET title = 'Other' WHERE title = 'Victim'": "catalog",
		"UPDATE logs SET input = input + 1":                      "catalog",
		"UPDATE activity SET models = '[]'":                      "catalog",
		"UPDATE spends SET merged = x'00'":                       "catalog",
		"UPDATE recorded SET removed_at = 1":                     "catalog",
		"DELETE FROM logs WHERE title = 'Victim'":                "catalog",
		"DELETE FROM details":                                    "catalog",
		"DELETE FROM shards":                                     "index",
		"UPDATE shards SET checksum = checksum / 2":              "index",
	} {
		r.putBack(saved)
		execute(r, catalog.Path(r.home), statement)
		r.equal(statement, parts(r.verdict().Damage), []string{part})
		r.repair()
		r.equal(statement+": state", r.state("damson"), want)
	}
}

func TestGoosesOwnDamageIsNotTheArchives(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	skipped := 0
	for _, name := range []string{"12-one-bad-row/step1", "12-one-bad-row/step2", "16-legacy-damaged", "18-awkward-text", "10-block-shapes", "14-fork-and-child"} {
		goosetest.PutCase(t, r.dir, name)
		skipped += len(r.imports().Skipped)
		r.sound()
	}
	r.equal("some sessions had unreadable rows", skipped > 3, true)
}
