package corpus

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"path"
	"strings"

	"hansard/internal/goosetest"
)

// author draws seeded text from a library.
type author struct {
	*Library
	*rand.Rand
	source *rand.ChaCha8
	cjk    bool
}

func newAuthor(library *Library, seed uint64, cjk bool) author {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	source := rand.NewChaCha8(key)
	return author{library, rand.New(source), source, cjk}
}

func pick[V any](a author, from []V) V {
	return from[a.IntN(len(from))]
}

func (a author) chance(probability float64) bool {
	return a.Float64() < probability
}

// size is heavy-tailed, as the lengths of real sessions and outputs are.
func (a author) size(median, most int) int {
	return max(1, min(most, int(float64(median)*math.Exp(a.NormFloat64()))))
}

func (a author) bytes(n int) []byte {
	data := make([]byte, n)
	_, _ = a.source.Read(data) // never fails
	return data
}

func (a author) prose(medianLines int) string {
	rest := a.comments[a.IntN(len(a.comments)):]
	return a.translate(strings.Join(rest[:min(len(rest), a.size(medianLines, 120))], " "))
}

func (a author) words(most int) string {
	words := strings.Fields(a.prose(1))
	return strings.Join(words[:min(len(words), most)], " ")
}

type excerpt struct {
	file
	first int
}

func (a author) excerpt(medianLines int) excerpt {
	f := pick(a, a.files)
	count := min(len(f.lines), a.size(medianLines, 2000))
	start := a.IntN(len(f.lines) - count + 1)
	return excerpt{file{f.name, f.lines[start : start+count]}, start + 1}
}

func (a author) code(e excerpt) string {
	return a.translate(strings.Join(e.lines, "\n"))
}

// translate, for CJK, spells nine words in ten as two Han characters with no space after them. A word
// always gets the same two, so frequencies stay those of real text.
func (a author) translate(text string) string {
	if !a.cjk {
		return text
	}
	var out strings.Builder
	for word := range strings.SplitSeq(text, " ") {
		if a.chance(0.1) {
			out.WriteString(" " + word + " ")
			continue
		}
		sum := crc32.ChecksumIEEE([]byte(word))
		out.WriteRune(commonHan + rune(sum%hanRange))
		out.WriteRune(commonHan + rune(sum/hanRange%hanRange))
	}
	return out.String()
}

const (
	hanRange  = 3000
	commonHan = '一'
	rareHan   = commonHan + hanRange
)

// rareWord makes a word that no library holds.
func (a author) rareWord() string {
	if a.cjk {
		return repeat(4, "", func() string { return string(rareHan + a.Int32N(hanRange)) })
	}
	return "zq" + repeat(10, "", func() string { return string(pick(a, []rune("bcdfghjkmnpqrtvwxz"))) })
}

func repeat(count int, separator string, part func() string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

// toolUse is one call. Its main argument is the one that holds free text.
type toolUse struct {
	tool, main string
	args       goosetest.Args
	output     string
}

func shell(command, output string) toolUse {
	return toolUse{"shell", "command", goosetest.Args{"command": command}, output}
}

// toolUse follows an estimate of real use, in which most bytes are tool output.
func (a author) toolUse() toolUse {
	switch percent := a.IntN(100); {
	case percent < 40:
		e := a.excerpt(70)
		return shell(fmt.Sprintf("sed -n '%d,%dp' %s", e.first, e.first+len(e.lines), e.name), a.code(e))
	case percent < 58:
		return shell(fmt.Sprintf("rg -n '%s'", a.words(1)), repeat(a.size(4, 60), "\n", a.matches))
	case percent < 73:
		return shell("go test ./...", repeat(a.size(8, 400), "\n", a.testLine))
	case percent < 80:
		return shell("git log --format='%H %s'", repeat(a.size(6, 100), "\n", a.commitLine))
	case percent < 95:
		e := a.excerpt(6)
		return toolUse{"edit", "after", goosetest.Args{"path": e.name, "before": a.code(e), "after": a.code(a.excerpt(8))}, "Edited " + e.name}
	}
	e := a.excerpt(50)
	return toolUse{"write", "content", goosetest.Args{"path": e.name, "content": a.code(e)}, "Created " + e.name}
}

func (a author) matches() string {
	e := a.excerpt(3)
	lines := make([]string, min(len(e.lines), 12))
	for i := range lines {
		lines[i] = fmt.Sprintf("%s:%d:%s", e.name, e.first+i, a.translate(e.lines[i]))
	}
	return strings.Join(lines, "\n")
}

func (a author) testLine() string {
	return fmt.Sprintf("ok  \t%s\t%.3fs", path.Dir(pick(a, a.files).name), 9*a.Float64())
}

func (a author) commitLine() string {
	return fmt.Sprintf("%x %.70s", a.bytes(20), a.prose(1))
}
