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
	"hansard/internal/must"
)

// contents reads a whole shard through Bleve: each term's weight in each document.
func contents(t *testing.T, home, name string) map[string]map[Span]weight {
	size, _, _ := measure(filepath.Join(Folder(home), name), false)
	x := must.Get(Open(home, []Shard{{Name: name, Size: size}}))
	defer x.Close()
	shard, all := x.shards[0], map[string]map[Span]weight{}
	err := eachEntry(must.Get(shard.reader.FieldDict(textField)), func(entry *bleve.DictEntry) error {
		all[entry.Term] = map[Span]weight{}
		return shard.eachPosting(entry.Term, func(document uint64, w weight) { all[entry.Term][must.Get(shard.span(document))] = w })
	})
	for _, span := range must.Get(x.Spans()) {
		if must.Get(shard.reader.Document(span.id())) == nil {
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
		stock := must.Get(scorch.NewBuilder(map[string]any{"path": filepath.Join(Folder(home), "stock"), "buildPathPrefix": home}))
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
			must.Do(stock.Index(document.NewDocument(span.id()).AddField(field)))
		}
		must.Do(stock.Close())
		must.Do(writeShard(t.Context(), filepath.Join(Folder(home), "ours"), home, a.draft))
		ours := contents(t, home, "ours")
		if !reflect.DeepEqual(ours, contents(t, home, "stock")) || len(ours["everywhere"]) != documents {
			t.Errorf("the segments of %d documents differ", documents)
		}
	}
}
