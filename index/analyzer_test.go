package index

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"hansard/internal/conversation"
	"hansard/internal/must"
)

// jumble has words of every kind and length, so that they fall on all sides of a block's and a batch's end.
func jumble(random *rand.Rand, count int) string {
	pieces := []string{
		"a", "is", "the", "value", "parseConfig", "exactly_16_bytes", "exactly_17_bytes_", "_", "0", "É", "слово", "東京", "の", "🙂", "\u0301",
		strings.Repeat("long", 40), " ", " ", " ", " ", " ", " ", " ", "\n", "/", "@", "[", "`", "{", ":", "\x00", "\x7f", "\xff", "—",
	}
	var text strings.Builder
	for range count {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestTheAnalyzerFindsTheTermsOfEveryWord(t *testing.T) {
	random, a := rand.New(rand.NewPCG(1, 1)), newAnalyzer()
	for document := range 300 {
		want, got := map[string]conversation.Place{}, map[string]conversation.Place{}
		for range 3 {
			text, place := jumble(random, random.IntN(1+8*document)), conversation.Place(1<<random.IntN(7))
			a.add(place, text)
			var s splitter
			for start, end, kind := nextWord(text, 0); start < len(text); start, end, kind = nextWord(text, end) {
				s.split(text[start:end], kind)
				s.eachTerm(kind, func(term []byte) { want[string(term)] |= place })
			}
		}
		a.finish(Span{})
		for i, term := range a.documents[document].terms {
			got[string(a.term(term))] = a.documents[document].weights[i].places()
		}
		if !maps.Equal(got, want) || len(got) != len(a.documents[document].terms) {
			t.Fatalf("document %d:\n got %v\nwant %v", document, got, want)
		}
	}
}

// passes returns how many of the analyzer's documents the filters let through.
func passes(a *analyzer, phrase *term) (count int) {
	found := make([]evidence, len(a.documents))
	for i := range found {
		found[i].weight = 1
	}
	must.Do((&openShard{filters: a.filters()}).ruleOut(found, phrase.neighbours()))
	for _, e := range found {
		count += int(e.weight)
	}
	return count
}

func TestAFilterNeverRulesOutAPhraseThatIsThere(t *testing.T) {
	random, checked := rand.New(rand.NewPCG(2, 2)), 0
	for range 300 {
		text, a := jumble(random, 60), newAnalyzer()
		a.add(conversation.InResult, text)
		a.finish(Span{})
		var m matcher
		m.reset(text)
		for range 20 {
			start := random.IntN(len(text))
			phrase := newTerm(text[start:min(len(text), start+random.IntN(40))] + strings.Repeat("*", random.IntN(2)))
			if len(phrase.words) < 3 || len(m.find(phrase)) == 0 {
				continue
			}
			if checked++; passes(a, phrase) != 1 {
				t.Fatalf("%q is ruled out of %q", phrase.typed, text)
			}
		}
	}
	if checked < 300 {
		t.Errorf("only %d phrases were checked", checked)
	}
}

func TestFiltersRuleOutAPhraseWhosePairsAreEverywhere(t *testing.T) {
	const documents = 200
	random, a := rand.New(rand.NewPCG(3, 3)), newAnalyzer()
	for range documents {
		a.add(conversation.InResult, "the value, what value is set, it is not so, and not the end "+jumble(random, 400))
		a.finish(Span{})
	}
	if read := passes(a, newTerm("the value is not the")); read > documents/8 {
		t.Errorf("%d of %d documents would be read", read, documents)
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

func TestAPartThatFoldsToNothingHidesNoPhrase(t *testing.T) {
	var m matcher
	for _, text := range []string{"_\u0301 red fox", "red_\ufe0f fox", "red _\u0301 fox", "red _\u0301_fox"} {
		m.reset(text)
		must.Equal(t, "occurrences in "+text, len(m.find(newTerm("red fox"))), 1)
	}
}
