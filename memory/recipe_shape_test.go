package memory

import (
	"strings"
	"testing"

	"hansard/internal/must"
)

// reach finds one content by every route, and returns the files that hold it.
func (d disk) reach(content string) (files []File) {
	d.writeAll(map[string]string{
		"repo/AGENTS.md": "@deploy.yaml @deploy.txt @link.md @.goose/recipes/a.yaml", "repo/.goose/skills/a/SKILL.md": "a",
		"repo/deploy.yaml": content, "repo/deploy.txt": content, "repo/.goose/recipes/a.yaml": content, "nest/PLANS/deploy.yml": content,
		"repo/link.md": "-> repo/deploy.yaml", "repo/.goose/skills/a/steps.md": "-> repo/deploy.yaml",
	})
	places := d.places(Project{Folder: d.path("repo")})
	places.Nests = []string{d.path("nest")}
	places.Archived = map[string]Origin{d.path("repo/deploy.yaml"): {Import, d.path("repo")}}
	for _, file := range Find(places).Files {
		if strings.Contains(string(file.Content), "kept") {
			files = append(files, file)
		}
	}
	return files
}

func decoded(file File) string { return Source{}.Decode(file.rows()[1]).Message.Blocks[0].Text }

func TestARecipeIsOneHoweverItIsReached(t *testing.T) {
	const extensions = "extensions:\n- name: kept\n  args: [--token, ADDRESS]\n  envs: {NAME: FAKE}\n- headers: {NAME: FAKE}\n"
	for _, recipe := range []string{
		"title: a\n" + extensions,
		"\ufeff---\r\ntitle: a\r\n" + strings.ReplaceAll(extensions, "\n", "\r\n"),
		"# A template\n{% if a %}\n" + extensions + "{% endif %}\ntitle: {{ a }} b\n",
		"name: a\nrecipe:\n  title: a\n  " + strings.ReplaceAll(extensions, "\n", "\n  "),
		`{"title": "kept", "extensions": [{"uri": "ADDRESS", "headers": {"NAME": "FAKE"}}]}`,
		`{"title": "kept \ud83d\uded2", "extensions": [{"uri": "ADDRESS", "headers": {"NAME": "FAKE"}}]}`,
	} {
		files := newDisk(t).reach(recipe)
		must.Equal(t, "routes that keep "+recipe, len(files), 6)
		for _, file := range files {
			if text := string(file.Content); !file.Blanked || strings.Contains(text, "FAKE") || !strings.Contains(text, "ADDRESS") {
				t.Errorf("%s is archived as %q", file.Path, text)
			}
			unblanked := File{Origin: Origin{Kind: Import}, Content: []byte(recipe)}
			if text := decoded(file) + decoded(unblanked); strings.Contains(text, "FAKE") || strings.Contains(text, "ADDRESS") {
				t.Errorf("%s is decoded as %q", file.Path, text)
			}
		}
	}
}

func TestWhatOnlyResemblesARecipeStaysWhole(t *testing.T) {
	const quoted = "title: kept\nextensions:\n- args: [a]\n  envs: {A: b}\n"
	for content, routes := range map[string]int{
		"title:   kept\r\nextensions: [md, txt]\r\nargs: [a] # b\r\n":         6,
		`{"info": {"title": "kept"},  "extensions": [{"uri": "a"}]}`:          6,
		"name: {{ kept }} a\nspec:\n  title: a\n  extensions:\n  - args: a\n": 6,
		"Example:\n```yaml\n" + quoted + "```\n":                              1,
		"Start from this one.\n\n" + quoted:                                   1,
		"---\n" + quoted + "---\n# Steps\n- one\n":                            1,
	} {
		whole := 0
		for _, file := range newDisk(t).reach(content) {
			if string(file.Content) == content && decoded(file) == content {
				whole++
			}
		}
		must.Equal(t, "routes that keep "+content, whole, routes)
	}
}
