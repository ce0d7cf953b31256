package export

import "hansard/internal/conversation"

// MaskNamed masks the values of a message's tool arguments and structured results, some of which
// are known for secrets only by their names. The rest of the message is text, for secrets.Mask.
func MaskNamed(message *conversation.Message) {
	var m masker
	for _, block := range message.Blocks {
		if block.Call != nil {
			block.Call.Arguments = maskJSON(block.Call.Arguments)
			m.fields(block.Call.Fields)
		} else if block.Result != nil {
			m.fields(block.Result.Structured)
		}
	}
}
