package nest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"hansard/internal/durable"
	"hansard/internal/must"
)

const sound = "---\ntitle: \"Release steps\"\ntags: [build, testing]\nstatus: active\ncreated: 2026-01-31\n---\nBody.\n"

func newNest(t *testing.T) string {
	t.Helper()
	return must.Get(Init(t.TempDir(), "/opt/my tools/hansard")).Dir
}

func put(dir, name, text string) { must.Write(filepath.Join(dir, name), text) }

func read(dir, name string) string { return must.Read(filepath.Join(dir, name)) }

func TestNewNestIsSoundAndInitNeverOverwrites(t *testing.T) {
	dir := newNest(t)
	if problems := must.Get(Check(dir)); len(problems) > 0 {
		t.Errorf("a new nest has problems: %v", problems)
	}
	if !strings.Contains(read(dir, scriptFile), "'/opt/my tools/hansard'") {
		t.Errorf("the script does not quote the program:\n%s", read(dir, scriptFile))
	}
	names := append([]string{CatalogFile}, templateFiles...)
	for _, name := range names {
		put(dir, name, "mine")
	}
	if made := must.Get(Init(dir, "hansard")); len(made.Created) > 0 || len(made.Kept) != len(names) {
		t.Errorf("second init: %+v", made)
	}
	for _, name := range names {
		if read(dir, name) != "mine" {
			t.Errorf("%s was overwritten", name)
		}
	}
}

func TestInitFinishesWhatAFullDiskCutShort(t *testing.T) {
	dir := t.TempDir()
	durable.Fault = func(string) error { return syscall.ENOSPC }
	_, err := Init(dir, "hansard")
	durable.Fault = nil
	must.Equal(t, "the error names the cause", errors.Is(err, syscall.ENOSPC), true)
	must.Empty(t, "files kept", must.Get(Init(dir, "hansard")).Kept)
	must.Empty(t, "problems", must.Get(Check(dir)))
}

func TestKnownAndFiles(t *testing.T) {
	user, home, dir := t.TempDir(), t.TempDir(), newNest(t)
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	standard := must.Get(Init(must.Get(DefaultDir()), "hansard")).Dir
	for _, nest := range []string{dir, dir, standard, filepath.Join(user, "gone")} {
		must.Do(Remember(home, nest))
	}
	if got := Known(home); !slices.Equal(got, []string{standard, dir}) {
		t.Errorf("Known = %v", got)
	}
	before := len(must.Get(Files(dir)))
	for _, name := range []string{"REPOS/x/a.md", ".scratch/a.md", ".git/HEAD", "UTILITIES/REPOS/kept.sh"} {
		put(dir, name, "x")
	}
	if files := must.Get(Files(dir)); len(files) != before+1 || !slices.Contains(files, filepath.Join(dir, "UTILITIES/REPOS/kept.sh")) {
		t.Errorf("Files = %v", files)
	}
}

func TestCatalogListsEveryDocumentAndWritesOnlyChanges(t *testing.T) {
	dir := newNest(t)
	put(dir, "GUIDES/RELEASE.md", "\ufeff"+strings.ReplaceAll(sound, "\n", "\r\n"))
	put(dir, "PLANS/BROKEN.md", "no front matter")
	result := must.Get(Catalog(dir))
	if !result.Changed || result.Documents != 2 || len(result.Warnings) != 1 || result.Warnings[0].File != "PLANS/BROKEN.md" {
		t.Errorf("first run: %+v", result)
	}
	for _, want := range []string{
		"| GUIDES/RELEASE.md | Release steps | active | build, testing | " + time.Now().Format(time.DateOnly) + " |",
		"| PLANS/BROKEN.md |  | (bad front matter) |",
		"| testing | 1 | GUIDES/RELEASE.md |",
	} {
		if !strings.Contains(read(dir, CatalogFile), want) {
			t.Errorf("no %q in\n%s", want, read(dir, CatalogFile))
		}
	}
	first := must.Get(os.Stat(result.Path))
	if must.Get(Catalog(dir)).Changed || !os.SameFile(first, must.Get(os.Stat(result.Path))) {
		t.Error("an unchanged catalog was written again")
	}
	if _, err := Catalog(t.TempDir()); err == nil {
		t.Error("a folder that is no nest was cataloged")
	}
}

func TestFullCatalogGivesUpSupersededDocumentsFirst(t *testing.T) {
	dir := newNest(t)
	for i := range 900 {
		put(dir, fmt.Sprintf("PLANS/OLD_%d.md", i), strings.Replace(sound, active, superseded, 1))
	}
	put(dir, "RESEARCH/CURRENT.md", sound)
	result, text := must.Get(Catalog(dir)), read(dir, CatalogFile)
	if len(text) > maxCatalogBytes || result.LeftOut == 0 || result.LeftOut+strings.Count(text, "Release steps") != 901 {
		t.Errorf("%d bytes, %d left out", len(text), result.LeftOut)
	}
	for _, want := range []string{"| RESEARCH/CURRENT.md |", "| build | 901 |", fmt.Sprintf("\n%d superseded", result.LeftOut)} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in the catalog", want)
		}
	}
}

