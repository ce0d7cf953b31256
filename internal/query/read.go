package query

import (
	"slices"

	"hansard/internal/conversation"
)

// DropErased leaves in Entries only what the harness still has.
func (t *Transcript) DropErased() {
	t.Entries = slices.DeleteFunc(t.Entries, func(entry Entry) bool { return entry.Erased })
}

// IndexOf returns the index in Entries of the message with a number, or of the next present one, or len(Entries).
func (t *Transcript) IndexOf(number int) int {
	for i, entry := range t.Entries {
		if !entry.Erased && int(entry.Number) >= number {
			return i
		}
	}
	return len(t.Entries)
}

// Range returns the bounds in Entries of the messages numbered first to last.
// A number past the present messages means the erased one that had it.
func (t *Transcript) Range(first, last int) (from, to int) {
	if first > 1 {
		from = t.IndexOf(first)
	}
	if from == len(t.Entries) {
		if from = slices.IndexFunc(t.Entries, func(e Entry) bool { return int(e.Number) >= first }); from < 0 {
			return 0, 0
		}
	}
	if to = t.IndexOf(last); to < len(t.Entries) {
		return from, to + 1
	}
	for to > from && int(t.Entries[to-1].Number) > last {
		to--
	}
	return from, to
}

// pairingReach is how many messages beyond a range are read to find a call's result, or a result's call.
const pairingReach = 40

// Read returns Entries[from:to], with calls and results paired even across the ends of that range.
func (t *Transcript) Read(from, to int) []Message {
	to = min(max(0, to), len(t.Entries))
	from = min(max(0, from), to)
	messages, paired := make([]Message, 0, to-from), make([]*conversation.Message, 0, to-from)
	for _, entry := range t.Entries[from:to] {
		message := t.message(entry)
		messages, paired = append(messages, message), append(paired, message.Message)
	}
	for first, end := from, to; ; {
		conversation.PairCalls(paired)
		lacksCall, lacksResult := unpaired(messages)
		canGoBack, canGoOn := first > max(0, from-pairingReach), end < min(len(t.Entries), to+pairingReach)
		// The usual side comes first, since ids may repeat. A wrong clock can put a result before its call.
		switch {
		case canGoOn && (lacksResult || lacksCall && !canGoBack):
			paired, end = append(paired, t.message(t.Entries[end]).Message), end+1
		case canGoBack && (lacksCall || lacksResult):
			paired, first = slices.Insert(paired, 0, t.message(t.Entries[first-1]).Message), first-1
		default:
			return messages
		}
	}
}

func unpaired(messages []Message) (lacksCall, lacksResult bool) {
	for _, message := range messages {
		for _, block := range message.Blocks {
			lacksCall = lacksCall || block.Result != nil && block.Result.Call == nil
			lacksResult = lacksResult || block.Call != nil && block.Call.Result == nil
		}
	}
	return lacksCall, lacksResult
}

// readBatch bounds the memory that reading a long transcript takes.
const readBatch = 256

// Each visits Entries[from:to] in order, as Read gives them.
func (t *Transcript) Each(from, to int) func(yield func(Message) bool) {
	return func(yield func(Message) bool) {
		for start := max(0, from); start < min(to, len(t.Entries)); start += readBatch {
			for _, message := range t.Read(start, min(to, start+readBatch)) {
				if !yield(message) {
					return
				}
			}
		}
	}
}

func (t *Transcript) message(entry Entry) Message {
	message := Message{
		Number: int(entry.Number), Revision: int(entry.Revision), Erased: entry.Erased, Stale: entry.Stale,
		Message: t.reader(entry.copy).Message(entry.Entry),
	}
	if entry.copy > 0 {
		message.Copy = CopyID(t.Copies[entry.copy-1])
	}
	return message
}

// At returns Entries[i] with nothing paired, so that no other message is read or kept.
func (t *Transcript) At(i int) Message { return t.message(t.Entries[i]) }
