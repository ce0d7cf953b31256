package corpus

import (
	"fmt"
	"math"
	"strings"

	"hansard/internal/goosetest"
)

const plantChance = 0.002

// draft is a session being written.
type draft struct {
	*generator
	id       string
	session  goosetest.Session
	messages []goosetest.Message
	length   int // of all content, in bytes
}

// header leaves the id and the messages to be filled in.
func (g *generator) header() *draft {
	model := pick(g.author, [][2]string{{"anthropic", "claude-sonnet-4-5"}, {"openai", "gpt-5"}, {"ollama", "qwen3-coder"}})
	session := goosetest.Session{Title: g.words(5), Folder: fmt.Sprint("/home/dev/project", g.size(5, 40)), Provider: model[0], Model: model[1]}
	switch percent := g.IntN(100); {
	case g.lastParent == "":
	case percent < 10:
		session.Type, session.Parent = "sub_agent", g.lastParent
	case percent < 15:
		session.Type = "scheduled"
	}
	g.answers.Sessions++
	return &draft{generator: g, session: session}
}

func (d *draft) ordinary() {
	for range d.size(3, 150) {
		d.turn(d.size(5, 80))
	}
}

func (d *draft) tiny() {
	d.say(goosetest.User(goosetest.Text(d.plant(d.prose(1), "prompt"))))
	d.say(goosetest.Assistant(goosetest.Text(d.plant(d.prose(1), "reply"))))
}

func (d *draft) huge() {
	for d.length < 183e6 {
		d.ordinary()
	}
}

func (d *draft) turn(calls int) {
	prompt := []goosetest.Block{goosetest.Text(d.plant(d.prose(2), "prompt"))}
	if d.chance(d.shape.imageChance) {
		prompt = append(prompt, goosetest.Image(d.bytes(150_000)))
	}
	d.say(goosetest.User(prompt...))
	for range calls {
		d.call(d.toolUse())
	}
	d.say(goosetest.Assistant(goosetest.Text(d.plant(d.prose(8), "reply"))))
}

func (d *draft) call(use toolUse) {
	var blocks []goosetest.Block
	if d.chance(0.4) {
		blocks = append(blocks, goosetest.Thinking(d.plant(d.prose(4), "reasoning")))
	}
	if d.chance(0.5) {
		blocks = append(blocks, goosetest.Text(d.prose(1)))
	}
	id := fmt.Sprintf("call_%x", d.bytes(12))
	use.args[use.main] = d.plant(use.args[use.main], "arguments")
	d.say(goosetest.Assistant(append(blocks, goosetest.Call(id, use.tool, use.args))...))
	d.say(goosetest.User(result(id, use.tool, d.plant(use.output, "result"), d.chance(0.05))))
}

func result(id, tool, output string, failed bool) goosetest.Block {
	switch {
	case tool == "shell" && failed:
		return goosetest.ShellResult(id, output, 1)
	case tool == "shell":
		return goosetest.ShellResult(id, output, 0)
	case failed:
		return goosetest.FailedResult(id, goosetest.Text(output))
	}
	return goosetest.Result(id, goosetest.Text(output))
}

func (d *draft) say(m goosetest.Message) {
	if m.Role == "assistant" {
		m.Provider, m.Model, m.Usage = d.session.Provider, d.session.Model, d.usage()
	}
	for _, block := range m.Blocks {
		d.length += len(block)
	}
	d.messages = append(d.messages, m)
	d.answers.Messages++
	d.answers.InputTokens += m.Usage.Input
	d.answers.OutputTokens += m.Usage.Output
}

func (d *draft) usage() goosetest.Usage {
	input, output := int64(min(3000+700*len(d.messages), 180_000)), int64(d.size(200, 8000))
	microDollars := math.Round(0.6*float64(input)) + 15*float64(output)
	return goosetest.Usage{Input: input, Output: output, CacheRead: input * 4 / 5, Cost: microDollars / 1e6, CostSource: "estimated"}
}

// plant hides a unique word in text now and then, and always in a place's first text, so that even a
// small store checks every place.
func (d *draft) plant(text, place string) string {
	if d.plantedIn[place] && !d.chance(plantChance) {
		return text
	}
	d.plantedIn[place] = true
	word := d.rareWord()
	d.answers.Planted = append(d.answers.Planted, Planted{word, d.id, place})
	text += " "
	from := d.IntN(len(text))
	space := from + strings.IndexByte(text[from:], ' ')
	return text[:space] + " " + word + text[space:len(text)-1]
}
