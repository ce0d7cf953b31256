package bundle

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"hansard/internal/must"
)

func write(t *testing.T, root string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		if err := (Change{Create, filepath.Join(root, name), File{Data: []byte(text)}}).apply(); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// tree maps each file under root to its content, and each folder to nothing.
func tree(root string) map[string]string {
	found := map[string]string{}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(root, name))
		found[name] = string(data)
		return err
	})
	return found
}

func scratch(t *testing.T, modern bool, files map[string]string) (string, Target) {
	root := write(t, t.TempDir(), files)
	t.Setenv("GOOSE_PATH_ROOT", root)
	return root, must.Get(UserTarget(modern))
}

func apply(plan *Plan, err error) *Plan { return must.Get(must.Get(plan, err), plan.Apply()) }

func ours(flags ...string) *Bundle { return must.Get(Builtin("/my tools/hansard", nil, flags...)) }

const (
	config  = "config/config.yaml"
	hooks   = ".agents/plugins/hansard/hooks/hooks.json"
	servers = ".agents/plugins/hansard/.mcp.json"
	profile = "config/agents/archivist.md"
)

func TestInstallIsIdempotentAndRemovalIsExact(t *testing.T) {
	for _, files := range []map[string]string{
		nil,
		{config: ""},
		{config: "# only a comment\n"},
		{config: "GOOSE_MODEL: a # mine\n\n\nextensions:\n"},
		{config: "# above\nextensions: {} # beside\nz: 1"},
		{config: "extensions: # beside\n# below\n"},
		{config: "\ufeffextensions:\r\n    # mine\r\n    own: {type: stdio, cmd: x}\r\n# last\r\n"},
		{config: "extensions:\n  hansard_archive: {cmd: mine}\n", profile: "mine"},
		{hooks: `{"note":1,"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}],"PreToolUse":[]}}`, servers: `{"mcpServers":{"own":{"command":"mine"}}}`},
	} {
		for _, modern := range []bool{true, false} {
			root, target := scratch(t, modern, files)
			before := tree(root)
			apply(Install(ours(), target))
			after := tree(root)
			for name, text := range files {
				for _, kept := range []string{"mine", "# above", "# beside", "# below", "# last", "# only", `"note"`} {
					if strings.Count(after[name], kept) < strings.Count(text, kept) {
						t.Errorf("%q lost %q: %s", text, kept, after[name])
					}
				}
			}
			var parsed struct{ Extensions map[string]Extension }
			if err := yaml.Unmarshal([]byte(after[config]), &parsed); err != nil || modern == (parsed.Extensions["hansard_archive"].Cmd != "") && !strings.Contains(before[config], "hansard_archive") {
				t.Errorf("modern %v: %q became %q: %v", modern, before[config], after[config], err)
			}
			if modern && after[config] != before[config] {
				t.Errorf("config.yaml was touched without need: %s", after[config])
			}
			if again := must.Get(Install(ours(), target)); len(again.Changes) > 0 {
				t.Errorf("%q: a second install changes %v", files, again.Changes[0].Path)
			}
			apply(Install(ours("--recall", "all"), target))
			apply(Uninstall(BuiltinName, target))
			if got := tree(root); !maps.Equal(got, before) {
				t.Errorf("modern %v: %q became %q", modern, before, got)
			}
		}
	}
}

func TestRemovalKeepsLaterChanges(t *testing.T) {
	root, target := scratch(t, false, map[string]string{config: "a: 1\n"})
	apply(Install(ours(), target))
	now := tree(root)
	write(t, root, map[string]string{
		config:  now[config] + "b: 2 # later\n",
		hooks:   strings.Replace(now[hooks], `"Stop": [`, `"Stop": [{"hooks":[{"command":"mine"}]},`, 1),
		profile: "edited",
	})
	plan := apply(Uninstall(BuiltinName, target))
	got := tree(root)
	if got[config] != "a: 1\nb: 2 # later\n" || got[profile] != "edited" || got[config+".before-hansard"] != "a: 1\n" || len(plan.Notes) != 2 {
		t.Errorf("%q, with notes %q", got, plan.Notes)
	}
	if !strings.Contains(got[hooks], "mine") || strings.Contains(got[hooks], "hansard") {
		t.Errorf("hooks: %s", got[hooks])
	}
}

