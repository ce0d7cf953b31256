package goose

import (
	"strings"

	"hansard/internal/conversation"
)

// findCommits looks for git's own report of a commit: "[main (root-commit) c655f50] Subject".
func findCommits(output string) (commits []conversation.Commit) {
	for start := 0; ; start++ {
		offset := strings.IndexByte(output[start:], '[')
		if offset < 0 {
			return commits
		}
		if start += offset; start > 0 && output[start-1] != '\n' {
			continue
		}
		line, _, _ := strings.Cut(output[start+1:], "\n")
		inside, subject, closed := strings.Cut(line, "] ")
		space := strings.LastIndexByte(inside, ' ')
		hash := inside[space+1:]
		if !closed || space <= 0 || len(hash) < 7 || len(hash) > 64 || strings.Trim(hash, "0123456789abcdef") != "" {
			continue
		}
		branch, _, _ := strings.Cut(inside[:space], " (")
		if !strings.Contains(branch, " ") || branch == "detached HEAD" {
			commits = append(commits, conversation.Commit{
				Hash: strings.Clone(hash), Branch: strings.Clone(branch), Subject: strings.Clone(strings.TrimSpace(subject)),
			})
		}
	}
}
