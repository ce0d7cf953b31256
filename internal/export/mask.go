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
	var place valuePlace
	for i, field := range fields {
		place.name = field.Name
		fields[i] = conversation.Field{Name: secrets.Mask(field.Name), Value: m.count(field.Value, place.mask(field.Value))}
	}
}

// How far before a flag its program is looked for.
const commandWords, longestWord = 16, 256

// valuePlace is what leads up to a value, which may be known for a secret only by its name, its flag or its program.
type valuePlace struct {
	name, before string
	// words are the latest values that could be part of a command line, masked.
	words []string
}

func (p *valuePlace) mask(value string) string {
	masked := value
	if joined, isFlag := strings.CutPrefix(value, "-p"); isFlag && joined != "" {
		masked = "-p" + maskBehind(secrets.Mask(strings.Join(p.words, " "))+` -p"`, joined)
	} else if strings.HasPrefix(p.before, "--") && !strings.ContainsAny(p.before, " =\n") {
		masked = maskBehind(p.before+` "`, value)
	}
	masked, p.before = maskBehind(`"`+p.name+`": "`, masked), value
	if len(masked) < longestWord && !strings.ContainsAny(masked, " \n") {
		p.words = append(p.words[max(0, len(p.words)-commandWords):], masked)
	}
	return masked
}

func maskBehind(lead, value string) string {
	masked, leadKept := strings.CutPrefix(secrets.Mask(lead+value+`"`), lead)
	if !leadKept {
		return secrets.Placeholder
	}
	return strings.TrimSuffix(masked, `"`)
}

// maskJSON masks each string as it reads once unescaped, and each number as if it were a string. Valid JSON stays valid.
func maskJSON(source string) string {
	if !json.Valid(raw.Bytes(source)) {
		return secrets.Mask(source)
	}
	var out strings.Builder
	var place valuePlace
	for {
		start := strings.IndexAny(source, `"-0123456789`)
		if start < 0 {
			return out.String() + source
		}
		literal, _ := jx.DecodeStr(source[start:]).Raw()
		text := string(literal)
		if len(literal) == 0 || literal[0] == '"' && json.Unmarshal(literal, &text) != nil {
			return out.String() + secrets.Mask(source)
		}
		out.WriteString(source[:start])
		source = source[start+len(literal):]
		var masked string
		if strings.HasPrefix(strings.TrimLeft(source, " \t\r\n"), ":") {
			masked, place.name, place.before = secrets.Mask(text), text, ""
		} else {
			masked = place.mask(text)
		}
		if masked != text {
			literal = quote(masked)
		}
		out.Write(literal)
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
