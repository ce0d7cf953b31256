package markup

import (
	"html/template"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// Parsing time grows with the square of some inputs, so text past these limits is shown unformatted.
const (
	longestMarkdown = 128 << 10
	longestLine     = 8 << 10
	// Short rows of a table are filled up, and a link's address is repeated at each use.
	mostCells   = 100_000
	longestHTML = 4 << 20
)

// Markdown renders GitHub-flavoured Markdown. HTML in it is shown as text, an image becomes a link,
// and only web and mail addresses can be followed.
func Markdown(text string) template.HTML {
	var out bounded
	if unwieldy(text) || converter().Convert([]byte(strings.ToValidUTF8(text, "\uFFFD")), &out) != nil {
		return template.HTML(`<div class="markdown verbatim">` + escape(text) + "</div>")
	}
	return template.HTML(`<div class="markdown">` + out.html.String() + "</div>")
}

func unwieldy(text string) bool {
	lines, columns, longest := 0, 0, 0
	for line := range strings.Lines(text) {
		lines, columns, longest = lines+1, max(columns, strings.Count(line, "|")), max(longest, len(line))
	}
	return len(text) > longestMarkdown || longest > longestLine || lines*columns > mostCells
}

type bounded struct{ html strings.Builder }

func (b *bounded) Write(data []byte) (int, error) {
	if b.html.Len() > longestHTML {
		return 0, io.ErrShortWrite
	}
	return b.html.Write(data)
}

var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		// A style attribute would need a looser content security policy.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify, extension.TaskList),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inert{}, 1))),
	)
})

// inert renders the nodes that could otherwise run or load something, and code.
type inert struct{}

func (inert) RegisterFuncs(nodes renderer.NodeRendererFuncRegisterer) {
	nodes.Register(ast.KindLink, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		return writeLink(w, node.(*ast.Link).Destination, "", entering)
	})
	nodes.Register(ast.KindImage, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		return writeLink(w, node.(*ast.Image).Destination, "[image] ", entering)
	})
	nodes.Register(ast.KindAutoLink, renderAutoLink)
	nodes.Register(ast.KindFencedCodeBlock, renderCode)
	nodes.Register(ast.KindCodeBlock, renderCode)
}

func writeLink(w util.BufWriter, destination []byte, prefix string, entering bool) (ast.WalkStatus, error) {
	const longestShown = 300
	address := string(util.ResolveEntityNames(util.UnescapePunctuations(destination)))
	parsed, err := url.Parse(address)
	var tag string
	switch followable := err == nil && slices.Contains([]string{"http", "https", "mailto"}, parsed.Scheme); {
	case followable && entering:
		tag = `<a href="` + escape(address) + `" target="_blank" rel="noopener noreferrer nofollow">` + prefix
	case followable:
		tag = "</a>"
	case entering:
		tag = `<span class="dead-link" title="` + escape(address[:min(len(address), longestShown)]) + `">` + prefix
	default:
		tag = "</span>"
	}
	_, err = w.WriteString(tag)
	return ast.WalkContinue, err
}

func renderAutoLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	link := node.(*ast.AutoLink)
	address := link.URL(source)
	if link.AutoLinkType == ast.AutoLinkEmail {
		address = append([]byte("mailto:"), address...)
	}
	return writeLink(w, address, escape(string(link.Label(source))), entering)
}

func renderCode(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var language string
	if fenced, ok := node.(*ast.FencedCodeBlock); ok {
		language = string(fenced.Language(source))
	}
	_, err := w.WriteString(string(Code(strings.TrimSuffix(string(node.Lines().Value(source)), "\n"), language)))
	return ast.WalkSkipChildren, err
}
