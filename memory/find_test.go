package memory

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"hansard/internal/config"
	"hansard/internal/links"
	"hansard/internal/must"
)

// disk is a scratch file system whose user lives in home/.
type disk struct {
	*testing.T
	root string
}

func newDisk(t *testing.T) disk {
	if runtime.GOOS == "windows" {
		t.Skip("lays out Goose's folders as on Unix, with symbolic links")
	}
	return disk{t, links.Resolve(t.TempDir())}
}

func (d disk) path(name string) string { return filepath.Join(d.root, name) }

// write makes a file, or a symbolic link if content is "-> name".
func (d disk) write(name, content string) {
	if target, isLink := strings.CutPrefix(content, "-> "); isLink {
		must.Do(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
		must.Do(os.Symlink(d.path(target), d.path(name)))
	} else {
		must.Write(d.path(name), content)
	}
}

func (d disk) writeAll(files map[string]string) {
	for name, content := range files {
		d.write(name, content)
	}
}

func (d disk) places(projects ...Project) Places {
	return Places{UserHome: d.path("home"), Projects: projects}
}

func (d disk) expect(found Found, want map[string]string) {
	d.Helper()
	got := map[string]string{}
	for _, file := range found.Files {
		got[strings.TrimPrefix(file.Path, d.root+"/")] = string(file.Kind) + " " + file.Scope()
	}
	if !maps.Equal(got, want) || len(found.Files) != len(want) {
		d.Errorf("found %d files\n got %v\nwant %v", len(found.Files), got, want)
	}
}

func TestFindsEveryPlaceThatGooseReads(t *testing.T) {
	d := newDisk(t)
	want := map[string]string{
		"home/.config/goose/.goosehints":           "hints global",
		"home/.config/goose/AGENTS.md":             "hints global",
		"home/.config/goose/CLAUDE.md":             "hints global",
		"home/.config/goose/memory/food.txt":       "memory global",
		"home/.config/goose/prompts/system.md":     "prompt global",
		"home/.config/goose/skills/a/SKILL.md":     "skill global",
		"home/.config/goose/recipes/a.yaml":        "recipe global",
		"home/.config/agents/skills/a/SKILL.md":    "skill global",
		"home/.agents/AGENTS.md":                   "hints global",
		"home/.agents/skills/a/SKILL.md":           "skill global",
		"home/.agents/skills/a/scripts/run.py":     "skill global",
		"home/.agents/plugins/p/skills/a/SKILL.md": "skill global",
		"home/.goose/agents/a.md":                  "agent global",
		"home/.goose/recipes/a.json":               "recipe global",
		"home/.claude/agents/a.md":                 "agent global",
		"home/moim":                                "moim global",
		"xdg/goose/memory/food.txt":                "memory global",
		"root/config/.goosehints":                  "hints global",
		"root/config/agents/a.md":                  "agent global",
		"root/.agents/AGENTS.md":                   "hints global",
		"repo/AGENTS.md":                           "hints project",
		"repo/a/.goosehints":                       "hints project",
		"repo/a/wd/CLAUDE.md":                      "hints project",
		"repo/a/wd/.github/rules":                  "hints project",
		"repo/a/wd/x/AGENTS.md":                    "hints project",
		"repo/a/wd/x/y/AGENTS.md":                  "hints project",
		"repo/a/wd/.goose/memory/build.txt":        "memory project",
		"repo/a/wd/.claude/skills/a/SKILL.md":      "skill project",
		"repo/a/wd/.agents/recipes/a.yaml":         "recipe project",
		"plain/wd/.goosehints":                     "hints project",
	}
	for name := range want {
		d.write(name, "text")
	}
	for _, name := range strings.Fields(`repo/.git/HEAD AGENTS.md plain/AGENTS.md repo/other/AGENTS.md repo/a/wd/untouched/AGENTS.md
		repo/a/wd/goosehints.md repo/.goose/memory/a.txt repo/a/wd/private/AGENTS.md root/config/memory/a.txt root/.agents/skills/a/SKILL.md
		home/.agents/plugins/p/.mcp.json home/.agents/skills/a/settings.json home/.agents/skills/a/node_modules/a.js home/work/AGENTS.md`) {
		d.write(name, "text")
	}
	d.write("home/.config/goose/config.yaml", "\ufeffCONTEXT_FILE_NAMES:\r\n  - CLAUDE.md\r\n")
	places := d.places(
		Project{d.path("repo/a/wd"), []string{"x/y/main.go", d.path("repo/other/a"), "../../other", "private/a"}},
		Project{Folder: d.path("home")}, Project{Folder: d.path("gone")}, Project{Folder: ""},
	)
	places.Settings.Exclude = []string{d.path("repo/a/wd/private")}
	places.Seen = config.Seen{
		GooseRoots: []string{d.path("root")}, ConfigHomes: []string{d.path("xdg")}, MOIMFiles: []string{d.path("home/moim")},
		HintNames: []string{".github/rules", "../AGENTS.md"}, Projects: []string{d.path("plain/wd")},
	}
	d.expect(Find(places), want)
}

func TestImportsFollowGoosesRules(t *testing.T) {
	d := newDisk(t)
	d.writeAll(map[string]string{
		"repo/.git/notes.md": "", "outside.md": "", "repo/wd/link.md": "-> outside.md", "repo/wd/mail.md": "", "repo/absolute.md": "",
		"repo/wd/.goosehints": "\ufeff@../docs/one.md\r\nSee @README. @../../outside.md @link.md me@mail.md @../.git/notes.md @api.json @" + d.path("repo/absolute.md"),
		"repo/wd/README":      "@.goosehints", "repo/wd/api.json": `{"paths": []}`,
		"repo/docs/one.md": "@two.md", "repo/docs/two.md": "@three.md @one.md", "repo/docs/three.md": "@four.md", "repo/docs/four.md": "",
		"home/.config/goose/.goosehints": "@style.md @../up.md", "home/.config/goose/style.md": "", "home/.config/up.md": "",
	})
	d.expect(Find(d.places(Project{Folder: d.path("repo/wd")})), map[string]string{
		"repo/wd/.goosehints": "hints project", "repo/wd/README": "import project", "repo/wd/api.json": "import project",
		"repo/docs/one.md": "import project", "repo/docs/two.md": "import project", "repo/docs/three.md": "import project",
		"home/.config/goose/.goosehints": "hints global", "home/.config/goose/style.md": "import global",
	})
}

func TestNoRouteLeadsToACredential(t *testing.T) {
	credentials := map[string]string{
		"notes.txt":    "-----BEGIN OPENSSH PRIVATE KEY-----\nFAKEFAKEFAKEFAKEFAKEFAKE\n",
		"account.json": `{"client_secret": "FAKE"}`,
	}
	for _, name := range strings.Fields(`secrets.yaml config.yaml githubcopilot/info.txt gemini_oauth/a.json chatgpt_codex/a.json xai_oauth/a.json
		kimicode/a.json databricks/oauth/a.json huggingface/oauth/a.json tls/server.key .mcp.json logs/llm_request.0.jsonl .env .ENV.local prod.env
		id_ed25519 a.pem .netrc .ssh/notes.md api_key.txt credentials.json settings.py.bak`) {
		credentials[name] = "FAKE"
	}
	for name, content := range credentials {
		for _, dir := range []string{"home/.config/goose/", "repo/"} {
			d := newDisk(t)
			link := "-> " + dir + name
			d.writeAll(map[string]string{
				dir + name: content, dir + ".goosehints": "@" + name + " @link.md", dir + "link.md": link, dir + "AGENTS.md": link, "moim.md": link,
				"repo/.goose/memory/a.txt": link, "repo/.goose/recipes/a.yaml": link, "repo/.goose/skills/a/SKILL.md": link,
			})
			places := d.places(Project{Folder: d.path("repo")})
			places.Seen.MOIMFiles = []string{d.path("moim.md")}
			found := Find(places)
			if len(found.Files) != 1 || len(found.Skipped) != 7 {
				t.Errorf("%s: kept %v, skipped %v", dir+name, found.Files, found.Skipped)
			}
		}
	}
}

func TestLinksToDotfilesAreFollowedButNotHardLinksToSecrets(t *testing.T) {
	d := newDisk(t)
	d.writeAll(map[string]string{
		"dotfiles/goosehints": "a", "home/.config/goose/.goosehints": "-> dotfiles/goosehints", "home/.config/goose/secrets.yaml": "FAKE",
		"repo/CLAUDE.md": "b", "repo/AGENTS.md": "-> repo/CLAUDE.md",
	})
	must.Do(os.Link(d.path("home/.config/goose/secrets.yaml"), d.path("repo/.goosehints")))
	d.expect(Find(d.places(Project{Folder: d.path("repo")})),
		map[string]string{"home/.config/goose/.goosehints": "hints global", "repo/AGENTS.md": "hints project"})
}

func TestNestIsKeptWithoutItsClonesScratchAndCredentials(t *testing.T) {
	d := newDisk(t)
	d.writeAll(map[string]string{
		"nest/NEST.md": "a", "nest/GUIDES/A.md": "a", "nest/UTILITIES/tidy": "#!/bin/sh", "nest/REPOS/a/README.md": "a", "nest/.scratch/a.md": "a",
		"nest/UTILITIES/.env": "A=FAKE", "nest/UTILITIES/tool.ini": "password = FAKE", "nest/RESEARCH/a.png": "\x00", "home/NEST.md": "a",
	})
	places := d.places()
	places.Nests = []string{d.path("nest"), d.path("home")}
	d.expect(Find(places), map[string]string{"nest/NEST.md": "nest project", "nest/GUIDES/A.md": "nest project", "nest/UTILITIES/tidy": "nest project"})
}

func TestFileOverTheLimitIsAFailure(t *testing.T) {
	d := newDisk(t)
	d.write("repo/AGENTS.md", strings.Repeat("a", maxFileSize+1))
	found := Find(d.places(Project{Folder: d.path("repo")}))
	if len(found.Files) != 0 || len(found.Skipped) != 1 || !found.Skipped[0].Failed || !strings.Contains(found.Skipped[0].Reason, "8 MiB") {
		t.Errorf("skipped = %v", found.Skipped)
	}
}

func TestRecipesLoseCredentialsAndKeepTheirNames(t *testing.T) {
	shapes := []string{
		"title: kept NAME\nextensions:\n- name: x\n  # envs:\n  #   A: %s\n",
		"title: kept\n# extensions:\n# - headers: {A: %s}\nprompt: NAME\n",
		"title: {{ x }} y\nprompt: print these headers: kept NAME\nextensions:\n- headers:\n    A: %s\n",
		"title: kept\nextensions:\n  - envs:\n      NAME: %[1]s # was %[1]s\n      # OLD: %[1]s\n    name: x\n",
		"\ufefftitle: kept\r\nextensions:\r\n- headers: {NAME: \"Bearer %s\"}\r\n",
		"title: kept\nshared: &a {NAME: %s}\nextensions: [{envs: *a}, {envs: {<<: *a}}]\n",
		"title: kept\nvalue: &a %s\nextensions:\n- envs:\n    NAME: *a\n",
		"title: kept\n---\nextensions:\n- envs:\n    NAME: |\n      %s\n",
		"title: kept NAME\n{%% if x %%}\nextensions:\n- envs:\n    A: %s\n",
		"{\n\t\"title\": \"kept\", \"extensions\": [{\"envs\": {\"NAME\": \"%s\"}}]}",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		secret := fmt.Sprint(random.Uint64())
		recipe := fmt.Appendf(nil, shape, secret)
		kept, blanked := credentials.blank(recipe)
		if text := string(kept); !blanked || strings.Contains(text, secret) || !strings.Contains(text, "NAME") || !strings.Contains(text, "kept") || json.Valid(recipe) != json.Valid(kept) {
			t.Errorf("%q became %q", recipe, kept)
		}
		if rotated, _ := credentials.blank(fmt.Appendf(nil, shape, "another")); string(rotated) != string(kept) {
			t.Errorf("a new token makes a new version: %q and %q", kept, rotated)
		}
	}
	plain := "title:   kept\r\nprompt: 'set the headers: all'\nextensions: [{envs: {}}]"
	if kept, blanked := credentials.blank([]byte(plain)); blanked || string(kept) != plain {
		t.Errorf("a recipe without credentials became %q", kept)
	}
}

func TestARecipesArgumentsAndAddressesAreArchivedButNotDecoded(t *testing.T) {
	const extensions = "\nextensions:\n- args: [--token, FAKE]\n  uri: https://example.com/?key=FAKE\n"
	for _, text := range []string{"title: kept" + extensions, "title: {{ x }} kept" + extensions} {
		for _, kind := range []Kind{Recipe, Import} {
			row := File{Origin: Origin{Kind: kind}, Content: []byte(text)}.rows()[1]
			var back File
			back.fill(row)
			decoded := Source{}.Decode(row).Message.Blocks[0].Text
			if string(back.Content) != text || strings.Contains(decoded, "FAKE") || !strings.Contains(decoded, "kept") {
				t.Errorf("%s %q is restored as %q and decoded as %q", kind, text, back.Content, decoded)
			}
		}
	}
}

func TestAnEnvFileIsKnownUnderAnyName(t *testing.T) {
	d := newDisk(t)
	d.writeAll(map[string]string{
		"repo/AGENTS.md": "@env.sh @vars.txt @flags.sh @run.sh",
		"repo/env.sh":    "#!/bin/sh\nexport API_TOKEN=FAKE\n", "repo/vars.txt": "\ufeffPORT=1\r\n\r\nDB=postgres://u:FAKE@db/x",
		"repo/flags.sh": "DEBUG=1\n", "repo/run.sh": "KEY=$1\nsort -k $KEY\n",
	})
	d.expect(Find(d.places(Project{Folder: d.path("repo")})),
		map[string]string{"repo/AGENTS.md": "hints project", "repo/flags.sh": "import project", "repo/run.sh": "import project"})
}
