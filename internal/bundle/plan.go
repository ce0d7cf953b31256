package bundle

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hansard/internal/durable"
	"hansard/internal/links"
)

// The kinds of Change.
const (
	Create = "create"
	Update = "update"
	Remove = "remove"
)

// A Plan is what an installation or a removal would do. Nothing happens before Apply.
type Plan struct {
	Changes []Change `json:"changes"`
	// Runs lists every command that the bundle lets Goose run, and every address that it lets it reach.
	Runs  []string `json:"runs"`
	Notes []string `json:"notes"`

	folders []string // made by an installation, to remove if they are empty
}

// A Change is one file to write or remove.
type Change struct {
	Action string `json:"action"`
	Path   string `json:"path"`

	file File
}

// Apply makes the changes, each one atomically.
func (p *Plan) Apply() error {
	for _, change := range p.Changes {
		if err := change.apply(); err != nil {
			return err
		}
	}
	slices.Sort(p.folders)
	for _, folder := range slices.Backward(p.folders) {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			_ = os.Remove(folder) // stays if it holds anything
		}
	}
	return nil
}

func (c Change) apply() error {
	if c.Action == Remove {
		return os.Remove(c.Path)
	}
	// A settings file is often a link into a repository of dotfiles.
	path, mode := links.Resolve(c.Path), fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if c.file.Executable {
		mode |= 0o100
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.WriteFileMode(path, c.file.Data, mode)
}

// readFile returns a file's content, or nil if there is none.
func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// change plans to take path from its old content to file's, where nil is no file.
func (p *Plan) change(path string, old []byte, file File) {
	switch {
	case old == nil && file.Data != nil:
		p.Changes = append(p.Changes, Change{Create, path, file})
	case old != nil && file.Data == nil:
		p.Changes = append(p.Changes, Change{Action: Remove, Path: path})
	case !bytes.Equal(old, file.Data), file.Executable && !isExecutable(path):
		p.Changes = append(p.Changes, Change{Update, path, file})
	}
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o100 != 0
}

// missingFolders lists the folders that writing path would make.
func missingFolders(path string) (folders []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		folders = append(folders, dir)
	}
	return folders
}
