// Package logtext decodes logs: a whole one into a timeline, or single messages by their outline.
package logtext

import (
	"hansard/internal/conversation"
	"hansard/internal/raw"
	"hansard/sources"
)

// Decoder says what a row holds.
type Decoder func(raw.Row) conversation.Part

// DecoderFor returns the named source's decoder. The rows of a source that this release
// does not know stay in their logs, and decode to nothing.
func DecoderFor(all []sources.Source, name string) Decoder {
	for _, source := range all {
		if source.Name() == name {
			return source.Decode
		}
	}
	return func(raw.Row) conversation.Part { return conversation.Part{} }
}