func TestNoTitleBreaksItsRowOrImportsAFile(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	pieces := []string{"|", "@", " @TAGS.md", `\`, "\n", "\t", "\u00a0", "\u2028", "a", "東"}
	escapes, imports := regexp.MustCompile(`\\.`), regexp.MustCompile(`[\s\p{Z}]@`)
	dir := newNest(t)
	for range 200 {
		title := "t"
		for range random.IntN(200) {
			title += pieces[random.IntN(len(pieces))]
		}
		put(dir, "PLANS/A.md", strings.Replace(sound, `"Release steps"`, strconv.Quote(title), 1))
		text := renderCapped(readDocuments(dir)).text
		row := regexp.MustCompile(`(?m)^\| PLANS/A.md.*`).FindString(text)
		if strings.Count(escapes.ReplaceAllString(row, ""), "|") != 6 || imports.MatchString(text) {
			t.Fatalf("title %q gives %q", title, row)
		}
	}
}

func TestCheckNamesFileAndLine(t *testing.T) {
	doc := func(old, replacement string) string { return strings.Replace(sound, old, replacement, 1) }
	fresh := read(newNest(t), topOfMindFile)
	under := func(heading, text string) string { return strings.Replace(fresh, heading+"\n", heading+"\n"+text, 1) }
	const plan, top = "PLANS/A.md", topOfMindFile
	for _, c := range []struct{ file, text, want string }{
		{"GUIDES/A.md", doc("status", "verified: 2026-02-01\nsources: [a]\nstatus"), ""},
		{"WORK_LOGS/20260131_0930_PICK_A_STORE.md", sound, ""},
		{"PLANS/.DS_Store", "", ""},
		{"PLANS/lower.md", sound, "1: must be named ALL_CAPS"},
		{"PLANS/A.txt", "", "1: must be named ALL_CAPS"},
		{"PLANS/SUB/A.md", sound, "1: must lie directly"},
		{"WORK_LOGS/20261331_0930_A.md", sound, "1: must be named YYYYMMDD"},
		{"WORK_LOGS/20260131_0930_A.md", doc(active, "draft"), "4: a work log is always active"},
		{plan, "", "1: has no front matter"},
		{plan, "---\ntitle: x\n", "1: front matter is not closed"},
		{plan, "---\n---\n", "2: front matter must be"},
		{plan, "---\n# a comment\n---\n", "2: front matter must be"},
		{plan, doc(active, "a: b"), "4: front matter is not valid yaml"},
		{plan, doc(`"Release steps"`, "Bare"), "2: title must be text in quotes"},
		{plan, doc(", testing", ""), "3: needs 2 to 4 tags"},
		{plan, doc("testing", "testing, data, goose, tooling"), "3: needs 2 to 4 tags"},
		{plan, doc("testing", "build"), `3: tag "build" is given twice`},
		{plan, doc("testing", "Big_Tag"), `3: tag "Big_Tag" must be lower case`},
		{plan, doc(" [build, testing]", "\n  - build\n  - novel"), `5: tag "novel" is not in TAGS.md`},
		{plan, doc("[build, testing]", "build"), "3: tags must be a list"},
		{plan, doc(active, "done"), `4: status "done"`},
		{plan, doc("01-31", "02-31"), "5: created must be a date"},
		{plan, doc("status: active\n", ""), "1: front matter lacks status"},
		{plan, doc("status", "verified: 2026-02-01\nstatus"), "4: verified is only for"},
		{plan, doc("status", "owner: me\nstatus"), `4: unknown key "owner"`},
		{plan, doc("status", "supersedes: PLANS/NONE.md\nstatus"), `4: supersedes "PLANS/NONE.md"`},
		{tagsFile, "| `ok` | a |\n| `Not OK` | b |", `2: tag "Not OK"`},
		{hintsFile, "@NEST.md\n@TOP_OF_MIND.md\n@CATALOG.md", "1: must have the lines"},
		{top, under("In Flight", "- **Port.** Status: half.\n  - Next step: test\n  - **Source**: PLANS/A.md\n"), ""},
		{top, under("Current Focus", "Ship v1.2, e.g. the CLI. Then rest.\n"), ""},
		{top, "---\na: b\n---\n" + fresh, "1: must have no front matter"},
		{top, strings.Replace(fresh, "Last updated", "Seen", 1), `1: needs a line "Last updated`},
		{top, strings.Replace(fresh, "## Open Questions", "", 1), `1: lacks the section "## Open Questions"`},
		{top, strings.Replace(fresh, "## Open Questions", "", 1) + "## Open Questions", "16: Open Questions must come before"},
		{top, under("Current Focus", "One. Two! Three?\n"), "5: Current Focus has 4 sentences"},
		{top, under("In Flight", "- A. Status: b. Source: c\n"), `10: an entry of In Flight needs "Next: …"`},
		{top, under("In Flight", strings.Repeat("- Status: a Next: b Source: c\n", 8)), "17: In Flight has 8 entries"},
		{top, under("Recent Decisions", "- A. Source: b\n"), "12: an entry of Recent Decisions needs a date"},
		{top, under("Recent Decisions", strings.Repeat("- 2026-01-01 Source: b\n", 11)), "22: Recent Decisions has 11"},
		{top, under("Do Not Revisit", "- 2026-01-01: A. Source: b\n"), `16: an entry of Do Not Revisit needs "Reason: …"`},
		{top, under("Do Not Revisit", strings.Repeat("- 2026-01-01 Reason: a Source: b\n", 21)), "36: Do Not Revisit has 21"},
		{top, fresh + strings.Repeat("\n", 106), "121: warning: has 121 lines"},
		{top, fresh + strings.Repeat("\n", 186), "201: has 201 lines"},
	} {
		dir := newNest(t)
		put(dir, c.file, c.text)
		must.Get(Catalog(dir))
		problems := must.Get(Check(dir))
		if c.want == "" && len(problems) == 0 {
			continue
		}
		if c.want == "" || len(problems) != 1 || !strings.HasPrefix(problems[0].String(), c.file+":"+c.want) {
			t.Errorf("%s: want %q, got %v", c.file, c.want, problems)
		}
	}
}
