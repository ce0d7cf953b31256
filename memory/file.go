// Package memory finds the files that instruct Goose or that it remembers things in,
// keeps their versions in the archive, and puts them back.
package memory

import "io/fs"

// Kind says what a file is to Goose.
type Kind string

// The kinds of file that are backed up.
const (
	Hints  Kind = "hints"  // .goosehints, AGENTS.md or a name from CONTEXT_FILE_NAMES
	Import Kind = "import" // inlined into hints by @path
	Memory Kind = "memory" // written by the memory extension
	MOIM   Kind = "moim"   // added to every turn
	Skill  Kind = "skill"
	Agent  Kind = "agent"
	Recipe Kind = "recipe"
	Prompt Kind = "prompt"
	Nest   Kind = "nest"
)

// Origin says why a file is backed up.
type Origin struct {
	Kind Kind
	// Folder is the project folder that the file applies to, or empty if it applies everywhere.
	Folder string
}

// Scope is "global" or "project".
func (o Origin) Scope() string {
	if o.Folder == "" {
		return "global"
	}
	return "project"
}

// File is an instruction file as it may be archived.
type File struct {
	Origin
	// Path is where Goose looks for it, which may be a symbolic link.
	Path    string
	Mode    fs.FileMode
	Content []byte
	// Blanked is set if credentials were taken out of Content.
	Blanked bool
	// Home is the user's home folder on the machine that it was read on.
	Home string
	// Foreign is set if that was another machine.
	Foreign bool
}

// Skip is a file that was found and left out.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Failed is set if it should have been kept and could not be.
	Failed bool `json:"failed"`
}
