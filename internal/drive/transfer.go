package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"hansard/internal/conversation"
)

// A Transfer is a conversation to put into Goose as a new session.
type Transfer struct {
	Title, Folder, Mode string
	Messages            []*conversation.Message
}

// importFile has no totals, which Goose would count again, and no extensions, whose commands it would run.
type importFile struct {
	ID           string          `json:"id"`
	Name         string          `json:"name"`
	KeepName     bool            `json:"user_set_name"`
	Folder       string          `json:"working_dir"`
	Mode         string          `json:"goose_mode,omitempty"`
	CreatedAt    time.Time       `json:"created_at"`
	UpdatedAt    time.Time       `json:"updated_at"`
	Extensions   struct{}        `json:"extension_data"`
	MessageCount int             `json:"message_count"`
	Conversation []importMessage `json:"conversation"`
}

type importMessage struct {
	ID       string        `json:"id,omitempty"`
	Role     string        `json:"role"`
	Created  int64         `json:"created"`
	Content  []importBlock `json:"content"`
	Metadata struct {
		UserVisible  bool `json:"userVisible"`
		AgentVisible bool `json:"agentVisible"`
	} `json:"metadata"`
}

type importBlock struct {
	Type       string   `json:"type"`
	ID         *string  `json:"id,omitempty"`
	Text       string   `json:"text,omitempty"`
	Data       string   `json:"data,omitempty"`
	MediaType  string   `json:"mimeType,omitempty"`
	ToolCall   *outcome `json:"toolCall,omitempty"`
	ToolResult *outcome `json:"toolResult,omitempty"`
}

type outcome struct {
	Status string `json:"status"`
	Value  struct {
		Name      string          `json:"name,omitempty"`
		Arguments json.RawMessage `json:"arguments,omitempty"`
		Content   []importBlock   `json:"content,omitempty"`
		IsError   bool            `json:"isError,omitempty"`
	} `json:"value"`
}

// Import makes a new session and returns its id. The file that Goose reads lies in scratch meanwhile.
func (g Goose) Import(ctx context.Context, transfer Transfer, scratch string) (string, error) {
	file, err := os.CreateTemp(scratch, "resume-*.json")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(transfer.file()), file.Close()); err != nil {
		return "", err
	}
	output, err := g.output(ctx, "session", "import", file.Name())
	if err != nil {
		return "", err
	}
	for _, line := range slices.Backward(strings.Split(string(output), "\n")) {
		if id, _, found := strings.Cut(line, " - "); found {
			return strings.TrimSpace(id), nil
		}
	}
	return "", fmt.Errorf("goose session import named no session: %q", output)
}

// file is made from decoded messages, since one block of a kind that this Goose does not know fails an import.
func (t Transfer) file() importFile {
	now := time.Now().UTC()
	file := importFile{
		ID: "archived", Name: cmp.Or(strings.Join(strings.Fields(t.Title), " "), "Resumed session"), KeepName: true,
		Folder: t.Folder, CreatedAt: now, UpdatedAt: now,
	}
	if slices.Contains([]string{"auto", "approve", "smart_approve", "chat"}, t.Mode) {
		file.Mode = t.Mode
	}
	created := int64(1)
	for _, message := range t.Messages {
		created = min(max(created, message.Time.Unix()), now.Unix()) // Goose orders by time, and the next turn must come last
		m := importMessage{ID: message.ID, Role: conversation.RoleUser, Created: created, Content: importBlocks(message.Blocks)}
		if message.Role == conversation.RoleAssistant {
			m.Role = message.Role
		}
		m.Metadata.UserVisible, m.Metadata.AgentVisible = !message.Hidden, !message.OutOfContext
		if len(m.Content) > 0 && !message.Injected {
			file.Conversation = append(file.Conversation, m)
		}
	}
	file.MessageCount = len(file.Conversation)
	return file
}

// importBlocks leaves out Goose's notices, and reasoning, which a provider takes back only with its own signature.
func importBlocks(blocks []conversation.Block) (imported []importBlock) {
	for _, block := range blocks {
		switch {
		case block.Kind == conversation.BlockText && block.Text != "":
			imported = append(imported, importBlock{Type: "text", Text: block.Text})
		case block.Attachment != nil:
			imported = append(imported, importAttachment(*block.Attachment))
		case block.Call != nil:
			imported = append(imported, importCall(block.Call))
		case block.Result != nil:
			imported = append(imported, importResult(block.Result))
		}
	}
	return imported
}

func importAttachment(a conversation.Attachment) importBlock {
	if a.Kind == "image" && a.Data != "" && a.MediaType != "" {
		return importBlock{Type: "image", Data: a.Data, MediaType: a.MediaType}
	}
	return importBlock{Type: "text", Text: cmp.Or(a.Text, "["+a.Kind+" "+cmp.Or(a.Name, a.URI, a.MediaType)+"]")}
}

func importCall(call *conversation.Call) importBlock {
	request := &outcome{Status: "success"}
	request.Value.Name = cmp.Or(call.Name, "unparseable_tool_call")
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(strings.ToValidUTF8(call.Arguments, "\uFFFD")), &arguments) == nil && arguments != nil {
		request.Value.Arguments, _ = json.Marshal(arguments)
	}
	return importBlock{Type: "toolRequest", ID: &call.ID, ToolCall: request}
}

func importResult(result *conversation.Result) importBlock {
	response := &outcome{Status: "success"}
	response.Value.IsError = result.Failure != ""
	response.Value.Content = []importBlock{{Type: "text", Text: cmp.Or(result.Text, "(no text)")}}
	for _, attachment := range result.Attachments {
		response.Value.Content = append(response.Value.Content, importAttachment(attachment))
	}
	return importBlock{Type: "toolResponse", ID: &result.CallID, ToolResult: response}
}
