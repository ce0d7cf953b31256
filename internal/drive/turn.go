package drive

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Goose reports most failures as an assistant's text, in these words, and exits 0.
var failurePhrases = []string{
	"Ran into this error", "Please resend your message", "Unable to continue: Context limit",
	"I've reached the maximum number of actions",
}

type event struct {
	Type    string
	Error   string
	Message message
}

type message struct {
	ID       string
	Role     string
	Content  []block
	Metadata struct {
		Inference json.RawMessage // from 1.50, on whatever a model really said
	}
}

type block struct {
	Type             string
	Text             string
	Message          string
	Msg              string
	NotificationType string
	ToolCall         struct{ Value struct{ Name string } }
}

// A turn reads the lines of `goose run --output-format stream-json` as they are written to it.
type turn struct {
	out, progress io.Writer
	isCommand     bool // such as /compact, which no model answers

	partial  []byte
	other    strings.Builder // lines that are no events: Goose prints some errors to stdout
	failure  string          // unless the model spoke after it
	answered bool
	complete bool
	openLine bool
}

func (t *turn) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if t.partial = append(t.partial, piece...); piece[len(piece)-1] != '\n' {
			break
		}
		if err := t.line(t.partial); err != nil {
			return 0, err
		}
		t.partial = t.partial[:0]
	}
	return len(data), nil
}

func (t *turn) line(line []byte) error {
	var e event
	// An event with a field of a shape that is not known here is still an event.
	if _ = json.Unmarshal(line, &e); e.Type == "" {
		t.other.Write(line)
	}
	switch {
	case e.Type == "error":
		t.failure = e.Error
	case e.Type == "complete":
		t.complete = true
	case e.Message.Role == "assistant":
		for _, b := range e.Message.Content {
			if err := t.block(e.Message, b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *turn) block(m message, b block) (err error) {
	switch {
	case b.Type == "error":
		t.failure = b.Message
	case b.NotificationType == "creditsExhausted":
		t.failure = b.Msg
	case b.Type == "systemNotification":
		fmt.Fprintln(t.progress, b.Msg)
	case b.Type == "toolRequest":
		t.answered, t.failure = true, ""
		t.endLine()
		fmt.Fprintf(t.progress, "· %s\n", b.ToolCall.Value.Name)
	case b.Type == "text" && isFailure(m, b.Text):
		t.failure = b.Text
	case b.Type == "text" && b.Text != "":
		t.answered, t.failure, t.openLine = true, "", !strings.HasSuffix(b.Text, "\n")
		_, err = io.WriteString(t.out, b.Text)
	}
	return err
}

// isFailure tells Goose's own words from a model that quotes them. Goose gives its own an id of "msg_" or none.
func isFailure(m message, text string) bool {
	return len(m.Metadata.Inference) == 0 && (m.ID == "" || strings.HasPrefix(m.ID, "msg_")) &&
		slices.ContainsFunc(failurePhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func (t *turn) endLine() {
	if t.openLine {
		fmt.Fprintln(t.out)
	}
	t.openLine = false
}

func (t *turn) finish() error {
	err := t.line(t.partial)
	t.endLine()
	switch {
	case t.failure != "":
		reason, _, _ := strings.Cut(strings.TrimPrefix(t.failure, "Ran into this error: "), "\n\n")
		t.failure = reason
		return errors.New("goose got no answer from its model: " + reason)
	case !t.complete:
		return errors.New("goose stopped before the end of the turn: " + complaint(t.other.String()))
	case !t.answered && !t.isCommand:
		return errors.New("goose got an empty answer from its model")
	}
	return err
}
