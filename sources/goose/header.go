package goose

import (
	"cmp"
	"slices"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// decodeHeader reads a row of sessions, or a legacy header, whose keys have the same names.
// A side column that cannot be parsed is left out: Goose still opens such a session.
func decodeHeader(get func(column string) raw.Value) *conversation.Header {
	header := &conversation.Header{
		Title: cmp.Or(text(get("name")), text(get("description"))), Folder: text(get("working_dir")), Kind: text(get("session_type")),
		CreatedAt: timeOf(get("created_at")), ArchivedAt: timeOf(get("archived_at")),
		Parent: text(get("parent_session_id")), Schedule: text(get("schedule_id")), Project: text(get("project_id")),
		Provider: text(get("provider_name")), Mode: text(get("goose_mode")),
		Model:      fieldValue(leaves(get("model_config_json").Text), "model_name"),
		Recipe:     decodeRecipe(get("recipe_json").Text, get("user_recipe_values_json").Text),
		Extensions: decodeExtensions(get("extension_data").Text),
		Counters:   decodeUsage(get, counterColumns),
	}
	if header.Kind == "" {
		header.Kind = conversation.KindUser
		if header.Schedule != "" {
			header.Kind = conversation.KindScheduled
		}
	}
	return header
}

// shortestHiddenValue spares values such as "1" and "no", which hide nothing and occur everywhere.
const shortestHiddenValue = 4

func decodeRecipe(source, valuesSource string) *conversation.Recipe {
	if !strings.HasPrefix(source, "{") {
		return nil
	}
	// Goose stores the recipe rendered, and a parameter can be a key.
	recipe, values := &conversation.Recipe{}, leaves(valuesSource)
	slices.SortStableFunc(values, func(a, b conversation.Field) int { return len(b.Value) - len(a.Value) })
	var swaps []string
	for _, value := range values {
		recipe.Parameters = append(recipe.Parameters, value.Name)
		if len(value.Value) >= shortestHiddenValue {
			swaps = append(swaps, value.Value, "{{ "+value.Name+" }}")
		}
	}
	slices.Sort(recipe.Parameters)
	unrender := strings.NewReplacer(swaps...).Replace
	_, err := scan(source, func(s *scanner) {
		s.object(func(key string) {
			switch key {
			case "title":
				recipe.Title = unrender(s.text())
			case "description":
				recipe.Description = unrender(s.text())
			case "instructions":
				recipe.Instructions = unrender(s.text())
			default:
				s.skip()
			}
		})
	})
	if err != nil {
		return nil
	}
	return recipe
}

func decodeExtensions(source string) (extensions []conversation.Extension) {
	_, _ = scan(source, func(s *scanner) {
		s.member("enabled_extensions.v0", func() {
			s.member("extensions", func() {
				s.array(func() { extensions = append(extensions, s.extension()) })
			})
		})
	})
	return extensions
}

func (s *scanner) extension() (extension conversation.Extension) {
	s.object(func(key string) {
		switch key {
		case "name":
			extension.Name = s.text()
		case "type":
			extension.Type = s.text()
		case "cmd":
			extension.Command = s.text()
		default:
			s.skip()
		}
	})
	return extension
}
