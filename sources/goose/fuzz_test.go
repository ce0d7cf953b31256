package goose

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"hansard/internal/conversation"
	"hansard/internal/goosetest"
	"hansard/internal/raw"
)

// checkDecoded decodes a row, and checks what the logs and every reader rely on.
func checkDecoded(t *testing.T, row raw.Row) {
	t.Helper()
	part := Source{}.Decode(row)
	for _, value := range row.Values {
		// A log embeds such a value as it is, so a wrong mark would spoil the line for other readers.
		if value.IsJSON && (!json.Valid([]byte(value.Text)) || !utf8.ValidString(value.Text)) {
			t.Fatalf("%q is marked as JSON", value.Text)
		}
	}
	if _, err := json.Marshal([]any{part.Header, part.Message}); err != nil {
		t.Fatal(err)
	}
	if part.Message == nil {
		return
	}
	for _, block := range part.Message.Blocks {
		if (block.Kind == conversation.BlockCall) != (block.Call != nil) || (block.Kind == conversation.BlockResult) != (block.Result != nil) ||
			(block.Kind == conversation.BlockAttachment) != (block.Attachment != nil) {
			t.Fatalf("a block's kind does not say what it holds: %+v", block)
		}
	}
	conversation.NewTimeline().Note(part, conversation.Location{}, func(int32, conversation.Place, string) {})
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"basic", "edge", "imported"} {
		folder := f.TempDir()
		goosetest.PutStore(f, folder, name)
		for _, content := range goosetest.Open(f, folder).Strings("SELECT content_json FROM messages WHERE length(content_json) < 700 GROUP BY length(content_json) / 25") {
			f.Add(content, `{"userVisible":false,"inference":{"provider":"p"}}`)
		}
	}
	f.Add(`{"title":"Use abcd","enabled_extensions.v0":{"extensions":[{"name":"n","cmd":"c"}]}}`, `{"key":"abcd"}`)
	messages := raw.NewLayout(messagesTable, "content_json", "metadata_json", "created_timestamp", "role")
	sessions := raw.NewLayout(sessionsTable, "recipe_json", "user_recipe_values_json", "created_at", "extension_data")
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, layout := range []*raw.Layout{messages, sessions} {
			checkDecoded(t, raw.Row{Layout: layout, Values: []raw.Value{raw.TextValue(first), raw.TextValue(second), raw.TextValue(second), raw.TextValue(first)}})
		}
	})
}

// withoutCredentials is what blanking means, said with a parsed tree.
func withoutCredentials(node any, secret bool) any {
	switch node := node.(type) {
	case map[string]any:
		for key, value := range node {
			node[key] = withoutCredentials(value, secret || key == "envs" || key == "headers")
		}
	case []any:
		for i, value := range node {
			node[i] = withoutCredentials(value, secret)
		}
	case nil:
	default:
		if secret {
			return ""
		}
	}
	return node
}

func FuzzBlankCredentials(f *testing.F) {
	f.Add(`{"a":[{"envs":{"K":"v","N":1},"cmd":"envs"},{"headers": {"A": ["x", {"b": true}]}, "envs": null}]}`)
	f.Add(`{"\u0065nvs":{"K":"v"},"headers":"v"}`)
	f.Add(`{"envs":{"K":"v`)
	f.Fuzz(func(t *testing.T, settings string) {
		blanked := blankCredentials(settings)
		if again := blankCredentials(blanked); again != blanked {
			t.Fatalf("%q became %q and then %q", settings, blanked, again)
		}
		var want, got any
		if !json.Valid([]byte(settings)) {
			if strings.Contains(blanked, "envs") || strings.Contains(blanked, "headers") || !strings.HasPrefix(settings, strings.TrimSuffix(blanked, cutMark)) {
				t.Fatalf("%q was cut to %q", settings, blanked)
			}
		} else if json.Unmarshal([]byte(settings), &want) == nil {
			if err := json.Unmarshal([]byte(blanked), &got); err != nil || !reflect.DeepEqual(got, withoutCredentials(want, false)) {
				t.Fatalf("%q became %q: %v", settings, blanked, err)
			}
		}
	})
}

// rowsInMemory are a sources.Rows.
type rowsInMemory []raw.Row

func (rowsInMemory) Tables() []string { return nil }

func (rows rowsInMemory) Each(table string, visit func(raw.Row) error) (err error) {
	for _, row := range rows {
		if row.Table == table && err == nil {
			err = visit(row)
		}
	}
	return err
}

func FuzzLegacyFile(f *testing.F) {
	paths, _ := filepath.Glob(goosetest.Testdata(f, "cases", "1[67]-*", "*.jsonl"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add([]byte("\xff\xfe{\x00\"\x00r\x00o\x00l\x00e\x00\"\x00:\x00\"\x00a\x00\"\x00}\x00\r\x00\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		rows, err := legacyRows("a.jsonl", data)
		if err != nil {
			return
		}
		var text strings.Builder
		for _, row := range rows {
			checkDecoded(t, row)
			text.WriteString(row.Get("text").Text)
		}
		var back bytes.Buffer
		if err := writeLegacy(&back, rowsInMemory(rows)); err != nil {
			t.Fatal(err)
		}
		blanked := strings.Contains(text.String(), `""`) || strings.Contains(text.String(), cutMark)
		brokenUTF16 := len(rows[len(rows)-1].Get("mark").Text) == 2 && strings.Contains(text.String(), "\uFFFD")
		if !bytes.Equal(back.Bytes(), data) && !blanked && !brokenUTF16 {
			t.Fatalf("%q came back as %q", data, &back)
		}
	})
}
