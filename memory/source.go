package memory

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/raw"
	"hansard/sources"
)

// SourceName is the source that the logs of instruction files name, and the path of its one store.
const SourceName = "memory"

// A version is two rows, so that a change of mode does not store the content again.
const (
	fileTable    = "instruction_file"
	contentTable = "instruction_content"
)

// Source presents instruction files to the importer as sessions, so that they are archived,
// searched, verified, forgotten and synced as conversations are. Its zero value only decodes.
type Source struct {
	files []File
	// unread are archived files that were not read this time, and are not to be marked deleted.
	unread []string
	// anyArchived is set if there are files that could be marked deleted.
	anyArchived bool
}

func (Source) Name() string              { return SourceName }
func (s Source) Stores() []sources.Store { return []sources.Store{fileStore(s)} }

func (Source) Decode(row raw.Row) conversation.Part {
	var file File
	switch file.fill(row); row.Table {
	case fileTable:
		return conversation.Part{Header: &conversation.Header{Title: file.Path, Folder: file.Folder, Kind: string(file.Kind)}}
	case contentTable:
		if row.Get("recipe").Number != 0 || hasRecipeShape(file.Content) {
			// A log may hold a recipe that was archived as it stood, under another kind.
			file.Content, _ = credentials.blank(file.Content)
			file.Content, _ = addresses.blank(file.Content)
		}
		block := conversation.Block{Kind: conversation.BlockFile, Text: strings.ToValidUTF8(string(withoutBOM(file.Content)), "\uFFFD")}
		return conversation.Part{Message: &conversation.Message{Role: "file", Blocks: []conversation.Block{block}}}
	}
	return conversation.Part{}
}

func (f File) rows() []raw.Row {
	var blanked int64
	if f.Blanked {
		blanked = 1
	}
	content := raw.Row{Layout: raw.NewLayout(contentTable, "text"), Values: []raw.Value{raw.TextValue(raw.String(f.Content))}}
	if f.Kind == Recipe { // Each row is decoded alone.
		content = raw.Row{Layout: raw.NewLayout(contentTable, "text", "recipe"), Values: append(content.Values, raw.IntegerValue(1))}
	}
	return []raw.Row{
		{Layout: raw.NewLayout(fileTable, "path", "kind", "folder", "home", "mode", "blanked"), Values: []raw.Value{
			raw.TextValue(f.Path), raw.TextValue(string(f.Kind)), raw.TextValue(f.Folder), raw.TextValue(f.Home),
			raw.IntegerValue(int64(f.Mode)), raw.IntegerValue(blanked),
		}},
		content,
	}
}

// fill takes what one of the rows holds.
func (f *File) fill(row raw.Row) {
	switch row.Table {
	case fileTable:
		f.Path, f.Home, f.Origin = row.Get("path").Text, row.Get("home").Text, Origin{Kind(row.Get("kind").Text), row.Get("folder").Text}
		f.Mode, f.Blanked = fs.FileMode(row.Get("mode").Number).Perm(), row.Get("blanked").Number != 0
	case contentTable:
		f.Content = raw.Bytes(row.Get("text").Text)
	}
}

// fileStore is a store and its own snapshot, since the files have been read already.
type fileStore Source

func (fileStore) Path() string                                     { return SourceName }
func (fileStore) Named() bool                                      { return false }
func (s fileStore) Open(context.Context) (sources.Snapshot, error) { return s, nil }
func (fileStore) Lists(sources.Form) bool                          { return true }
func (fileStore) Close() error                                     { return nil }

func (fileStore) Rest([]sources.Session) ([]raw.Row, []raw.Counter, error) { return nil, nil, nil }

// Stat does not depend on the files' order, which follows the latest activity.
func (s fileStore) Stat() sources.Stat {
	var token [sha256.Size]byte
	add := func(text string) {
		for i, b := range sha256.Sum256([]byte(text)) {
			token[i] ^= b
		}
	}
	for _, file := range s.files {
		add(raw.NewState(file.rows()).Fingerprint)
	}
	for _, path := range s.unread {
		add(path)
	}
	return sources.Stat{Exists: len(s.files)+len(s.unread) > 0 || s.anyArchived, Token: fmt.Sprintf("%x", token), Settled: true}
}

func (s fileStore) Sessions() ([]sources.Session, error) {
	var sessions []sources.Session
	add := func(path string) {
		sessions = append(sessions, sources.Session{Key: sources.Key{Form: sources.Memory, ID: path}, Handle: len(sessions)})
	}
	for _, file := range s.files {
		add(file.Path)
	}
	for _, path := range s.unread {
		add(path)
	}
	return sessions, nil
}

func (s fileStore) Read(session sources.Session) ([]raw.Row, error) {
	if session.Handle >= len(s.files) {
		return nil, errors.New("not read")
	}
	return s.files[session.Handle].rows(), nil
}
