package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// JSON prints a value, indented on a terminal.
func JSON[T any](o *Output, value T) error {
	encoder := JSONEncoder(o)
	if o.IsTerminal {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

// JSONEncoder writes JSON that is safe to print.
func JSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(inertJSON{w})
	encoder.SetEscapeHTML(false)
	return encoder
}

// inertJSON escapes the control characters that JSON allows in a string and a terminal obeys.
type inertJSON struct{ to io.Writer }

func (w inertJSON) Write(encoded []byte) (int, error) {
	for rest := encoded; ; {
		i := bytes.IndexFunc(rest, func(r rune) bool { return r >= 0x7F && isActive(r) })
		if i < 0 {
			_, err := w.to.Write(rest)
			return len(encoded), err
		}
		r := bytes.Runes(rest[i:min(len(rest), i+3)])[0]
		fmt.Fprintf(w.to, `%s\u%04x`, rest[:i], r)
		rest = rest[i+len(string(r)):]
	}
}
