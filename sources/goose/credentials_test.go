package goose

import (
	"testing"

	"hansard/internal/raw"
)

func TestAParameterThatIsACredentialIsBlanked(t *testing.T) {
	session := raw.Row{Layout: raw.NewLayout(sessionsTable, "recipe_json", "user_recipe_values_json"), Values: []raw.Value{
		raw.TextValue(`{"instructions":"Check shop","extensions":[{"headers":{"Authorization":"Bearer example-key","Site":"shop"}}]}`),
		raw.TextValue(`{"key":"example-key","site":"shop","unused":"other"}`),
	}}
	blankSettings(session)
	if got, want := session.Get("user_recipe_values_json").Text, `{"key":"","site":"shop","unused":"other"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
