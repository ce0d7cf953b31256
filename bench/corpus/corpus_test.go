package corpus

import (
	"slices"
	"testing"

	"hansard/internal/goosetest"
)

func write(t *testing.T, shape Shape, seed uint64) (dir string, answers Answers) {
	t.Helper()
	library, err := GoSources("go/ast")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	shape.Sessions = 3
	shape.Write(t, root, library, seed)
	if answers, err = ReadAnswers(root); err != nil {
		t.Fatal(err)
	}
	return goosetest.SessionsDir(root), answers
}

func TestAnswersMatchTheStore(t *testing.T) {
	for _, shape := range Shapes {
		if !slices.Contains([]string{"20", "tiny", "interleaved", "cjk"}, shape.Name) {
			continue
		}
		t.Run(shape.Name, func(t *testing.T) {
			dir, answers := write(t, shape, 1)
			s := goosetest.Open(t, dir)
			stored := Totals{
				s.Int("SELECT count(*) FROM sessions"), s.Int("SELECT count(*) FROM messages"),
				s.Int("SELECT sum(accumulated_input_tokens) FROM sessions"), s.Int("SELECT sum(output_tokens) FROM usage_ledger"),
			}
			if stored != answers.Totals || len(answers.Planted) < 2 {
				t.Errorf("the store has %+v, the answers %+v", stored, answers)
			}
			for _, p := range answers.Planted {
				if got := s.Strings("SELECT session_id FROM messages WHERE instr(content_json, ?)", p.Word); !slices.Equal(got, []string{p.Session}) {
					t.Errorf("%+v is in %v", p, got)
				}
			}
			switches := s.Int("SELECT count(*) FROM messages a JOIN messages b ON b.id = a.id + 1 AND b.session_id != a.session_id")
			if interleaved := switches > 2; interleaved != (shape.Name == "interleaved") {
				t.Errorf("rows change session %d times", switches)
			}
		})
	}
}

func TestTheSeedDecidesTheStore(t *testing.T) {
	hash := func(seed uint64) string {
		dir, _ := write(t, Shapes[0], seed)
		return goosetest.Hash(t, dir)
	}
	if first, again, other := hash(1), hash(1), hash(2); first != again || first == other {
		t.Errorf("seeds 1, 1 and 2 gave\n%s%s%s", first, again, other)
	}
}
