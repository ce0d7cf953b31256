package goose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
)

// toolKey reads the keys that only calls and results have.
func (s *scanner) toolKey(b *block, key string) {
	switch key {
	case "toolCall", "tool_call":
		b.call.Error, _ = s.outcome(func() { s.callValue(&b.call) })
	case "toolResult", "tool_result":
		if message, failed := s.outcome(func() { s.resultValue(&b.result) }); failed {
			b.result.Text, b.result.Failure = message, conversation.FailedToRun
		}
	case "_meta":
		meta := s.fields(nil, "")
		b.call.Extension, b.call.Title = fieldValue(meta, "goose_extension"), fieldValue(meta, "goose.toolSummary.title")
	// The rest are from the Python Goose of 2024, whose output is JSON inside a string.
	case "parameters":
		b.call.Arguments = s.source()
	case "error_message":
		b.call.Error = s.text()
	case "is_error":
		if s.flag(false) {
			b.result.Failure = conversation.FailedInTool
		}
	case "output":
		b.result.Text = s.text()
		if inner := leaves(b.result.Text); len(inner) == 1 && strings.HasPrefix(b.result.Text, `"`) {
			b.result.Text = inner[0].Value
		}
	default:
		s.skip()
	}
}

// outcome reads a Rust Result in either spelling: {status, value | error} or {Ok | Err}.
func (s *scanner) outcome(value func()) (message string, failed bool) {
	s.object(func(key string) {
		switch key {
		case "value", "Ok":
			value()
		case "error", "Err":
			for _, field := range s.fields(nil, "") {
				message, failed = strings.TrimSpace(message+" "+field.Value), true
			}
		default:
			s.skip()
		}
	})
	// Each rewrite of a row puts one more of these before the text.
	for strings.HasPrefix(message, "-32603: ") {
		message = message[len("-32603: "):]
	}
	return message, failed
}

func (s *scanner) callValue(call *conversation.Call) {
	s.object(func(key string) {
		switch key {
		case "name":
			call.Name = s.text()
		case "arguments":
			call.Arguments = s.source()
		default:
			s.skip()
		}
	})
}

func (b *block) finishCall() *conversation.Call {
	call := b.call
	call.ID, call.Name = b.id, cmp.Or(call.Name, b.attachment.Name)
	if call.Arguments != "" {
		call.Fields = leaves(call.Arguments)
	}
	tool := call.Name
	if extension, name, prefixed := strings.Cut(call.Name, "__"); prefixed {
		call.Extension, tool = cmp.Or(call.Extension, extension), name
	}
	argument := func(name string) string { return fieldValue(call.Fields, name) }
	if tool == "shell" || tool == "bash" || tool == "Bash" {
		call.Command = argument("command")
	} else if access := fileAccess(tool, argument); access.Path != "" {
		call.File = &access
	}
	return &call
}

func fileAccess(tool string, argument func(string) string) conversation.FileAccess {
	access := conversation.FileAccess{Path: cmp.Or(argument("path"), argument("file_path"))}
	if tool == "text_editor" {
		tool = argument("command")
	}
	switch tool {
	case "write", "create", "write_file", "Write":
		access.Action, access.After = conversation.FileWrite, cmp.Or(argument("content"), argument("file_text"))
	case "edit", "str_replace", "insert", "patch_file", "edit_file", "Edit":
		access.Action = conversation.FileEdit
		access.Before = cmp.Or(argument("before"), argument("old_str"), argument("old_string"))
		access.After = cmp.Or(argument("after"), argument("new_str"), argument("new_string"))
	case "view", "read", "read_file", "analyze", "tree", "Read":
		access.Action = conversation.FileRead
	case "read_image":
		if source := argument("source"); !strings.Contains(source, "://") && !strings.HasPrefix(source, "data:") {
			return conversation.FileAccess{Path: source, Action: conversation.FileRead}
		}
	default:
		access.Path = ""
	}
	return access
}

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

// repeats judges a JSON string by its two ends, to spare decoding it.
func repeats(quoted, text string) bool {
	const sample = 48
	inner := strings.TrimSuffix(strings.TrimPrefix(quoted, `"`), `"`)
	for strings.HasSuffix(inner, `\n`) {
		inner = inner[:len(inner)-len(`\n`)]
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
		var b block
		s.block(&b)
		switch part := b.decode(); {
		case part.Attachment != nil:
			result.Attachments = append(result.Attachments, *part.Attachment)
		case part.Kind != conversation.BlockText:
			result.Unknown++
		case b.audience == "" || !slices.Contains(texts[max(0, len(texts)-2):], part.Text): // old tools repeat output for each audience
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

// findCommits looks for git's own report of a commit: "[main (root-commit) c655f50] Subject".
func findCommits(output string) (commits []conversation.Commit) {
	for start := 0; ; start++ {
		offset := strings.IndexByte(output[start:], '[')
		if offset < 0 {
			return commits
		}
		if start += offset; start > 0 && output[start-1] != '\n' {
			continue
		}
		line, _, _ := strings.Cut(output[start+1:], "\n")
		inside, subject, closed := strings.Cut(line, "] ")
		space := strings.LastIndexByte(inside, ' ')
		hash := inside[space+1:]
		if !closed || space <= 0 || len(hash) < 7 || len(hash) > 64 || strings.Trim(hash, "0123456789abcdef") != "" {
			continue
		}
		branch, _, _ := strings.Cut(inside[:space], " (")
		if !strings.Contains(branch, " ") || branch == "detached HEAD" {
			commits = append(commits, conversation.Commit{
				Hash: strings.Clone(hash), Branch: strings.Clone(branch), Subject: strings.Clone(strings.TrimSpace(subject)),
			})
		}
	}
}
