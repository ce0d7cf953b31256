package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const (
	receiptFile = ".receipt.json"
	hooksFile   = "hooks/hooks.json"
	serversFile = ".mcp.json"
	configFile  = "config.yaml"
)

// A receipt, in the plugin's folder, says what is ours to change or remove.
type receipt struct {
	Files   map[string]string `json:"files"` // SHA-256 as installed, by path in the bundle
	Shared  map[string]share  `json:"shared"`
	Folders []string          `json:"folders"`
}

// A share is our part in a file that others write too.
type share struct {
	Entries []string `json:"entries,omitempty"`
	Backup  string   `json:"backup,omitempty"` // the name of a copy beside it, from before our first change
}

// A planner takes a target from what its receipt lists to what the bundle holds. Removal is an empty bundle.
type planner struct {
	Plan
	bundle      *Bundle
	target      Target
	plugin      string
	removing    bool
	before, now receipt
}

// Install plans to install b, or to bring an earlier installation of it up to date.
func Install(b *Bundle, target Target) (*Plan, error) {
	return (&planner{bundle: b, target: target}).plan()
}

// Uninstall plans to undo what installing the named bundle did.
func Uninstall(name string, target Target) (*Plan, error) {
	return (&planner{bundle: &Bundle{Name: name}, target: target, removing: true}).plan()
}

func (p *planner) plan() (*Plan, error) {
	p.Plan = Plan{Changes: []Change{}, Runs: []string{}, Notes: []string{}}
	p.plugin = p.target.Plugin(p.bundle.Name)
	p.now = receipt{Files: map[string]string{}, Shared: map[string]share{}}
	path := filepath.Join(p.plugin, receiptFile)
	old, err := readFile(path)
	if err == nil && old != nil {
		err = json.Unmarshal(old, &p.before)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; delete the plugin's folder and install it again", path, err)
	}
	if err := p.planFiles(); err != nil {
		return nil, err
	}
	if err := p.planEntries(); err != nil {
		return nil, err
	}
	p.planReceipt(path, old)
	return &p.Plan, nil
}

// planReceipt writes the receipt first or removes it last, so that a run that was cut short can be repeated.
func (p *planner) planReceipt(path string, old []byte) {
	p.folders = p.before.Folders
	if p.removing {
		p.change(path, old, File{})
		return
	}
	p.now.Folders = append(missingFolders(path), p.before.Folders...)
	for _, change := range p.Changes {
		p.now.Folders = append(p.now.Folders, missingFolders(change.Path)...)
	}
	for name := range p.now.Files {
		p.now.Folders = append(p.now.Folders, p.foldersOf(name)...)
	}
	p.now.Folders = slices.Compact(slices.Sorted(slices.Values(p.now.Folders)))
	rest := p.Changes
	p.Changes = []Change{}
	p.change(path, old, File{Data: encodeJSON(p.now)})
	p.Changes = append(p.Changes, rest...)
}

// foldersOf lists the plugin's folders that hold a file of the bundle, whoever made them.
func (p *planner) foldersOf(name string) (folders []string) {
	for name != "." && !strings.HasPrefix(name, agentsFolder+"/") {
		name = filepath.Dir(name)
		folders = append(folders, filepath.Join(p.plugin, name))
	}
	return folders
}

func (p *planner) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (p *planner) planFiles() error {
	names := append(sortedKeys(p.bundle.Files), sortedKeys(p.before.Files)...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := p.planFile(name); err != nil {
			return err
		}
	}
	for _, name := range p.bundle.Ignored {
		p.note("%s is not part of a bundle, and is left out", name)
	}
	return nil
}

func (p *planner) planFile(name string) error {
	if !filepath.IsLocal(name) || name != filepath.ToSlash(filepath.Clean(name)) {
		return fmt.Errorf("%s lists %q, which is outside the plugin", filepath.Join(p.plugin, receiptFile), name)
	}
	path, file := filepath.Join(p.plugin, name), p.bundle.Files[name]
	if profile, ok := strings.CutPrefix(name, agentsFolder+"/"); ok {
		path = filepath.Join(p.target.Agents, profile) // Goose does not read a plugin's agents
	}
	old, err := readFile(path)
	if err != nil {
		return err
	}
	installed, ours := p.before.Files[name]
	switch {
	// An equal file may be the person's own, unless it is one of hansard's, which `memory restore` brings without a receipt.
	case old != nil && !ours && bytes.Equal(old, file.Data) && p.bundle.Name != BuiltinName:
	case old != nil && digest(old) != installed && !bytes.Equal(old, file.Data):
		p.note("kept %s, which holds changes that are not ours", path)
		if ours && file.Data != nil {
			p.now.Files[name] = installed
		}
	default:
		if p.change(path, old, file); file.Data != nil {
			p.now.Files[name] = digest(file.Data)
		}
	}
	if file.Executable {
		p.Runs = append(p.Runs, "script: "+path)
	}
	return nil
}

func (p *planner) planEntries() error {
	hooks, servers, configured := map[string]Extension{}, map[string]Extension{}, map[string]Extension{}
	if p.bundle.hook != "" {
		p.Runs = append(p.Runs, "hook: "+p.bundle.hook)
		for _, event := range hookEvents {
			hooks[event] = Extension{Cmd: p.bundle.hook}
		}
	}
	for _, name := range sortedKeys(p.bundle.Extensions) {
		e := p.bundle.Extensions[name].at(p.plugin)
		switch {
		case p.target.PluginExtensions && e.Type == stdio && len(e.EnvKeys) == 0 && (e.Timeout == 0 || e.Timeout == defaultTimeout):
			servers[name] = e
		case p.target.Project:
			p.note("left out the extension %s: this Goose takes it only from %s, which serves every project; use --scope user", name, p.target.Config)
			continue
		default:
			configured[p.bundle.Name+"_"+name] = e // its tools get the names that a plugin's would
		}
		p.Runs = append(p.Runs, fmt.Sprintf("extension %s: %s", name, e))
	}
	for _, file := range []sharedFile{
		{configFile, p.target.Config, configFormat{}, configured},
		{serversFile, filepath.Join(p.plugin, serversFile), serversFormat{}, servers},
		{hooksFile, filepath.Join(p.plugin, hooksFile), hooksFormat{}, hooks},
	} {
		if err := p.planShared(file); err != nil {
			return fmt.Errorf("%s: %w; mend it and try again", file.path, err)
		}
	}
	return nil
}

// defaultTimeout is Goose's, in seconds. A plugin's .mcp.json can set no other.
const defaultTimeout = 300
