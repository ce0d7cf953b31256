package blank

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"
)

func blanker(t testing.TB, texts ...string) *Blanker {
	b := &Blanker{}
	for _, text := range texts {
		secrets, err := Spellings(text)
		if err != nil {
			t.Fatal(err)
		}
		b.Add(secrets)
	}
	return b
}

func TestText(t *testing.T) {
	for _, test := range []struct{ secret, text, want string }{
		{"hunter2", "hunter2", "@"},
		{"hunter2", "a hunter2, Hunter2, hunter2hunter2", "a @, Hunter2, @@"},
		{"aaaaaa", "aaaaaaaa", "@"},
		{"hunter2", "\xff\x00hunter2\xfe", "\xff\x00@\xfe"},
		{"hunter2", `[{"text":"hunt\u0065r2 cut off`, `[{"text":"@ cut off`},
		{"pass😀/é", `"pass\ud83d\uDE00\/\u00e9"`, `"@"`},
		{`ab\"cdef`, `["ab\"cdef","ab\\\"cdef"]`, `["@","@"]`},
		{"nsecret", `["a\nsecret"]`, `["a@"]`},
		{`secret\`, `["secret\n"]`, `["@"]`},
		{"123456", `{"pin":91234567,"n":1}`, `{"pin":"@","n":1}`},
		{`key":"value`, `{"key":"value"}`, `{"@":"@"}`},
		{"hunter2", `[{"t":"a hun","s":"x"},{"t":""},{"t":"te","s":"y"},{"t":"r2 b"}]`, `[{"t":"a @","s":"x"},{"t":""},{"t":"","s":"y"},{"t":" b"}]`},
		{"hunter2", `{"a":"hun","b":"ter2"}`, `{"a":"hun","b":"ter2"}`},
		{"line 1\nline 2", "line 1\r\nline 2 and line 1\nline 2", "@ and @"},
		{"]abcde", "]abcdeabcde", "@abcde"},
	} {
		b, want := blanker(t, test.secret), strings.ReplaceAll(test.want, "@", Mark)
		if got := b.Text(test.text); got != want {
			t.Errorf("%q in %q: got %q, want %q", test.secret, test.text, got, want)
		} else if again := b.Text(got); again != got {
			t.Errorf("%q in %q: blanked again, %q", test.secret, got, again)
		}
	}
}

func TestOverlappingSecretsLeaveNothingOfEither(t *testing.T) {
	if got := blanker(t, "abcdefgh", "efghijkl").Text("<abcdefghijkl>"); got != "<"+Mark+">" {
		t.Error(got)
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{"", "short", "forgotten", strings.Repeat("x", MaxLength+1)} {
		if _, err := Spellings(text); err == nil {
			t.Errorf("%.20q was accepted", text)
		}
	}
}

// spell writes a JSON string with each character escaped in some way, or not at all.
func spell(random *rand.Rand, text string) string {
	var out strings.Builder
	for _, character := range text {
		if random.IntN(4) > 0 {
			usual, _ := json.Marshal(string(character))
			out.Write(usual[1 : len(usual)-1])
			continue
		}
		for _, unit := range utf16.Encode([]rune{character}) {
			fmt.Fprintf(&out, []string{`\u%04x`, `\u%04X`}[random.IntN(2)], unit)
		}
	}
	return `"` + out.String() + `"`
}

func TestAnySpellingDepthAndSplitDecodesToTheMark(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("ghk\"\\/\n<é😀 ")
	for range 1000 {
		middle := make([]rune, 4+random.IntN(10))
		for i := range middle {
			middle[i] = alphabet[random.IntN(len(alphabet))]
		}
		secret, depth := "S"+string(middle)+"T", random.IntN(3)
		text := "before " + secret + " after"
		for range depth {
			text = spell(random, text)
		}
		var blocks []string
		for rest, most := []rune(text), 1+random.IntN(2)*len(text); len(rest) > 0; {
			n := min(len(rest), 1+random.IntN(most+2))
			blocks, rest = append(blocks, `{"type":"thinking","thinking":`+spell(random, string(rest[:n]))+`}`), rest[n:]
		}
		stored := "[" + strings.Join(blocks, ",") + "]"
		var decoded []struct{ Thinking string }
		err, got := json.Unmarshal([]byte(blanker(t, secret).Text(stored)), &decoded), ""
		for _, block := range decoded {
			got += block.Thinking
		}
		for i := 0; i < depth && err == nil; i++ {
			err = json.Unmarshal([]byte(got), &got)
		}
		if err != nil || got != "before "+Mark+" after" || len(decoded) != len(blocks) {
			t.Fatalf("%q in %s: got %q, %v", secret, stored, got, err)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(`a"b\cde`, `[{"t":"a\"b\\"},{"t":"cde"},1234567,"\ud83d"]`)
	f.Add("234567", `[1234567,"\u2345678"]`)
	f.Fuzz(func(t *testing.T, secret, text string) {
		secrets, err := Spellings(secret)
		if err != nil {
			return
		}
		if got := NewBlanker(secrets).Text(text); json.Valid([]byte(text)) && strings.ContainsAny(text[:1], `[{"`) && !json.Valid([]byte(got)) {
			t.Errorf("%q is no longer JSON", got)
		}
	})
}
