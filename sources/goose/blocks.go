package goose

import (
	"cmp"
	"strings"
	"sync"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
)

// block gathers the keys of every kind of block that Goose has written, since the type may come last.
type block struct {
	kind, text, id string
	attachment     conversation.Attachment
	details        []conversation.Field
	call           conversation.Call
	result         conversation.Result
	audience       string
}

func (s *scanner) blocks() []conversation.Block {
	if s.json.Next() == jx.String {
		return []conversation.Block{{Kind: conversation.BlockText, Text: s.text()}}
	}
	var blocks []conversation.Block
	// Some providers store reasoning one token per block.
	var thought []string
	endThought := func() {
		if len(thought) > 0 {
			blocks = append(blocks, conversation.Block{Kind: conversation.BlockReasoning, Text: strings.Join(thought, "")})
			thought = thought[:0]
		}
	}
	s.array(func() {
		if decoded, _ := s.decodedBlock(); decoded.Kind == conversation.BlockReasoning {
			thought = append(thought, decoded.Text)
		} else {
			endThought()
			blocks = append(blocks, decoded)
		}
	})
	endThought()
	return blocks
}

var blockPool = sync.Pool{New: func() any { return new(block) }}

func (s *scanner) decodedBlock() (decoded conversation.Block, audience string) {
	b := blockPool.Get().(*block)
	s.block(b)
	decoded, audience = b.decode(), b.audience
	*b = block{}
	blockPool.Put(b)
	return decoded, audience
}

func (s *scanner) block(b *block) {
	s.object(func(key string) {
		switch key {
		case "type":
			b.kind = s.text()
		case "Text", "Image", "ToolRequest", "ToolResponse": // the first 1.0 releases keyed a block by its kind
			b.kind = strings.Clone(key)
			s.block(b)
		case "text", "thinking", "msg", "message", "prompt":
			b.text = s.text()
		case "id", "tool_use_id":
			b.id = s.text()
		case "name", "toolName":
			b.attachment.Name = s.text()
		case "mimeType", "mime_type":
			b.attachment.MediaType = s.text()
		case "uri":
			b.attachment.URI = s.text()
		case "data", "blob":
			if s.json.Next() == jx.String {
				b.attachment.Data = s.text()
			} else {
				b.details = s.fields(b.details, "")
			}
		case "resource":
			s.block(b)
		case "annotations":
			s.member("audience", func() { b.audience = s.source() })
		default:
			s.toolKey(b, key)
		}
	})
}

func (b *block) decode() conversation.Block {
	switch b.kind {
	case "text", "Text":
		return conversation.Block{Kind: conversation.BlockText, Text: b.text}
	case "thinking", "reasoning":
		return conversation.Block{Kind: conversation.BlockReasoning, Text: b.text}
	case "toolRequest", "frontendToolRequest", "ToolRequest", "ToolUse":
		return conversation.Block{Kind: conversation.BlockCall, Call: b.finishCall()}
	case "toolResponse", "ToolResponse", "ToolResult":
		return conversation.Block{Kind: conversation.BlockResult, Result: b.finishResult()}
	case "image", "Image", "document", "audio", "resource", "resource_link":
		attachment := b.attachment
		attachment.Kind, attachment.Text = strings.ToLower(strings.TrimPrefix(b.kind, "resource_")), b.text
		return conversation.Block{Kind: conversation.BlockAttachment, Attachment: &attachment}
	case "error", "contextLengthExceeded":
		return conversation.Block{Kind: conversation.BlockError, Text: b.text}
	case "systemNotification", "summarizationRequested", "conversationCompacted":
		return notice(cmp.Or(b.text, "The conversation was compacted."))
	case "redactedThinking":
		return notice("(withheld by the provider)")
	case "toolConfirmationRequest":
		return notice("Approval asked for", b.attachment.Name, b.text)
	case "actionRequired":
		return b.action()
	}
	return conversation.Block{Kind: conversation.BlockUnknown, Text: b.kind}
}

func (b *block) action() conversation.Block {
	detail := func(name string) string { return fieldValue(b.details, name) }
	switch detail("actionType") {
	case "toolConfirmation":
		return notice("Approval asked for", detail("toolName"), detail("prompt"))
	case "toolConfirmationResponse":
		return notice("Approval answered:", detail("permission"))
	case "elicitation":
		return notice("Asked:", detail("message"))
	}
	words := []string{"Answered:"}
	for _, field := range b.details {
		if field.Name != "id" && field.Name != "actionType" {
			words = append(words, field.Name+"="+field.Value)
		}
	}
	return notice(words...)
}

func notice(words ...string) conversation.Block {
	return conversation.Block{Kind: conversation.BlockNotice, Text: strings.TrimSpace(strings.Join(words, " "))}
}
