package conversation

import (
	"strings"
)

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
