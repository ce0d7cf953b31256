package goose

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
)

func (s *scanner) resultValue(result *conversation.Result) {
	if s.json.Next() == jx.Array {
		s.resultContent(result)
		return
	}
	var streams []conversation.Field
	s.object(func(key string) {
		switch key {
		case "content":
			s.resultContent(result)
		case "isError":
			if s.flag(false) {
				result.Failure = conversation.FailedInTool
			}
		case "structuredContent":
			result.Structured, streams = s.structured()
		case "_meta":
			result.Child = fieldValue(s.fields(nil, ""), "subagent_session_id")
		default:
			s.skip()
		}
	})
	for _, stream := range streams {
		if !repeats(stream.Value, result.Text) {
			result.Structured = append(result.Structured, conversation.Field{Name: stream.Name, Value: fieldValue(leaves(stream.Value), "")})
		}
	}
	// A shell's exit code alone says nothing that its result does not.
	if len(streams) > 0 && result.Text != "" && len(result.Structured) == 1 && result.Structured[0].Name == "exit_code" {
		result.Structured = nil
	}
}

// structured leaves stdout and stderr as JSON, since they are large and nearly always repeat the result's text.
func (s *scanner) structured() (fields, streams []conversation.Field) {
	if s.json.Next() != jx.Object {
		return s.fields(nil, ""), nil
	}
	s.object(func(key string) {
		if key = strings.Clone(key); (key == "stdout" || key == "stderr") && s.json.Next() == jx.String {
			streams = append(streams, conversation.Field{Name: key, Value: s.source()})
		} else {
			fields = s.fields(fields, key)
		}
	})
	return fields, streams
}

// repeats judges a JSON string by its length and its two ends, to spare decoding it.
func repeats(quoted, text string) bool {
	const sample = 48
	inner := strings.TrimSuffix(strings.TrimPrefix(quoted, `"`), `"`)
	for strings.HasSuffix(inner, `\n`) {
		inner = inner[:len(inner)-len(`\n`)]
	}
	// An escape stands for at least one byte. A text that is shorter still has had its middle cut out.
	if least := len(inner) - strings.Count(inner, `\`); least > len(text)+sample && least-4*strings.Count(inner, `\u`) > len(text)+sample {
		return false
	}
	head, _, _ := strings.Cut(inner[:min(len(inner), sample)], `\`)
	tail := inner[max(0, len(inner)-sample):]
	// The end may begin inside an escape, of which \u0000 is the longest.
	if escape := strings.LastIndexByte(tail, '\\'); escape >= 0 || len(tail) < len(inner) {
		tail = tail[min(len(tail), max(0, escape)+len(`\u0000`)):]
	}
	head, tail = strings.TrimSpace(head), strings.TrimSpace(tail)
	return (text != "" || inner == "") && strings.Contains(text, head) && (strings.HasSuffix(strings.TrimSpace(text), tail) || strings.Contains(text, tail))
}

func (s *scanner) resultContent(result *conversation.Result) {
	var texts []string
	s.array(func() {
		switch part, audience := s.decodedBlock(); {
		case part.Attachment != nil:
			result.Attachments = append(result.Attachments, *part.Attachment)
		case part.Kind != conversation.BlockText:
			result.Unknown++
		case audience == "" || !slices.Contains(texts[max(0, len(texts)-2):], part.Text): // old tools repeat output for each audience
			texts = append(texts, part.Text)
		}
	})
	result.Text = strings.Join(texts, "\n")
}

func (b *block) finishResult() *conversation.Result {
	result := b.result
	result.CallID, result.Commits = b.id, findCommits(result.Text)
	return &result
}
