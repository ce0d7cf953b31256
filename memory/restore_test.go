package memory

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"hansard/internal/must"
)

func (d disk) read(name string) string {
	content, _ := os.ReadFile(d.path(name))
	return string(content)
}

func (d disk) archived(name string, kind Kind) File {
	return File{Origin: Origin{Kind: kind}, Path: d.path(name), Mode: 0o755, Content: []byte("archived")}
}

func TestRestoreOverwritesOnlyWhatItCanGiveBack(t *testing.T) {
	d := newDisk(t)
	const recipe = "extensions: [{envs: {A: FAKE}}]"
	d.writeAll(map[string]string{
		"same.md": "archived", "dotfiles/linked.md": "edited", "linked.md": "-> dotfiles/linked.md",
		"recipe.yaml": recipe, ".env": "FAKE", "trap.md": "-> .env", "folder.md/a": "",
	})
	steps := PlanRestore(d.places(), []File{
		d.archived("new/run.sh", Skill), d.archived("same.md", Hints), d.archived("linked.md", Hints),
		d.archived("recipe.yaml", Recipe), d.archived("trap.md", Hints), d.archived("folder.md", Hints),
	}, "")
	var actions []Action
	for _, step := range steps {
		actions = append(actions, step.Action)
	}
	if !slices.Equal(actions, []Action{Create, Unchanged, Replace, Refuse, Refuse, Refuse}) {
		t.Fatalf("actions = %v", actions)
	}
	if err := Restore(steps, func([]File) error { return errors.New("disk full") }); err == nil || d.read("linked.md") != "edited" {
		t.Fatalf("restored without a backup: %v", err)
	}
	var saved []File
	if err := Restore(steps, func(files []File) error { saved = files; return nil }); err != nil || len(saved) != 1 || string(saved[0].Content) != "edited" {
		t.Fatalf("error %v, backed up %v", err, saved)
	}
	for name, want := range map[string]string{"new/run.sh": "archived", "dotfiles/linked.md": "archived", "recipe.yaml": recipe, ".env": "FAKE"} {
		if got := d.read(name); got != want {
			t.Errorf("%s = %q", name, got)
		}
	}
	if info, _ := os.Stat(d.path("new/run.sh")); info.Mode().Perm() != 0o755 {
		t.Errorf("mode = %v", info.Mode())
	}
}

func TestRestoreSparesAnEditMadeWhileItAsked(t *testing.T) {
	d := newDisk(t)
	d.write("a.md", "edited")
	steps := PlanRestore(d.places(), []File{d.archived("a.md", Hints), d.archived("b.md", Hints)}, "")
	d.writeAll(map[string]string{"a.md": "later", "b.md": "later"})
	if err := Restore(steps, func([]File) error { return nil }); err == nil || d.read("a.md")+d.read("b.md") != "laterlater" {
		t.Errorf("error %v, a.md %q, b.md %q", err, d.read("a.md"), d.read("b.md"))
	}
}

func TestAnotherMachinePlacesOnlyInstructionFiles(t *testing.T) {
	d := newDisk(t)
	for path, want := range map[string]Action{
		`C:\Users\old\.agents\AGENTS.md`: Create, `C:\Users\old\.profile`: Refuse, `C:\Users\old\.ssh\notes.md`: Refuse, `D:\AGENTS.md`: Refuse,
		`C:\Users\old\.config\fish\config.fish`: Refuse, `C:\Users\old\src\recipes\Makefile`: Refuse, `C:\Users\old\skills\run.sh`: Refuse,
	} {
		step := PlanRestore(d.places(), []File{{Origin: Origin{Kind: Hints}, Path: path, Home: `C:\Users\old`, Foreign: true}}, "")[0]
		if step.Action != want || want == Create && step.Path != d.path("home/.agents/AGENTS.md") {
			t.Errorf("%s: %s %s", path, step.Action, step.Path)
		}
	}
}

func TestAnotherMachinesLibrariesGoToTheSamePlaceInThisHome(t *testing.T) {
	d := newDisk(t)
	for _, name := range strings.Fields(`.agents/skills/a/run.py .config/agents/skills/a/run.py .claude/skills/a/run.py .agents/plugins/p/skills/a/run.py
		.config/goose/recipes/a.yaml .goose/recipes/a.yaml root/config/recipes/a.json .config/goose/memory/work:rules.txt
		nest/UTILITIES/tidy nest/build-catalog nest/.agents/plugins/hansard-nest/hooks/hooks.json`) {
		step := PlanRestore(d.places(), []File{{Path: "/home/old/" + name, Home: "/home/old", Foreign: true}}, "")[0]
		must.Equal(t, name, step.Action, Create)
		must.Equal(t, name, step.Path, d.path("home/"+name))
	}
}

func TestRestoreToAFolderStaysInIt(t *testing.T) {
	d := newDisk(t)
	for _, path := range []string{"/a/../../../b.md", `C:\Users\..\..\..\b.md`, "../b.md"} {
		if step := PlanRestore(d.places(), []File{{Path: path}}, d.path("to"))[0]; !strings.HasPrefix(step.Path, d.path("to")+"/") {
			t.Errorf("%s goes to %s", path, step.Path)
		}
	}
}

func TestRestoreKeepsALinkWhoseTargetWasDeleted(t *testing.T) {
	d := newDisk(t)
	d.writeAll(map[string]string{"AGENTS.md": "-> dotfiles/AGENTS.md", "trap.md": "-> home/.profile"})
	steps := PlanRestore(d.places(), []File{d.archived("AGENTS.md", Hints), d.archived("trap.md", Hints)}, "")
	if err := Restore(steps, func([]File) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if d.read("dotfiles/AGENTS.md") != "archived" || steps[1].Action != Refuse || d.read("trap.md") != "" {
		t.Errorf("the target holds %q, and the other link's step is %s", d.read("dotfiles/AGENTS.md"), steps[1].Action)
	}
}
