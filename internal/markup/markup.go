// Package markup turns archived text into HTML that is safe to put in a page: nothing in it runs or loads.
package markup

import (
	_ "embed"
	"html"
	"strings"
)

// CSS styles what this package returns, in both colour schemes. The page must set color-scheme.
//
//go:embed markup.css
var CSS string

func escape(text string) string {
	return html.EscapeString(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD"))
}
