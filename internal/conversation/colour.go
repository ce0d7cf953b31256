package conversation

import "strings"

// WithoutColour drops the codes with which tools colour their output: ESC [ … m, and the ESC [ K that grep adds.
// Left in, the end of a code would join the word after it, and "error" would read as "31merror".
func WithoutColour(text string) string {
	const opening = "\x1b["
	before, rest, found := strings.Cut(text, opening)
	if !found {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for ; found; before, rest, found = strings.Cut(rest, opening) {
		plain.WriteString(before)
		if end := strings.TrimLeft(rest, "0123456789;:"); end != "" && (end[0] == 'm' || end[0] == 'K') {
			rest = end[1:]
		} else {
			plain.WriteString(opening)
		}
	}
	plain.WriteString(before)
	return plain.String()
}
