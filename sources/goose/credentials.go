package goose

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"hansard/internal/raw"
)

// cutMark ends a settings value that could not be parsed and was cut where credentials begin.
const cutMark = "[cut by hansard: unparsable settings with credentials]"

var credentialKeys = []string{"envs", "headers"}

// blankSettings removes extension credentials from a row of sessions, before it is hashed or written.
func blankSettings(session raw.Row) {
	recipe := session.Get("recipe_json").Text
	for _, column := range []string{"extension_data", "recipe_json"} {
		if field := session.Field(column); field != nil {
			field.Text = blankCredentials(field.Text)
		}
	}
	if values := session.Field("user_recipe_values_json"); values != nil && values.Text != "" {
		values.Text = blankParameters(values.Text, recipe, session.Get("recipe_json").Text)
	}
}

// blankParameters empties the values that a recipe was given for its credentials alone.
// One that the recipe also has elsewhere must stay, since it is how output knows what to hide.
func blankParameters(values, recipe, blankedRecipe string) string {
	blanked := values
	_, _ = scan(values, func(s *scanner) {
		s.object(func(string) {
			quoted := s.source()
			value, isText := strings.CutPrefix(strings.TrimSuffix(quoted, `"`), `"`)
			if isText && len(value) >= shortestHiddenValue && strings.Contains(recipe, value) && !strings.Contains(blankedRecipe, value) {
				blanked = strings.ReplaceAll(blanked, quoted, `""`)
			}
		})
	})
	return blanked
}

// blankCredentials empties every value under an "envs" or "headers" key and leaves all other bytes alone.
func blankCredentials(settings string) string {
	mention := len(settings)
	for _, key := range credentialKeys {
		if i := strings.Index(settings, key); i >= 0 {
			mention = min(mention, i)
		}
	}
	if mention == len(settings) && !strings.Contains(settings, `\u006`) && !strings.Contains(settings, `\u007`) {
		return settings
	}
	blanked, err := blankValues(settings)
	if err == nil {
		return blanked
	}
	if mention == len(settings) {
		return settings
	}
	return settings[:mention] + cutMark
}

func blankValues(settings string) (string, error) {
	if !json.Valid(raw.Bytes(settings)) {
		return "", errors.New("not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(settings))
	decoder.UseNumber()
	var out strings.Builder
	var inObject []bool
	copied, secretDepth, isKey := 0, 0, false
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return out.String() + settings[copied:], nil
		} else if err != nil {
			return "", err
		}
		switch {
		case token == json.Delim('{') || token == json.Delim('['):
			inObject = append(inObject, token == json.Delim('{'))
			isKey = token == json.Delim('{')
			continue
		case token == json.Delim('}') || token == json.Delim(']'):
			inObject = inObject[:len(inObject)-1]
		case isKey:
			if secretDepth == 0 && (token == credentialKeys[0] || token == credentialKeys[1]) {
				secretDepth = len(inObject)
			}
			isKey = false
			continue
		case secretDepth > 0 && token != nil:
			start = len(settings) - len(strings.TrimLeft(settings[start:], " \t\r\n:,"))
			out.WriteString(settings[copied:start] + `""`)
			copied = int(decoder.InputOffset())
		}
		if len(inObject) == secretDepth {
			secretDepth = 0
		}
		isKey = len(inObject) > 0 && inObject[len(inObject)-1]
	}
}
