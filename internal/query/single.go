package query

// At returns Entries[i] with nothing paired, so that no other message is read or kept.
func (t *Transcript) At(i int) Message { return t.message(t.Entries[i]) }
