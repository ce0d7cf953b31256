package markup

import (
	"html"
	"io/fs"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	anyTag  = regexp.MustCompile(`<[^>]*>`)
	safeTag = regexp.MustCompile(`^</?(div|p|br|hr|h[1-6]|ul|ol|li|em|strong|del|ins|code|pre|span|blockquote|table|thead|tbody|tr|td|th|a|input)` +
		`( (class|title|target|rel|align|start|checked|disabled|type)="[^"<>]*"| href="(?i:https?|mailto):[^"<>]*")*>$`)
)

func textOf(markup string) string { return html.UnescapeString(anyTag.ReplaceAllString(markup, "")) }

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"**bold**\nnext":                      "<strong>bold</strong><br>\nnext",
		"<script>alert(1)</script>":           "&lt;script&gt;alert(1)&lt;/script&gt;",
		"a Vec<T> b":                          "a Vec&lt;T&gt; b",
		"[x](javascript:alert(1))":            `<span class="dead-link" title="javascript:alert(1)">x</span>`,
		"[x](/settings)":                      `<span class="dead-link" title="/settings">x</span>`,
		"![cat](https://example.com/cat.png)": `nofollow">[image] cat</a>`,
		"see https://example.com/?a=1&b=2":    `<a href="https://example.com/?a=1&amp;b=2"`,
		"| a |\n|--:|\n| 1 |":                 `<td align="right">1</td>`,
		"```go\nreturn \"<\"\n```":            `<span class="t-keyword">return</span> <span class="t-string">&#34;&lt;&#34;</span>`,
		strings.Repeat(">", longestLine+1):    `verbatim">&gt;&gt;`,
	} {
		if got := string(Markdown(source)); !strings.Contains(got, want) {
			t.Errorf("Markdown(%.40q) = %.300s, want %s in it", source, got, want)
		}
	}
}

func TestMarkdownThatSwellsIsShownAsItIs(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("|a", 2000) + "\n" + strings.Repeat("|-", 2000) + strings.Repeat("\na", 9000),
		"[a]: https://example.com/" + strings.Repeat("x", 8000) + "\n" + strings.Repeat("\n[a]", 9000),
	} {
		if got := textOf(string(Markdown(text))); got != text {
			t.Errorf("%.20q became %d bytes", text, len(got))
		}
	}
}

var pieces = []string{
	"<script>", "</code>", "<img src=x onerror=a()>", "[a](", "![b](", ")", "javascript:a()", "JAVASCRIPT&colon;a", "data:text/html,x",
	"https://example.com/", `"`, "'", " onclick=", "<", ">", "\n", "\r\n", "\n\n", "```", "html", "`", "[a]: ", "[a]", "|", "-|-", "- [x] ", "/*", "#", " ", "é", "if", "\\",
}

func jumble(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(25) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestNothingActiveComesOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text, other := jumble(random), jumble(random)
		for _, tag := range anyTag.FindAllString(string(Markdown(text)+Diff(text, other, "a.go")), -1) {
			if !safeTag.MatchString(tag) {
				t.Fatalf("%q and %q gave %s", text, other, tag)
			}
		}
	}
}

func TestEveryLexerKeepsTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	files, _ := fs.Glob(definitions, "chroma/*.xml")
	for _, file := range append(files, "go.xml") {
		language := strings.TrimSuffix(path.Base(file), ".xml")
		if lexerFor(language) == nil {
			t.Errorf("no lexer answers to %s", language)
		}
		for range 30 {
			text := jumble(random)
			if got := textOf(string(Code(text, language))); got != text {
				t.Fatalf("%s turned %q into %q", language, text, got)
			}
		}
	}
}

func TestLanguageFromPath(t *testing.T) {
	for file, want := range map[string]string{"src/a.py": "Python", `C:\x\Makefile`: "Makefile", "rs": "Rust", "a.b/c.TSX": "TypeScript"} {
		if lexer := lexerFor(file); lexer == nil || lexer.Config().Name != want {
			t.Errorf("%s: got %v, want %s", file, lexer, want)
		}
	}
}

func TestDiff(t *testing.T) {
	for _, test := range [][3]string{
		{"a\nb", "a\nc", "<span>a\n</span><del>b\n</del><ins>c\n</ins>"},
		{"", "new", "<ins>new\n</ins>"},
		{"1\n2\n3\n4\n5\n", "1\n2\n3\n4\n", "<span class=\"gap\">line 2</span><span>2\n</span><span>3\n</span><span>4\n</span><del>5\n</del>"},
	} {
		if got := string(Diff(test[0], test[1], "")); got != `<pre class="code diff"><code>`+test[2]+"</code></pre>" {
			t.Errorf("Diff(%q, %q) = %s", test[0], test[1], got)
		}
	}
}
