package goose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// Decode says what one row of a database or one line of a legacy file holds.
func (Source) Decode(row raw.Row) conversation.Part {
	switch row.Table {
	case messagesTable:
		return decodeMessage(row)
	case ledgerTable:
		return conversation.Part{Spend: decodeSpend(row)}
	case sessionsTable:
		return conversation.Part{Header: decodeHeader(row.Get)}
	case linesTable:
		if line := row.Field("text"); line != nil {
			var part conversation.Part
			part, line.IsJSON = scanLine(line.Text)
			return part
		}
	}
	return conversation.Part{}
}

func decodeMessage(row raw.Row) conversation.Part {
	message := &conversation.Message{ID: text(row.Get("message_id")), Role: text(row.Get("role")), Time: timeOf(row.Get("created_timestamp"))}
	if message.Time.IsZero() {
		message.Time = timeOf(row.Get("timestamp"))
	}
	part := conversation.Part{Message: message, Order: message.Time.Unix(), Slot: row.Get("id").Number}
	if metadata := row.Field("metadata_json"); metadata != nil && metadata.Text != "" {
		plain := *message
		var err error
		if metadata.IsJSON, err = scan(metadata.Text, func(s *scanner) { s.metadata(message) }); err != nil {
			*message = plain // Goose too takes unreadable metadata as visible to all
		}
	}
	content := cmp.Or(row.Field("content_json"), &raw.Value{})
	var err error
	content.IsJSON, err = scan(content.Text, func(s *scanner) {
		if s.json.Next() != jx.Array {
			s.err = errBrokenJSON
		}
		message.Blocks = s.blocks()
	})
	if err != nil {
		part.Damage = fmt.Sprintf("row %d: %v", part.Slot, err)
		message.Blocks = []conversation.Block{{Kind: conversation.BlockUnreadable, Text: part.Damage}}
	}
	markInjected(message)
	return part
}

func (s *scanner) metadata(message *conversation.Message) {
	s.object(func(key string) {
		switch key {
		case "userVisible":
			message.Hidden = !s.flag(true)
		case "agentVisible":
			message.OutOfContext = !s.flag(true)
		case "turnContext":
			message.Injected = s.flag(false)
		case "outputTokenLimitReached":
			message.CutShort = s.flag(false)
		case "inference":
			s.inference(message)
		default:
			s.skip()
		}
	})
}

func (s *scanner) inference(message *conversation.Message) {
	s.object(func(key string) {
		switch key {
		case "provider":
			message.Provider = s.text()
		case "requestedModel":
			message.RequestedModel = s.text()
		case "resolvedModel":
			message.ResolvedModel = s.text()
		default:
			s.skip()
		}
	})
}

// markInjected knows context by its tag too, since an export and import can drop the flag.
func markInjected(message *conversation.Message) {
	if message.Hidden && len(message.Blocks) == 1 {
		text := message.Blocks[0].Text
		message.Injected = message.Injected || strings.HasPrefix(text, "<turn-context>") || strings.HasPrefix(text, "<info-msg>")
	}
}

// text copies, so that keeping a decoded value does not keep a whole frame of its log.
func text(value raw.Value) string { return strings.Clone(strings.ToValidUTF8(value.Text, "\uFFFD")) }
