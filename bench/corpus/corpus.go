// Package corpus writes large, seeded Goose stores together with the right answers about them.
// The same seed and Go version give the same store.
package corpus

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hansard/internal/goosetest"
)

// Shape is one kind of history.
type Shape struct {
	Name        string
	Sessions    int
	fill        func(*draft)
	imageChance float64 // of a prompt
	atOnce      int     // sessions whose rows alternate
	cjk, legacy bool
}

const fewImages = 0.004

// Shapes are all that can be generated.
var Shapes = []Shape{
	{Name: "20", Sessions: 20, fill: (*draft).ordinary, imageChance: fewImages},
	{Name: "2000", Sessions: 2000, fill: (*draft).ordinary, imageChance: fewImages},
	{Name: "20000", Sessions: 20_000, fill: (*draft).ordinary, imageChance: fewImages},
	{Name: "tiny", Sessions: 100_000, fill: (*draft).tiny},
	{Name: "huge", Sessions: 1, fill: (*draft).huge, imageChance: fewImages},
	{Name: "legacy", Sessions: 5000, fill: (*draft).ordinary, imageChance: fewImages, legacy: true},
	{Name: "interleaved", Sessions: 2000, fill: (*draft).ordinary, imageChance: fewImages, atOnce: 50},
	{Name: "cjk", Sessions: 2000, fill: (*draft).ordinary, imageChance: fewImages, cjk: true},
	{Name: "images", Sessions: 400, fill: (*draft).ordinary, imageChance: 0.9},
}

// Answers is what answers.json holds.
type Answers struct {
	Totals
	Planted []Planted `json:"planted"`
}

// Totals are over the whole store.
type Totals struct {
	Sessions     int64 `json:"sessions"`
	Messages     int64 `json:"messages"`
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
}

// Planted is a word that occurs in one message only.
type Planted struct {
	Word    string `json:"word"`
	Session string `json:"session"`
	In      string `json:"in"`
}

// AnswersFile is at the top of a generated store.
const AnswersFile = "answers.json"

// ReadAnswers reads the answers of the store at root.
func ReadAnswers(root string) (answers Answers, err error) {
	data, err := os.ReadFile(filepath.Join(root, AnswersFile))
	if err == nil {
		err = json.Unmarshal(data, &answers)
	}
	return answers, err
}

type generator struct {
	author
	shape      Shape
	answers    Answers
	plantedIn  map[string]bool
	lastParent string
}

// Write makes the new folder root a GOOSE_PATH_ROOT of this shape, with answers.json at its top.
func (shape Shape) Write(t goosetest.T, root string, library *Library, seed uint64) {
	g := &generator{author: newAuthor(library, seed, shape.cjk), shape: shape, plantedIn: map[string]bool{}}
	if shape.legacy {
		g.writeFiles(t, goosetest.SessionsDir(root))
	} else {
		g.writeDatabase(t, goosetest.SessionsDir(root))
	}
	data, err := json.MarshalIndent(g.answers, "", " ")
	if err == nil {
		err = os.WriteFile(filepath.Join(root, AnswersFile), data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// start spreads the sessions evenly over 2026.
func (g *generator) start() time.Time {
	const year = 360 * 24 * time.Hour
	step := year / time.Duration(g.shape.Sessions)
	return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC).Add(step * time.Duration(g.answers.Sessions))
}

func (g *generator) left() int {
	return g.shape.Sessions - int(g.answers.Sessions)
}

func (g *generator) writeFiles(t goosetest.T, dir string) {
	for g.left() > 0 {
		start, d := g.start(), g.header()
		d.id = start.Format("20060102_150405")
		g.shape.fill(d)
		goosetest.WriteLegacy(t, dir, goosetest.Legacy{ID: d.id, Title: d.session.Title, Folder: d.session.Folder, Start: start, Messages: d.messages})
	}
}

func (g *generator) writeDatabase(t goosetest.T, dir string) {
	store := goosetest.Create(t, dir)
	defer store.Close()
	store.Exec("PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000")
	store.Batch(func() {
		for g.left() > 0 {
			drafts := make([]*draft, min(max(g.shape.atOnce, 1), g.left()))
			for i := range drafts {
				drafts[i] = g.begin(store)
			}
			appendInTurn(store, drafts)
		}
	})
	store.Exec("PRAGMA journal_mode = WAL")
}

func (g *generator) begin(store *goosetest.Store) *draft {
	store.Now = g.start()
	d := g.header()
	d.id = store.NewSession(d.session)
	if d.session.Type == "" {
		g.lastParent = d.id
	}
	g.shape.fill(d)
	return d
}

// appendInTurn takes one row from each session, round and round, as sessions open at once leave them.
func appendInTurn(store *goosetest.Store, drafts []*draft) {
	for len(drafts) > 1 {
		for _, d := range drafts {
			store.Append(d.id, d.messages[0])
			d.messages = d.messages[1:]
		}
		drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return len(d.messages) == 0 })
	}
	for _, d := range drafts {
		store.Append(d.id, d.messages...)
	}
}
