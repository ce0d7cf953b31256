// Package markup turns archived text into HTML that is safe to put in a page: nothing in it runs or loads.
package markup

import (
	_ "embed"
	"html"
	"html/template"
	"strings"
)

// CSS styles what this package returns, in both colour schemes. The page must set color-scheme.
//
//go:embed markup.css
var CSS string

// Plain is text as it is, in a block that keeps its lines.
func Plain(text string) template.HTML {
	return template.HTML(`<pre class="code"><code>` + escape(text) + "</code></pre>")
}

func escape(text string) string {
	return html.EscapeString(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD"))
}
