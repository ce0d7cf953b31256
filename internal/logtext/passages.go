package logtext

import (
	"hansard/internal/conversation"
)

// Passage is a title, or the message that best stands for its text.
type Passage struct {
	Title *conversation.Title
	Entry *conversation.Entry
}

// Passages lists an outline by passage number. Of messages with one text, a present one is preferred.
func Passages(outline conversation.Outline) []Passage {
	var passages []Passage
	at := func(number int32) *Passage {
		for int(number) >= len(passages) {
			passages = append(passages, Passage{})
		}
		return &passages[number]
	}
	for i := range outline.Entries {
		entry := &outline.Entries[i]
		if passage := at(entry.Passage); passage.Entry == nil || passage.Entry.Erased && !entry.Erased {
			passage.Entry = entry
		}
	}
	for i := range outline.Titles {
		at(outline.Titles[i].Passage).Title = &outline.Titles[i]
	}
	return passages
}

// Range returns passages first up to end, as far as there are any.
func Range(passages []Passage, first, end int32) []Passage {
	last := min(max(0, int(end)), len(passages))
	return passages[min(max(0, int(first)), last):last]
}
