package memory

import (
	"bytes"
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"hansard/internal/lazy"
)

var (
	recipeField = lazy.Regexp(`\b(title|description|instructions|prompt|extensions)["']?\s*:`)
	frontMatter = lazy.Regexp(`\A---\s(?s:.*)\n---\s*\S`)

	templateTitle      = lazy.Regexp(`(?m)^title\s*:|"title"\s*:`)
	templateExtensions = lazy.Regexp(`(?m)^extensions\s*:|"extensions"\s*:\s*\[\s*\{`)
	// Prose and code have lines that start in other ways than with a key, a comment, a list item or a template's tag.
	templateLines = lazy.Regexp(`\A(([\t\r #{}\]"-].*|[\w-]+ *:.*)?(\n|\z))*\z`)
)

// isRecipe tells a recipe from other data, even from what was saved or linked under a recipe's name.
func isRecipe(file File) bool {
	return file.Kind == Recipe && recipeField().Match(file.Content) || hasRecipeShape(file.Content)
}

// hasRecipeShape knows a recipe under any name and in any place. A document that quotes one is not one.
func hasRecipeShape(content []byte) bool {
	if bytes.HasSuffix(content, []byte(cutMark)) {
		return true
	}
	content = withoutBOM(content)
	if !bytes.Contains(content, []byte("title")) || frontMatter().Match(content) {
		return false
	}
	var keys map[string]any
	if json.Unmarshal(content, &keys) != nil && yaml.Unmarshal(content, &keys) != nil {
		return templateTitle().Match(content) && templateExtensions().Match(content) && templateLines().Match(content)
	}
	saved, _ := keys["recipe"].(map[string]any) // Goose's desktop app wraps it.
	return hasRecipeKeys(keys) || hasRecipeKeys(saved)
}

func hasRecipeKeys(keys map[string]any) bool {
	has := func(key string) bool { return keys[key] != nil }
	hasExtension := false
	if extensions, _ := keys["extensions"].([]any); len(extensions) > 0 {
		_, hasExtension = extensions[0].(map[string]any)
	}
	return has("title") && (hasExtension || has("description") && (has("instructions") || has("prompt")))
}
