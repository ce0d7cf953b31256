package export

import (
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/raw"
	"hansard/internal/secrets"
	"hansard/internal/terminal"
)

// masker masks in place. It finds strings by reflection, so that a field added to the model is masked too.
type masker struct {
	reveal bool
	masked int
}

func (m *masker) overview(t *query.Transcript)          { m.walk(reflect.ValueOf(t)) }
func (m *masker) message(message *conversation.Message) { m.walk(reflect.ValueOf(message)) }

func (m *masker) walk(value reflect.Value) {
	if m.reveal {
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(m.count(value.String(), secrets.Mask(value.String())))
	case reflect.Pointer:
		m.walk(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			m.walk(value.Index(i))
		}
	case reflect.Struct:
		m.structure(value)
	}
}

// structure gives their own treatment to the fields that are more than text.
func (m *masker) structure(value reflect.Value) {
	var special string
	switch typed := value.Addr().Interface().(type) {
	case *conversation.Call:
		// Fields and Command repeat the arguments. They are dropped rather than masked again.
		special, typed.Fields, typed.Command = "Arguments", nil, ""
		typed.Arguments = m.count(typed.Arguments, maskJSON(typed.Arguments))
	case *conversation.Result:
		special = "Structured"
		m.fields(typed.Structured)
	case *conversation.Attachment:
		special, typed.Data = "Data", m.count(typed.Data, maskBase64(typed.Data))
	}
	for i := range value.NumField() {
		if field := value.Type().Field(i); field.IsExported() && field.Name != special && field.Name != "Entries" {
			m.walk(value.Field(i))
		}
	}
}

func (m *masker) count(text, masked string) string {
	if masked != text {
		m.masked++
	}
	return masked
}

func (m *masker) fields(fields []conversation.Field) {
	before := ""
	for i, field := range fields {
		fields[i] = conversation.Field{Name: secrets.Mask(field.Name), Value: m.count(field.Value, maskValue(field.Name, before, field.Value))}
		before = field.Value
	}
}

// maskValue masks a value that may be known for a secret only by its name, or by the flag before it.
func maskValue(name, before, value string) string {
	if strings.HasPrefix(before, "--") && !strings.ContainsAny(before, " =\n") {
		value = maskBehind(before+` "`, value)
	}
	return maskBehind(`"`+name+`": "`, value)
}

func maskBehind(lead, value string) string {
	masked, leadKept := strings.CutPrefix(secrets.Mask(lead+value+`"`), lead)
	if !leadKept {
		return secrets.Placeholder
	}
	return strings.TrimSuffix(masked, `"`)
}

// maskJSON masks each string as it reads once unescaped, and leaves valid JSON valid.
func maskJSON(source string) string {
	if !json.Valid(raw.Bytes(source)) {
		return secrets.Mask(source)
	}
	var out strings.Builder
	name, before := "", ""
	for {
		start := strings.IndexByte(source, '"')
		if start < 0 {
			return out.String() + source
		}
		quoted, _ := jx.DecodeStr(source[start:]).Raw()
		var text string
		if json.Unmarshal(quoted, &text) != nil {
			return out.String() + secrets.Mask(source)
		}
		out.WriteString(source[:start])
		source = source[start+len(quoted):]
		var masked string
		if strings.HasPrefix(strings.TrimLeft(source, " \t\r\n"), ":") {
			masked, name, before = secrets.Mask(text), text, ""
		} else {
			masked, before = maskValue(name, before, text), text
		}
		if masked != text {
			quoted = quote(masked)
		}
		out.Write(quoted)
	}
}

func quote(text string) []byte {
	var quoted strings.Builder
	_ = terminal.JSONEncoder(&quoted).Encode(text) // a string always encodes
	return []byte(strings.TrimSuffix(quoted.String(), "\n"))
}

// maskBase64 looks inside, since a file of keys can be attached as a document.
func maskBase64(data string) string {
	decoded, err := base64.StdEncoding.DecodeString(data)
	if err != nil {
		return secrets.Mask(data)
	}
	// A text in a legacy encoding is no UTF-8, but unlike an image it has no NUL.
	if text := raw.String(decoded); utf8.ValidString(text) || !strings.Contains(text, "\x00") {
		if masked := secrets.Mask(text); masked != text {
			return base64.StdEncoding.EncodeToString(raw.Bytes(masked))
		}
	}
	return data
}
