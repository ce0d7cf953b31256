package terminal

import (
	"fmt"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/query"
)

// Speaker names who wrote a message.
func Speaker(message *conversation.Message) string {
	switch {
	case message.Hidden:
		return "Goose, for the model"
	case message.IsPrompt():
		return "You"
	}
	return "Goose"
}

// State says what has become of a message, if anything.
func State(message query.Message) string {
	switch {
	case message.Copy != "":
		return "only in copy " + message.Copy
	case message.Erased:
		return fmt.Sprintf("erased in Goose after revision %d", message.Revision)
	case message.Stale:
		return "unreadable in Goose; last good version"
	case message.OutOfContext:
		return "out of the model's context"
	}
	return ""
}

// Gist is the argument that says most about a call.
func Gist(call *conversation.Call) string {
	if call.File != nil {
		return call.File.Path
	}
	if call.Command != "" {
		return call.Command
	}
	var gist []string
	for _, field := range call.Fields[:min(len(call.Fields), 4)] {
		gist = append(gist, field.Name+"="+field.Value[:min(len(field.Value), 200)])
	}
	return strings.Join(gist, " ")
}
