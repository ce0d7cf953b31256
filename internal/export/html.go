package export

import (
	"bufio"
	_ "embed"
	"fmt"
	"html"

	"hansard/internal/markup"
	"hansard/internal/terminal"
)

//go:embed page.css
var pageCSS string

// The policy is a second guard: even a fault in escaping could run and load nothing.
const pageHead = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="hansard">
<title>%s</title>
<style>
%s%s</style>
<main>
`

// htmlPage writes one file that needs no script and no network.
type htmlPage struct {
	out *bufio.Writer
	// inArticle and inSection say which tags are open.
	inArticle, inSection bool
}

func escapeLine(text string) string { return html.EscapeString(terminal.Line(text)) }

func (p *htmlPage) open(id, title string, facts []fact) {
	p.endArticle(title)
	p.inArticle = true
	fmt.Fprintf(p.out, "<article id=\"c-%s\">\n<header><h1>%s</h1>\n<dl>\n", escapeLine(id), escapeLine(title))
	for _, fact := range facts {
		value := escapeLine(fact.value)
		if fact.link != "" {
			value = `<a href="#c-` + escapeLine(fact.link) + `">` + value + "</a>"
		}
		fmt.Fprintf(p.out, "<dt>%s</dt><dd>%s</dd>\n", fact.label, value)
	}
	fmt.Fprintln(p.out, "</dl></header>")
}

// endArticle begins the file instead if there is no article yet.
func (p *htmlPage) endArticle(title string) {
	if p.endSection(); p.inArticle {
		fmt.Fprintln(p.out, "</article>")
	} else {
		fmt.Fprintf(p.out, pageHead, escapeLine(title), pageCSS, markup.CSS)
	}
}

func (p *htmlPage) endSection() {
	if p.inSection {
		fmt.Fprintln(p.out, "</section>")
	}
	p.inSection = false
}

func (p *htmlPage) close() {
	p.endArticle("No conversations")
	fmt.Fprintln(p.out, "</main>\n</html>")
}

func (p *htmlPage) speaker(name, details, state string, isPerson bool) {
	p.endSection()
	p.inSection = true
	class := "agent"
	if isPerson {
		class = "person"
	}
	if state != "" {
		state = " <mark>" + escapeLine(state) + "</mark>"
	}
	fmt.Fprintf(p.out, "<section class=\"%s\"><h2>%s <small>%s</small>%s</h2>\n", class, escapeLine(name), escapeLine(details), state)
}

func (p *htmlPage) prose(text string) { fmt.Fprintln(p.out, markup.Markdown(terminal.Clean(text))) }

func (p *htmlPage) note(text string) {
	fmt.Fprintf(p.out, "<p class=\"note\">%s</p>\n", escapeLine(text))
}

func (p *htmlPage) fold(label, gist string, failed bool, body func()) {
	outcome := ""
	if failed {
		outcome = ` <span class="failed">failed</span>`
	}
	fmt.Fprintf(p.out, "<details><summary><b>%s</b>%s <code>%s</code></summary>\n", escapeLine(label), outcome, escapeLine(gist))
	body()
	fmt.Fprintln(p.out, "</details>")
}

func (p *htmlPage) code(label, text, language string) {
	if label != "" {
		p.note(label)
	}
	fmt.Fprintln(p.out, markup.Code(terminal.Clean(text), language))
}

func (p *htmlPage) diff(before, after, path string) {
	fmt.Fprintln(p.out, markup.Diff(terminal.Clean(before), terminal.Clean(after), path))
}

func (p *htmlPage) embed(label, name, mediaType, base64 string, isImage bool) {
	layout := "<p class=\"note\"><a download=\"%[2]s\" href=\"data:%[3]s;base64,%[4]s\">%[1]s</a></p>\n"
	if isImage {
		layout = "<figure><img alt=\"%[2]s\" src=\"data:%[3]s;base64,%[4]s\"><figcaption class=\"note\">%[1]s</figcaption></figure>\n"
	}
	fmt.Fprintf(p.out, layout, escapeLine(label), escapeLine(name), mediaType, base64)
}
