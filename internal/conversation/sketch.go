package conversation

import (
	"strings"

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

// sketch copies what a summary needs of a message and none of its text, so that a long
// conversation can be summarised without being held in memory.
func sketch(message *Message, names map[string]string) *Message {
	intern := func(name string) string {
		kept, found := names[name]
		if !found {
			kept = strings.Clone(name)
			names[kept] = kept
		}
		return kept
	}
	small := &Message{
		Role: intern(message.Role), Time: message.Time, Hidden: message.Hidden, OutOfContext: message.OutOfContext,
		RequestedModel: intern(message.RequestedModel), ResolvedModel: intern(message.ResolvedModel),
	}
	for _, block := range message.Blocks {
		switch {
		case block.Call != nil:
			small.Blocks = append(small.Blocks, Block{Kind: BlockCall, Call: sketchCall(block.Call, intern)})
		case block.Result != nil:
			result := block.Result
			small.Blocks = append(small.Blocks, Block{Kind: BlockResult, Result: &Result{
				CallID: result.CallID, Failure: result.Failure, Commits: result.Commits, Child: result.Child, Unknown: result.Unknown,
			}})
		case block.Kind == BlockUnknown || block.Kind == BlockFile:
			small.Blocks = append(small.Blocks, Block{Kind: block.Kind})
		}
	}
	return small
}

func sketchCall(call *Call, intern func(string) string) *Call {
	small := &Call{ID: call.ID, Name: intern(call.Name), Extension: intern(call.Extension), Error: call.Error}
	eachPathWord(call.Command[:min(len(call.Command), commandReach)], func(word string) { small.pathWords = append(small.pathWords, intern(word)) })
	if mayCommit(call.Command) {
		small.Command = "commit"
	}
	if call.File != nil {
		small.File = &FileAccess{Path: call.File.Path, Action: call.File.Action}
	}
	return small
}

// mayCommit is false for a command that can only be showing git's output from another time.
func mayCommit(command string) bool {
	program, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	switch program {
	case "":
		return false
	case "cat", "grep", "rg", "sed", "head", "tail", "less", "echo", "printf", "curl":
		return strings.Contains(command, "git ")
	}
	return true
}
