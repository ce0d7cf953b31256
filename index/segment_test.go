package index

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"

	"hansard/internal/conversation"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// contents reads a whole shard through Bleve: each term's weight in each document.
func contents(t *testing.T, home, name string) map[string]map[Span]weight {
	size, _, _ := measure(filepath.Join(Folder(home), name), false)
	x := must(Open(home, []Shard{{Name: name, Size: size}}))
	defer x.Close()
	shard, all := x.shards[0], map[string]map[Span]weight{}
	err := eachEntry(must(shard.reader.FieldDict(textField)), func(entry *bleve.DictEntry) error {
		all[entry.Term] = map[Span]weight{}
		return shard.eachPosting(entry.Term, func(document uint64, w weight) { all[entry.Term][must(shard.span(document))] = w })
	})
	for _, span := range must(x.Spans()) {
		if must(shard.reader.Document(span.id())) == nil {
			t.Errorf("no document has the id of %v", span)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// countedField hands Bleve's own builder terms that are already counted.
type countedField struct {
	*document.TextField
	counts bleve.TokenFrequencies
}

func (f countedField) Analyze()                                         {}
func (f countedField) AnalyzedLength() int                              { return 1 }
func (f countedField) AnalyzedTokenFrequencies() bleve.TokenFrequencies { return f.counts }

func TestASegmentReadsLikeOneThatBleveBuilt(t *testing.T) {
	for _, documents := range []int{1, chunkSize, chunkSize + 1, maxDocuments} {
		home, random, a := t.TempDir(), rand.New(rand.NewPCG(uint64(documents), 0)), newAnalyzer()
		stock := must(scorch.NewBuilder(map[string]any{"path": filepath.Join(Folder(home), "stock"), "buildPathPrefix": home}))
		for i := range documents {
			for range 4 {
				text := fmt.Sprintf("everywhere word%d rareName%d ", random.IntN(20), random.IntN(5*documents))
				a.add(conversation.Place(1<<random.IntN(7)), strings.Repeat(text, 1+random.IntN(3)))
			}
			span, counts := Span{Log: int64(i + 1), First: 0, End: 300}, bleve.TokenFrequencies{}
			a.finish(span)
			for j, term := range a.documents[i].terms {
				counts[string(a.term(term))] = &bleve.TokenFreq{}
				counts[string(a.term(term))].SetFrequency(int(a.documents[i].weights[j].frequency()))
			}
			field := countedField{document.NewTextFieldWithIndexingOptions(textField, nil, nil, bleve.IndexField), counts}
			must(0, stock.Index(document.NewDocument(span.id()).AddField(field)))
		}
		must(0, stock.Close())
		must(0, writeShard(t.Context(), filepath.Join(Folder(home), "ours"), home, a.draft))
		ours := contents(t, home, "ours")
		if !reflect.DeepEqual(ours, contents(t, home, "stock")) || len(ours["everywhere"]) != documents {
			t.Errorf("the segments of %d documents differ", documents)
		}
	}
}

func TestTermsOfAWord(t *testing.T) {
	for text, want := range map[string]string{
		"parseConfigFile":                     "parse config parseconfig file configfile parseconfigfile",
		"HTTPServer":                          "http server httpserver",
		"__init__ sha256":                     "init sha256",
		"userIDs":                             "user ids userids",
		"Éclair’s":                            "eclair s",
		"東京の":                                 "東 京 東京 の 京の",
		"aGVsbG8gV29ybGQgaXMgYmFzZTY0IHRleHQ": "agvsbg8gv29ybgqgaxmgymfzzty0ihrlehq",
	} {
		a := newAnalyzer()
		a.add(conversation.InResult, text)
		var terms []string
		for _, term := range a.open {
			terms = append(terms, string(a.term(term)))
		}
		if got := strings.Join(terms, " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
