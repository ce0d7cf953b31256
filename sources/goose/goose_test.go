package goose

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestWhereStoresAreLookedFor(t *testing.T) {
	home, root, data := filepath.Join(t.TempDir(), "home"), t.TempDir(), t.TempDir()
	share, early := home+"/.local/share/goose/sessions", home+"/.config/goose/sessions"
	oldMac := home + "/Library/Application Support/Block/goose"
	for _, test := range []struct {
		system string
		env    map[string]string
		want   []string
	}{
		{"linux", nil, []string{share, early}},
		{"linux", map[string]string{"XDG_DATA_HOME": data}, []string{data + "/goose/sessions", share, early}},
		{"linux", map[string]string{"GOOSE_PATH_ROOT": root}, []string{root + "/data/sessions", share, early}},
		{"linux", map[string]string{"GOOSE_PATH_ROOT": "relative"}, []string{share, early}},
		{"darwin", nil, []string{share, early, oldMac + "/sessions", oldMac + "/data/sessions"}},
		{"windows", map[string]string{"APPDATA": data}, []string{data + "/Block/goose/data/sessions", early}},
		{"linux", map[string]string{"HANSARD_GOOSE_DIR": root + string(filepath.ListSeparator) + data, "GOOSE_PATH_ROOT": root}, []string{root, data}},
		{"linux", map[string]string{"HANSARD_GOOSE_DB": filepath.Join(data, "copy.db")}, []string{data}},
	} {
		found := findStores(test.system, home, func(name string) string { return test.env[name] })
		if !slices.EqualFunc(found, test.want, func(s store, folder string) bool { return filepath.Dir(s.database) == filepath.Clean(folder) }) {
			t.Errorf("%s %v: got %v, want %v", test.system, test.env, found, test.want)
		}
	}
}

func TestCredentialValuesAreBlankedAndNothingElse(t *testing.T) {
	for settings, want := range map[string]string{
		`{"a":[{"envs":{"K":"v","N":12},"cmd":"envs"}],"headers" : {"H":["x"]}, "b":1.50}`: `{"a":[{"envs":{"K":"","N":""},"cmd":"envs"}],"headers" : {"H":[""]}, "b":1.50}`,
		`{"\u0065nvs":{"K":"v"}}`:        `{"\u0065nvs":{"K":""}}`,
		`{"envs":null,"name":"headers"}`: `{"envs":null,"name":"headers"}`,
		`{"name":"x","envs":{"K":"v`:     `{"name":"x","` + cutMark,
		`{"broken`:                       `{"broken`,
	} {
		if got := blankCredentials(settings); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRecipeValuesGoBackToTheirNames(t *testing.T) {
	recipe := decodeRecipe(`{"title":"Deploy","instructions":"Use key sk-12345 1 time"}`, `{"api_key":"sk-12345","times":"1"}`)
	if recipe.Instructions != "Use key {{ api_key }} 1 time" || !slices.Equal(recipe.Parameters, []string{"api_key", "times"}) {
		t.Errorf("got %+v", recipe)
	}
}
