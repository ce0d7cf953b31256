package mcp

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"hansard/internal/conversation"
	"hansard/internal/query"
)

// maxCitations is how many of a session's calls are cited for a file.
const maxCitations = 5

type blameInput struct {
	File   string `json:"file,omitempty" jsonschema:"a whole path, or its last parts"`
	Commit string `json:"commit,omitempty" jsonschema:"a git hash of any length"`
	paging
}

func (c *caller) blame(ctx context.Context, in blameInput, out *answer) error {
	if in.File == "" && in.Commit == "" {
		return errors.New("give a file or a commit")
	}
	if in.File = filepath.ToSlash(in.File); strings.HasPrefix(in.File, "./") || strings.HasPrefix(in.File, "../") {
		in.File = filepath.ToSlash(filepath.Join(c.folder, in.File))
	}
	in.Commit = strings.ToLower(in.Commit)
	return c.each(ctx, query.Filter{File: in.File, Commit: in.Commit}, in.paging, out, func(found query.Conversation) error {
		transcript, err := c.Archive.Open(ctx, found.ID, query.Version{})
		if err != nil {
			return err
		}
		defer transcript.Close()
		in.cite(transcript, out)
		return nil
	})
}

func (in blameInput) cite(transcript *query.Transcript, out *answer) {
	cited := 0
	for message := range transcript.Each(0, len(transcript.Entries)) {
		for _, block := range message.Blocks {
			verb, object := in.deed(transcript.Folder, block.Call)
			if verb == "" {
				continue
			}
			if cited++; cited > maxCitations {
				out.linef("and later messages")
				return
			}
			out.linef("revision %d, message %d: %s %q", message.Revision, message.Number, verb, short(object))
		}
	}
}

// deed says what a call did to the file or the commit that is asked about, if anything.
func (in blameInput) deed(folder string, call *conversation.Call) (verb, object string) {
	if call == nil {
		return "", ""
	}
	if in.File != "" && call.File != nil && !call.Failed() {
		path := conversation.ResolvePath(folder, call.File.Path)
		if plain := strings.ReplaceAll(path, `\`, "/"); plain == in.File || strings.HasSuffix(plain, "/"+in.File) {
			return string(call.File.Action), path
		}
	}
	if in.Commit != "" && call.Command != "" && call.Result != nil {
		for _, commit := range call.Result.Commits {
			if strings.HasPrefix(commit.Hash, in.Commit) || strings.HasPrefix(in.Commit, commit.Hash) {
				return "commit " + commit.Hash, commit.Subject
			}
		}
	}
	return "", ""
}
