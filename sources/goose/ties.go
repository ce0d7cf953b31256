package goose

import "hansard/internal/raw"

// Ties knows Goose's tables threads and thread_messages, and any other with a column session_id or thread_id.
func (Source) Ties(row raw.Row) (session, thread string) {
	if row.Table == "threads" {
		return "", row.Get("id").Text
	}
	return row.Get("session_id").Text, row.Get("thread_id").Text
}
