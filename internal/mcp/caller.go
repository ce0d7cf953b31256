package mcp

import (
	"cmp"
	"os"
	"path/filepath"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hansard/internal/config"
	"hansard/internal/conversation"
	"hansard/internal/export"
	"hansard/internal/links"
	"hansard/internal/machine"
	"hansard/internal/query"
	"hansard/sources"
)

// A caller is the session behind one tool call.
type caller struct {
	Access
	session string
	folder  string
	// folderIsStored says that folder is the session's own, and not just where this process runs.
	folderIsStored bool
	project        string
	inProject      map[string]bool
}

func newCaller(access Access, meta sdk.Meta) *caller {
	session, _ := meta["agent-session-id"].(string)
	folder, _ := meta["agent-working-dir"].(string)
	here, _ := os.Getwd()
	c := &caller{
		Access: access, session: cmp.Or(session, os.Getenv("AGENT_SESSION_ID")),
		folder: cmp.Or(folder, here), folderIsStored: folder != "", inProject: map[string]bool{},
	}
	c.project = projectOf(c.folder)
	return c
}

// projectOf is a folder's git root, or else the folder alone. So a session in the home folder, even one that
// is a repository of dotfiles, does not see the projects below it.
func projectOf(folder string) string {
	if !filepath.IsAbs(folder) {
		return ""
	}
	folder = links.Resolve(filepath.Clean(folder))
	home, _ := os.UserHomeDir()
	home = links.Resolve(filepath.Clean(home))
	for dir := folder; !config.Within(dir, home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return folder
}

func (c *caller) seesFolder(folder string) bool {
	if c.All {
		return true
	}
	if _, known := c.inProject[folder]; !known {
		c.inProject[folder] = c.project != "" && projectOf(folder) == c.project
	}
	return c.inProject[folder]
}

// seesMemoryOf adds the memory files of no folder, which Goose reads in every project.
func (c *caller) seesMemoryOf(folder string) bool { return folder == "" || c.seesFolder(folder) }

// sees keeps back the answers of ask, which draw on every project, also where hansard's home lies inside this one.
func (c *caller) sees(found query.Conversation) bool {
	if c.isAsk(found) {
		return c.All
	}
	return c.seesFolder(found.Folder) || isMemory(found) && c.seesMemoryOf(found.Folder)
}

func isMemory(found query.Conversation) bool { return found.Key.Form == sources.Memory }

// is reports whether found is the calling session. Its id alone does not say: Goose reuses ids.
func (c *caller) is(found query.Conversation) bool {
	return found.SourceID == c.session && !found.RemovedAtSource && found.Machine == machine.Name() &&
		(!c.folderIsStored || found.Folder == c.folder)
}

func (c *caller) isAsk(found query.Conversation) bool {
	return c.AskFolder != "" && found.Folder == c.AskFolder
}

// ignores hides from a search what the caller has in its context already, and what only echoes the archive.
func (c *caller) ignores(found query.Conversation, entry *conversation.Entry, message *conversation.Message) bool {
	switch {
	case isMemory(found) || c.isAsk(found):
		return true
	case message == nil:
		return c.is(found)
	}
	dropOwnBlocks(message)
	export.MaskNamed(message)
	return c.is(found) && !entry.Erased && !message.OutOfContext
}
