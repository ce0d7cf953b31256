package goose

import (
	"cmp"
	"strings"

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
