package archive

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"hansard/internal/raw"
)

const (
	rowPrefix = `{"type":"row","values":[`
	rowSuffix = "]}"
)

var errBadRow = errors.New("malformed row record")

// valueRef is where an earlier row of the same log holds a value.
type valueRef struct {
	Location
	column int
}

func appendValue(line []byte, value raw.Value) []byte {
	switch {
	case value.Kind == raw.Null:
		return append(line, "null"...)
	case value.Kind == raw.Integer:
		return strconv.AppendInt(line, value.Number, 10)
	case value.Kind == raw.Real:
		return appendReal(line, value)
	case value.Kind == raw.Blob:
		return appendBase64(line, `{"blob":"`, value.Text)
	case value.IsJSON && strings.IndexByte(value.Text, '\n') < 0:
		line = strconv.AppendInt(append(line, `{"size":`...), int64(len(value.Text)), 10)
		return append(append(append(line, `,"json":`...), value.Text...), '}')
	case isPlain(value.Text):
		return append(append(append(line, '"'), value.Text...), '"')
	case !utf8.ValidString(value.Text):
		return appendBase64(line, `{"text":"`, value.Text)
	}
	writer := jx.Writer{Buf: line}
	writer.Str(value.Text)
	return writer.Buf
}

// isPlain is true of ids, roles and times, which need no escaping and so no writer on the heap.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// appendReal always writes a point or an exponent, which is what tells a real from an integer.
func appendReal(line []byte, value raw.Value) []byte {
	number, _ := value.Float()
	if math.IsInf(number, 0) || math.IsNaN(number) {
		return append(strconv.AppendFloat(append(line, `{"real":"`...), number, 'g', -1, 64), `"}`...)
	}
	start := len(line)
	if line = strconv.AppendFloat(line, number, 'g', -1, 64); !bytes.ContainsAny(line[start:], ".e") {
		line = append(line, ".0"...)
	}
	return line
}

func appendBase64(line []byte, opening, data string) []byte {
	return append(base64.StdEncoding.AppendEncode(append(line, opening...), raw.Bytes(data)), `"}`...)
}

func appendRef(line []byte, ref valueRef) []byte {
	line = strconv.AppendInt(append(line, `{"same":[`...), ref.Frame, 10)
	line = strconv.AppendInt(append(line, ','), int64(ref.Line), 10)
	return append(strconv.AppendInt(append(line, ','), int64(ref.column), 10), "]}"...)
}

// parseValues reads a row record. Texts point into line. resolve supplies the values that are referred to.
func parseValues(line string, count int, resolve func(column int, ref valueRef) (raw.Value, error)) ([]raw.Value, error) {
	rest := line[len(rowPrefix):]
	values := make([]raw.Value, count)
	for i := range values {
		var err error
		if inner, isRef := strings.CutPrefix(rest, `{"same":[`); isRef {
			var ref valueRef
			if ref, rest, err = parseRef(inner); err == nil {
				values[i], err = resolve(i, ref)
			}
		} else {
			values[i], rest, err = parseValue(rest)
		}
		if err != nil {
			return nil, err
		}
		rest = strings.TrimPrefix(rest, ",")
	}
	if rest != rowSuffix {
		return nil, errBadRow
	}
	return values, nil
}

func parseRef(text string) (ref valueRef, rest string, err error) {
	list, rest, _ := strings.Cut(text, "]}")
	var numbers [3]uint64
	for i := range numbers {
		var number string
		number, list, _ = strings.Cut(list, ",")
		if numbers[i], err = strconv.ParseUint(number, 10, 62); err != nil {
			return ref, "", errBadRow
		}
	}
	return valueRef{Location{Frame: int64(numbers[0]), Line: int32(min(numbers[1], math.MaxInt32))}, int(min(numbers[2], math.MaxInt32))}, rest, nil
}

func parseValue(text string) (value raw.Value, rest string, err error) {
	switch {
	case text == "":
		return value, "", errBadRow
	case text[0] == '"':
		return parseString(text)
	case text[0] == '{':
		return parseTagged(text)
	}
	end := 0
	for end < len(text) && text[end] != ',' && text[end] != ']' {
		end++
	}
	token, rest := text[:end], text[end:]
	if token == "null" {
		return value, rest, nil
	}
	if strings.ContainsAny(token, ".e") {
		number, err := strconv.ParseFloat(token, 64)
		return raw.RealValue(number), rest, err
	}
	number, err := strconv.ParseInt(token, 10, 64)
	return raw.IntegerValue(number), rest, err
}

func parseString(text string) (raw.Value, string, error) {
	if end := 1 + strings.IndexByte(text[1:], '"'); end > 0 && strings.IndexByte(text[:end], '\\') < 0 {
		return raw.TextValue(text[1:end]), text[end+1:], nil
	}
	quoted, err := jx.DecodeStr(text).Raw()
	if err != nil {
		return raw.Value{}, "", errBadRow
	}
	unquoted, err := jx.DecodeBytes(quoted).StrAppend(make([]byte, 0, len(quoted)))
	return raw.TextValue(raw.String(unquoted)), text[len(quoted):], err
}

func parseTagged(text string) (raw.Value, string, error) {
	if sized, isJSON := strings.CutPrefix(text, `{"size":`); isJSON {
		digits, embedded, _ := strings.Cut(sized, `,"json":`)
		size, err := strconv.Atoi(digits)
		if err != nil || size < 0 || size >= len(embedded) || embedded[size] != '}' {
			return raw.Value{}, "", errBadRow
		}
		return raw.Value{Kind: raw.Text, IsJSON: true, Text: embedded[:size]}, embedded[size+1:], nil
	}
	tag, payload, _ := strings.Cut(text, `":"`)
	payload, rest, _ := strings.Cut(payload, `"}`)
	if tag == `{"real` {
		number, err := strconv.ParseFloat(payload, 64)
		return raw.RealValue(number), rest, err
	}
	data, err := base64.StdEncoding.DecodeString(payload)
	switch tag {
	case `{"blob`:
		return raw.BlobValue(raw.String(data)), rest, err
	case `{"text`:
		return raw.TextValue(raw.String(data)), rest, err
	}
	return raw.Value{}, "", errBadRow
}
