package goosetest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

// Block is the JSON of one content block. Convert a string for a shape that has no constructor.
type Block string

// Args are the arguments of a tool call.
type Args map[string]string

// Text is a prompt, a reply or a part of a tool result.
func Text(text string) Block {
	return Block(`{"type":"text","text":` + encode(text) + `}`)
}

// Thinking is the model's reasoning.
func Thinking(text string) Block {
	return Block(`{"type":"thinking","thinking":` + encode(text) + `,"signature":""}`)
}

// Image is a PNG in a message or a tool result.
func Image(png []byte) Block {
	return Block(`{"type":"image","data":"` + base64.StdEncoding.EncodeToString(png) + `","mimeType":"image/png"}`)
}

// Call requests a tool. Its extension is the prefix of a name like "memory__remember", else "developer".
func Call(id, tool string, args Args) Block {
	extension, _, prefixed := strings.Cut(tool, "__")
	if !prefixed {
		extension = "developer"
	}
	return Block(fmt.Sprintf(
		`{"type":"toolRequest","id":%s,"toolCall":{"status":"success","value":{"name":%s,"arguments":%s}},"_meta":{"goose_extension":%s}}`,
		encode(id), encode(tool), encode(args), encode(extension)))
}

// Shell requests a shell command.
func Shell(id, command string) Block {
	return Call(id, "shell", Args{"command": command})
}

// Result answers a call that worked.
func Result(id string, parts ...Block) Block {
	return response(id, `"success","value":{"content":`+list(parts)+`,"isError":false}`)
}

// FailedResult answers a call whose tool ran and reported a failure.
func FailedResult(id string, parts ...Block) Block {
	return response(id, `"success","value":{"content":`+list(parts)+`,"isError":true}`)
}

// ErrorResult answers a call that never reached a tool.
func ErrorResult(id, message string) Block {
	return response(id, `"error","error":`+encode(message))
}

// ShellResult answers a shell call, with the output twice, as Goose stores it.
func ShellResult(id, output string, exitCode int) Block {
	return response(id, fmt.Sprintf(
		`"success","value":{"content":[{"type":"text","text":%[1]s,"annotations":{"priority":0.0}}],`+
			`"structuredContent":{"stdout":%[1]s,"stderr":"","exit_code":%[2]d},"isError":%[3]t}`,
		encode(output), exitCode, exitCode != 0))
}

func response(id, outcome string) Block {
	return Block(`{"type":"toolResponse","id":` + encode(id) + `,"toolResult":{"status":` + outcome + `}}`)
}

func list(blocks []Block) string {
	parts := make([]string, len(blocks))
	for i, block := range blocks {
		parts[i] = string(block)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// encode writes JSON as Goose does, with <, > and & left as they are.
func encode[V any](value V) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}
