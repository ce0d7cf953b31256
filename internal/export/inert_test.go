package export

import (
	"bufio"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"hansard/internal/conversation"
	"hansard/internal/query"
)

// checkMarkdown reads an export as viewers do, with and without GitHub's extensions.
func checkMarkdown(t *testing.T, source string, withAttachments bool) {
	t.Helper()
	for _, viewer := range []goldmark.Markdown{goldmark.New(), goldmark.New(goldmark.WithExtensions(extension.GFM))} {
		_ = ast.Walk(viewer.Parser().Parse(text.NewReader([]byte(source))), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			active := false
			switch node := node.(type) {
			case *ast.HTMLBlock, *ast.RawHTML:
				active = true
			case *ast.Image:
				active = !withAttachments || !strings.HasPrefix(string(node.Destination), "data:image/")
			case *ast.Link:
				address := string(node.Destination)
				active = !strings.HasPrefix(address, "http") && (!withAttachments || !strings.HasPrefix(address, "data:application/octet-stream;"))
			case *ast.FencedCodeBlock:
				active = strings.Contains(string(node.Lines().Value([]byte(source))), lastWords)
			}
			if active {
				t.Fatalf("%s in\n%s", node.Kind(), source)
			}
			return ast.WalkContinue, nil
		})
	}
}

var (
	anyTag  = regexp.MustCompile(`<[^>]*>`)
	safeTag = regexp.MustCompile(`^</?(html|main|article|header|section|dl|dt|dd|small|mark|details|summary|b|figure|figcaption|img|div|p|br|hr|h\d|ul|ol|li|em|strong|del|ins|code|pre|span|blockquote|table|thead|tbody|tr|td|th|a|input)` +
		`( (id|alt|download|class|title|target|rel|align|start|checked|disabled|type)="[^"<>]*"| src="data:image/(png|jpeg|gif|webp);[^"<>]*"| href="(#c-|(?i:https?|mailto):|data:application/octet-stream;)[^"<>]*")*>$`)
)

func checkHTML(t *testing.T, page string) {
	t.Helper()
	head, body, _ := strings.Cut(page, "</style>")
	if got := len(anyTag.FindAllString(head, -1)); got != 9 {
		t.Fatalf("%d tags in the head of\n%.600s", got, head)
	}
	for _, tag := range anyTag.FindAllString(body, -1) {
		if !safeTag.MatchString(tag) {
			t.Fatalf("%s in\n%s", tag, body)
		}
	}
}

const lastWords = "the last words"

var pieces = []string{
	"<script>", "<img src=x onerror=a()>", "</title>", "</details>", "<!--", "<", ">", "[", "]", "(", ")", "!", ":", "[a](", "![b](", "[a]: ", "[a]", "]:",
	"javascript:a()", "https://example.com/", "www.example.com/", `"`, "'", "\\", "`", " `", "` ", "``", "```", "~~~", "\n", "\n", "\n\n", "\r", " ", "    ", "\t",
	"- ", "> ", "1. ", "|", "\n-|-\n", "*", "# ", "&", "\x1b[2J", "\x00", "a",
}

func jumble(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(16) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

// render puts a text from next in every place that a document has for archived text.
func render(format Format, next func() string) string {
	var text strings.Builder
	out := bufio.NewWriter(&text)
	d := &document{page: markdownPage{out}}
	if format == HTML {
		d.page = &htmlPage{out: out}
	}
	_ = d.begin(&query.Transcript{Conversation: query.Conversation{Title: next(), Folder: next()}})
	_ = d.message(query.Message{Message: &conversation.Message{ResolvedModel: next(), Blocks: []conversation.Block{
		{Text: next()}, {Text: next()}, {Kind: conversation.BlockNotice, Text: next()}, {Kind: conversation.BlockReasoning, Text: next()},
		{Kind: conversation.BlockCall, Call: &conversation.Call{
			Name: next(), Arguments: "{" + string(quote(next())) + ":" + string(quote(next())) + "}",
			File: &conversation.FileAccess{Action: conversation.FileEdit, Path: next(), Before: next(), After: next()},
		}},
		{Kind: conversation.BlockResult, Result: &conversation.Result{Text: next(), Attachments: []conversation.Attachment{
			{Name: next(), Text: next()}, {URI: next(), MediaType: next(), Data: next()},
			{Name: next(), MediaType: "image/png", Data: "AAAA"}, {Name: next(), MediaType: "image/svg+xml", Data: "AAAA"},
		}}},
		{Text: lastWords},
	}}})
	d.close()
	_ = out.Flush()
	return text.String()
}

func TestArchivedTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	next := func() string { return jumble(random) }
	for range 2000 {
		checkMarkdown(t, render(Markdown, next), true)
	}
	for range 300 {
		checkHTML(t, render(HTML, next))
	}
}

func FuzzProse(f *testing.F) {
	f.Add("[a `]: javascript:a()`\n\n[t][a `] `")
	f.Add("- item\n  ```html\n<b>\n  ```\n| `a|<b>` |\n|-|\nhttp://a.example/`<b>`")
	f.Fuzz(func(t *testing.T, prose string) {
		var out strings.Builder
		buffered := bufio.NewWriter(&out)
		markdownPage{buffered}.prose(strings.ReplaceAll(prose, lastWords, ""))
		_ = buffered.Flush()
		checkMarkdown(t, out.String()+lastWords, false)
	})
}

func TestOrdinaryMarkdownIsKept(t *testing.T) {
	const prose = "**Bold**, `Vec<T>`, a[0] < b and [docs](https://example.com/a?b=1) in C:\\Users\n\n- one\n\n```go\nif a <b {}\n```"
	var out strings.Builder
	if writeProse(&out, prose); strings.TrimSpace(out.String()) != prose {
		t.Errorf("got\n%s", &out)
	}
}
