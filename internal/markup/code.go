package markup

import (
	"embed"
	"html/template"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"
)

//go:embed go.xml chroma/*.xml
var definitions embed.FS

// lexers reads only each definition's names. Its rules are compiled when first used.
var lexers = sync.OnceValue(func() (all struct {
	*chroma.LexerRegistry
	byName map[string]chroma.Lexer
}) {
	all.LexerRegistry, all.byName = chroma.NewLexerRegistry(), map[string]chroma.Lexer{}
	files, _ := fs.Glob(definitions, "chroma/*.xml")
	for _, file := range append(files, "go.xml") {
		lexer := all.Register(chroma.MustNewXMLLexer(definitions, file))
		for _, name := range append(lexer.Config().Aliases, lexer.Config().Filenames...) {
			all.byName[strings.ToLower(strings.TrimPrefix(name, "*."))] = lexer
		}
	}
	return all
})

// lexerFor takes a language's name, or a file's path. It returns nil if it knows neither.
func lexerFor(language string) chroma.Lexer {
	if language == "" {
		return nil
	}
	name := strings.ToLower(path.Base(strings.ReplaceAll(language, `\`, "/")))
	return lexers().byName[name[strings.LastIndexByte(name, '.')+1:]]
}

// Past either limit the rest of a text is left uncoloured, since a lexer's patterns can backtrack.
const (
	longestColoured = 64 << 10
	colouringTime   = 300 * time.Millisecond
)

// Code is a highlighted block. The language is a name such as "go", or a file's path; an unknown one is left uncoloured.
func Code(text, language string) template.HTML {
	return template.HTML(`<pre class="code"><code>` + strings.Join(colour(text, language), "\n") + "</code></pre>")
}

// colour returns the HTML of each line.
func colour(text, language string) []string {
	var out strings.Builder
	rest := strings.ToValidUTF8(text, "\uFFFD")
	if lexer := lexerFor(language); lexer != nil && len(rest) <= longestColoured {
		if tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, rest); err == nil {
			rest = writeTokens(&out, tokens, rest)
		}
	}
	return strings.Split(out.String()+escape(rest), "\n")
}

// writeTokens stops at a token that is not the text's own, so colouring never changes the text. It returns what is left.
func writeTokens(out *strings.Builder, next chroma.Iterator, text string) string {
	deadline := time.Now().Add(colouringTime)
	for token := next(); token != chroma.EOF && strings.HasPrefix(text, token.Value) && time.Now().Before(deadline); token = next() {
		text = text[len(token.Value):]
		if class := classOf(token.Type); class == "" {
			out.WriteString(escape(token.Value))
		} else {
			open := `<span class="` + class + `">`
			out.WriteString(open + strings.ReplaceAll(escape(token.Value), "\n", "</span>\n"+open) + "</span>")
		}
	}
	return text
}

func classOf(token chroma.TokenType) string {
	switch {
	case token == chroma.KeywordType, token == chroma.NameClass, token == chroma.NameBuiltin, token == chroma.NameAttribute:
		return "t-type"
	case token.InSubCategory(chroma.LiteralString), token == chroma.GenericInserted:
		return "t-string"
	case token.InSubCategory(chroma.LiteralNumber), token == chroma.KeywordConstant, token == chroma.NameVariable:
		return "t-number"
	case token.InCategory(chroma.Keyword), token == chroma.OperatorWord, token == chroma.GenericDeleted:
		return "t-keyword"
	case token.InCategory(chroma.Comment), token == chroma.GenericSubheading:
		return "t-comment"
	case token == chroma.NameFunction, token == chroma.NameTag, token == chroma.NameDecorator:
		return "t-name"
	}
	return ""
}
