package conversation

import (
	"fmt"
	"strings"
)

// Place is where in a conversation some text stands. Places combine as a set;
// a higher bit ranks higher in search.
type Place uint8

const (
	InResult Place = 1 << iota
	InArguments
	InReasoning
	InReply
	InPrompt
	InTitle
	InMemory

	Anywhere = InMemory<<1 - 1
)

var placeNames = [...]string{"result", "arguments", "reasoning", "reply", "prompt", "title", "memory"}

// String names the highest place in the set.
func (p Place) String() string {
	for bit := len(placeNames) - 1; bit >= 0; bit-- {
		if p&(1<<bit) != 0 {
			return placeNames[bit]
		}
	}
	return ""
}

// ParsePlaces reads a comma-separated list of places. The empty list is Anywhere.
func ParsePlaces(list string) (Place, error) {
	if list == "" {
		return Anywhere, nil
	}
	var places Place
	for name := range strings.SplitSeq(list, ",") {
		place := InMemory
		for place != 0 && place.String() != strings.TrimSpace(name) {
			place >>= 1
		}
		if place == 0 {
			return 0, fmt.Errorf("unknown place %q: use title, prompt, reply, reasoning, arguments, result or memory", name)
		}
		places |= place
	}
	return places, nil
}

// EachText visits everything in the message that a person might search for.
func (m *Message) EachText(visit func(Place, string)) {
	if m.Injected {
		return
	}
	spoken := InReply
	if m.Role == RoleUser && !m.Hidden {
		spoken = InPrompt
	}
	emit := func(place Place, text string) {
		if text = WithoutColour(text); text != "" {
			visit(place, text)
		}
	}
	for i := range m.Blocks {
		switch block := &m.Blocks[i]; block.Kind {
		case BlockText:
			emit(spoken, block.Text)
		case BlockNotice, BlockError:
			emit(InReply, block.Text)
		case BlockReasoning:
			emit(InReasoning, block.Text)
		case BlockFile:
			emit(InMemory, block.Text)
		case BlockAttachment:
			block.Attachment.eachText(spoken, emit)
		case BlockCall:
			block.Call.eachText(emit)
		case BlockResult:
			block.Result.eachText(emit)
		}
	}
}

func (c *Call) eachText(emit func(Place, string)) {
	for _, field := range c.Fields {
		emit(InArguments, field.Value)
	}
	emit(InArguments, c.Error)
	emit(InArguments, c.Name)
}

func (r *Result) eachText(emit func(Place, string)) {
	emit(InResult, r.Text)
	for _, field := range r.Structured {
		emit(InResult, field.Value)
	}
	for i := range r.Attachments {
		r.Attachments[i].eachText(InResult, emit)
	}
}

func (a *Attachment) eachText(place Place, emit func(Place, string)) {
	emit(place, a.Text)
	emit(place, a.Name)
	if !strings.HasPrefix(a.URI, "data:") {
		emit(place, a.URI)
	}
}
