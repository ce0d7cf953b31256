package conversation

import (
	"github.com/cespare/xxhash/v2"
)

// Mark identifies a message across rewrites and copies: 40 bits of its role, time and
// content, then 24 bits of its id.
type Mark uint64

const markIDBits = 24

// Content is the mark without the id, which a migration may add or change.
func (m Mark) Content() Mark { return m >> markIDBits }

func newMark(key uint64, id string) Mark {
	return Mark(key>>markIDBits<<markIDBits | xxhash.Sum64String(id)>>(64-markIDBits))
}

// MarkOf returns the message's mark.
func MarkOf(message *Message) Mark { return newMark(contentKey(message), message.ID) }

// contentKey hashes what was said, so that it survives the harness serialising a row again.
func contentKey(message *Message) uint64 {
	key := mix(uint64(message.Time.Unix()), message.Role)
	for i := range message.Blocks {
		block := &message.Blocks[i]
		key = mix(mix(key, string(block.Kind)), block.Text)
		switch {
		case block.Call != nil:
			key = mix(mix(mix(key, block.Call.ID), block.Call.Name), block.Call.Error) + fieldsKey(block.Call.Fields)
		case block.Result != nil:
			key = mix(mix(mix(key, block.Result.CallID), block.Result.Text), string(block.Result.Failure))
			key += fieldsKey(block.Result.Structured)
			for j := range block.Result.Attachments {
				key = attachmentKey(key, &block.Result.Attachments[j])
			}
		case block.Attachment != nil:
			key = attachmentKey(key, block.Attachment)
		}
	}
	return key
}

func attachmentKey(key uint64, a *Attachment) uint64 {
	return mix(mix(mix(mix(key, a.Name), a.URI), a.Text), a.Data)
}

// fieldsKey ignores order, which JSON objects do not keep.
func fieldsKey(fields []Field) (key uint64) {
	for _, field := range fields {
		key += mix(mix(0, field.Name), field.Value)
	}
	return key
}

func mix(key uint64, text string) uint64 {
	key = (key ^ xxhash.Sum64String(text)) * 0x9E3779B97F4A7C15
	return key ^ key>>32
}
