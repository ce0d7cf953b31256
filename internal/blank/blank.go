package blank

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"hansard/internal/raw"
)

// maxEscaping is how many layers of JSON inside JSON strings are looked through.
const maxEscaping = 6

// Blanker replaces secrets. Its zero value has none, and it serves any number of goroutines.
type Blanker struct{ finders []finder }

func NewBlanker(secrets []Secret) *Blanker {
	b := &Blanker{}
	b.Add(secrets)
	return b
}

func (b *Blanker) Add(secrets []Secret) {
	for _, secret := range secrets {
		b.finders = append(b.finders, newFinder(secret))
	}
}

func (b *Blanker) Empty() bool { return len(b.finders) == 0 }

// span is a range of bytes. Where a secret lies in several, all but the first are a sequel.
type span struct {
	from, to int
	sequel   bool
	// bare is set for a JSON number, whose replacement needs quotes.
	bare bool
}

// Row returns the row without secrets, and whether it had any. The given row is not changed.
func (b *Blanker) Row(row raw.Row) (raw.Row, bool) {
	changed := false
	for i, value := range row.Values {
		if text := b.Text(value.Text); text != value.Text {
			if !changed {
				row.Values, changed = slices.Clone(row.Values), true
			}
			row.Values[i].Text = text
		}
	}
	return row, changed
}

// Text replaces each secret by Mark: as it is, in any JSON escaping, or spread over the values
// that one key has in a JSON text. What was valid JSON stays so.
func (b *Blanker) Text(text string) string {
	if len(text) < MinLength || b.Empty() {
		return text
	}
	found, isJSON := b.find(text, maxEscaping), strings.ContainsAny(text[:1], "[{\" \t\r\n")
	if isJSON {
		found = append(found, b.findSpread(text)...)
	}
	if len(found) == 0 {
		return text
	}
	if found = merge(found); isJSON && json.Valid(raw.Bytes(text)) {
		found = merge(fitJSON(text, found))
	}
	return replace(text, found)
}

func (b *Blanker) find(text string, layers int) (found []span) {
	for i := range b.finders {
		found = b.finders[i].find(found, text)
	}
	if layers == 0 || strings.IndexByte(text, '\\') < 0 {
		return found
	}
	if plain := unescape(text); len(plain) < len(text) {
		found = append(found, locate(text, merge(b.find(plain, layers-1)))...)
	}
	return found
}

// findSpread looks through each key's values joined, since reasoning can be stored one token to a block.
func (b *Blanker) findSpread(text string) (found []span) {
	for _, pieces := range valuesByKey(text) {
		if len(pieces) < 2 {
			continue
		}
		var joined strings.Builder
		for _, piece := range pieces {
			joined.WriteString(text[piece.from:piece.to])
		}
		start := 0
		for _, match := range merge(b.find(joined.String(), maxEscaping)) {
			for at := match.from; at < match.to; {
				piece := pieces[0]
				end := start + piece.to - piece.from
				if at >= end {
					start, pieces = end, pieces[1:]
					continue
				}
				until := min(end, match.to)
				found = append(found, span{from: piece.from + at - start, to: piece.from + until - start, sequel: at > match.from})
				at = until
			}
		}
	}
	return found
}

// merge sorts spans and joins those that overlap.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.from < merged[last].to {
			merged[last].to, merged[last].sequel = max(merged[last].to, next.to), merged[last].sequel && next.sequel
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func replace(text string, spans []span) string {
	var out strings.Builder
	copied := 0
	for _, cut := range spans {
		out.WriteString(text[copied:cut.from])
		if cut.bare {
			out.WriteString(`"` + Mark + `"`)
		} else if !cut.sequel {
			out.WriteString(Mark)
		}
		copied = cut.to
	}
	return out.String() + text[copied:]
}