func TestUpgradeOfGooseMovesTheExtension(t *testing.T) {
	root, target := scratch(t, false, map[string]string{config: "a: 1\n"})
	apply(Install(ours(), target))
	target.PluginExtensions = true
	apply(Install(ours(), target))
	if got := tree(root); got[config] != "a: 1\n" || !strings.Contains(got[servers], "/my tools/hansard") {
		t.Errorf("%q", got)
	}
}

func TestBrokenConfigStopsTheInstall(t *testing.T) {
	_, target := scratch(t, true, map[string]string{config: "a: [\n"})
	if _, err := Install(ours(), target); err == nil || !strings.Contains(err.Error(), target.Config) {
		t.Errorf("got %v", err)
	}
}

func TestLinkedConfigStaysALink(t *testing.T) {
	root, target := scratch(t, false, map[string]string{"dotfiles.yaml": "a: 1\n", "config/other": ""})
	if err := os.Symlink("../dotfiles.yaml", target.Config); err != nil {
		t.Skip(err)
	}
	apply(Install(ours(), target))
	if got := tree(root)["dotfiles.yaml"]; !strings.Contains(got, "hansard_archive") {
		t.Errorf("the link's target holds %q", got)
	}
}

func TestProjectScopeStaysInTheProject(t *testing.T) {
	root, target := scratch(t, false, nil)
	project := t.TempDir()
	plan := apply(Install(ours(), target.In(project)))
	if len(tree(root)) != 1 || tree(project)[".agents/agents/archivist.md"] == "" || len(plan.Notes) != 1 {
		t.Errorf("user %q, notes %q", tree(root), plan.Notes)
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	if _, err := Load("absent"); err == nil || !strings.Contains(err.Error(), "absent is not a folder") {
		t.Errorf("got %v", err)
	}
	for want, files := range map[string]map[string]string{
		"it has no agents":       {"README.md": "x"},
		"agents/a.md: it must":   {"agents/a.md": "no front matter"},
		"a folder with a SKILL":  {"skills/a/notes.md": "x"},
		`its type is "sse"`:      {extensionsFile: "extensions: {a: {type: sse}}"},
		"has a cmd":              {extensionsFile: "extensions: {a: {type: stdio}}"},
		"http or https uri":      {extensionsFile: "extensions: {a: {type: streamable_http, uri: nowhere}}"},
		"field command not foun": {extensionsFile: "extensions: {a: {command: x}}"},
	} {
		if _, err := Load(write(t, t.TempDir(), files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestRestoredFilesOfOursAreRemovedToo(t *testing.T) {
	const skill = "skills/recall/SKILL.md"
	files := map[string]string{
		profile:                            string(ours().Files["agents/archivist.md"].Data),
		".agents/plugins/hansard/" + skill: string(ours().Files[skill].Data),
	}
	root, target := scratch(t, true, files)
	apply(Install(ours(), target))
	apply(Uninstall(BuiltinName, target))
	for name := range tree(root) {
		if name == profile || strings.Contains(name, BuiltinName) {
			t.Errorf("%s is left", name)
		}
	}
}

func TestAnExtensionThatIsTurnedOffIsNotInstalled(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{extensionsFile: "extensions: {a: {cmd: x}, b: {cmd: x, enabled: false}, c: {cmd: x, enabled: true}}"})
	if got := strings.Join(sortedKeys(must.Get(Load(dir)).Extensions), " "); got != "a c" {
		t.Errorf("got %q", got)
	}
}

func TestScriptThatBecameExecutableIsUpdated(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no such mode")
	}
	_, target := scratch(t, true, nil)
	b := &Bundle{Name: "orchard", Files: map[string]File{"bin/serve": {Data: []byte("#!/bin/sh\n")}}}
	apply(Install(b, target))
	b.Files["bin/serve"] = File{Data: []byte("#!/bin/sh\n"), Executable: true}
	apply(Install(b, target))
	if mode := must.Get(os.Stat(filepath.Join(target.Plugin(b.Name), "bin", "serve"))).Mode(); mode != 0o700 {
		t.Errorf("its mode is %v", mode)
	}
	if again := must.Get(Install(b, target)); len(again.Changes) > 0 {
		t.Errorf("a further install changes %s", again.Changes[0].Path)
	}
}
