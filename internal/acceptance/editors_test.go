package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hansard/internal/config"
	"hansard/internal/goosetest"
	"hansard/internal/must"
)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		return must.Get(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text)))
	}
}

// savings are the ways in which editors and shells write the same text.
var savings = map[string]func(string) string{
	"CRLF":             crlf,
	"BOM":              func(text string) string { return "\ufeff" + text },
	"BOM and CRLF":     func(text string) string { return "\ufeff" + crlf(text) },
	"blank lines":      func(text string) string { return "\n" + strings.ReplaceAll(text, "\n", "\n \r\n\n") },
	"trailing spaces":  func(text string) string { return strings.ReplaceAll(text, "\n", " \t\n") },
	"no final newline": strings.TrimSpace,
	"UTF-16 LE":        utf16(unicode.LittleEndian),
	"UTF-16 BE":        utf16(unicode.BigEndian),
}

func TestLegacyFilesReadTheSameHoweverSaved(t *testing.T) {
	paths := must.Get(filepath.Glob(goosetest.Testdata(t, "cases", "17-legacy-generations", "*.jsonl")))
	paths = append(paths, goosetest.Testdata(t, "cases", "18-awkward-text", "план 2.v1.jsonl"))
	read := func(save func(string) string) (answers []string) {
		r := newRig(t)
		for _, path := range paths {
			must.Do(os.WriteFile(filepath.Join(r.Dir, filepath.Base(path)), []byte(save(string(must.Get(os.ReadFile(path))))), 0o600))
		}
		if report := r.take(false); report.Added != len(paths) {
			t.Fatalf("%+v", report)
		}
		for _, path := range paths {
			c, messages := r.read(strings.TrimSuffix(filepath.Base(path), ".jsonl"), 0)
			answers = append(answers, asJSON(c.Settings, c.Counts, c.Usage, c.Damage, messages))
		}
		return answers
	}
	want := read(strings.Clone)
	for name, save := range savings {
		for i, got := range read(save) {
			if got != want[i] {
				t.Errorf("%s: %s, want %s", name, got, want[i])
			}
		}
	}
}

func TestSettingsReadTheSameHoweverSaved(t *testing.T) {
	home := t.TempDir()
	const text = "# mine\nrecall = \"all\"\nsources = [\"goose\"]\nexclude = [\n  \"~/privé\",\n]\n"
	for name, save := range savings {
		must.Do(os.WriteFile(config.Path(home), []byte(save(text)), 0o600))
		got, err := config.Load(home)
		if err != nil || got.Recall != config.RecallAll || len(got.Sources) != 1 || len(got.Exclude) != 1 || filepath.Base(got.Exclude[0]) != "privé" {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}
