package bundle

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A format is a kind of file in which our entries stand beside other people's.
type format interface {
	has(text []byte, name string) (bool, error)
	// put adds entries, and drop takes them out; drop returns nil if nothing at all is left.
	put(text []byte, entries map[string]Extension) ([]byte, error)
	drop(text []byte, names []string) ([]byte, error)
}

// A sharedFile is one that others write too, with the entries that we want in it.
type sharedFile struct {
	key, path string
	format    format
	entries   map[string]Extension
}

func (p *planner) planShared(file sharedFile) error {
	before := p.before.Shared[file.key]
	// Goose rewrites config.yaml on meeting a new plugin: comments go, and a file that does not parse is replaced.
	gooseRewrites := file.key == configFile && !p.removing && p.before.Files == nil
	if len(file.entries)+len(before.Entries) == 0 && before.Backup == "" && !gooseRewrites {
		return nil
	}
	old, err := readFile(file.path)
	if err != nil {
		return err
	}
	if err := p.leaveForeignEntries(file, old, before); err != nil {
		return err
	}
	if p.removing {
		return p.planUndo(file, old, before)
	}
	text, err := file.updated(old, before.Entries)
	if err != nil {
		return err
	}
	now := share{sortedKeys(file.entries), before.Backup}
	_, known := p.before.Shared[file.key]
	if !known && old != nil && (!bytes.Equal(old, text) || gooseRewrites && p.target.PluginExtensions && bytes.Contains(old, []byte("#"))) {
		now.Backup = p.planBackup(file, old)
	}
	if len(now.Entries) > 0 || now.Backup != "" {
		p.now.Shared[file.key] = now
	}
	p.change(file.path, old, File{Data: text})
	return nil
}

func (p *planner) leaveForeignEntries(file sharedFile, text []byte, before share) error {
	for _, name := range sortedKeys(file.entries) {
		found, err := file.format.has(text, name)
		if err != nil {
			return err
		}
		if found && !slices.Contains(before.Entries, name) {
			p.note("kept %q in %s, which is not ours", name, file.path)
			delete(file.entries, name)
		}
	}
	return nil
}

// updated returns the file with the wanted entries in place of the earlier ones: its very bytes, if it has them.
func (f sharedFile) updated(old []byte, earlier []string) ([]byte, error) {
	tidied, err := f.format.drop(old, nil)
	if err != nil {
		return nil, err
	}
	text, err := f.format.put(old, f.entries)
	if err != nil {
		return nil, err
	}
	text, err = f.format.drop(text, slices.DeleteFunc(slices.Clone(earlier), func(name string) bool {
		_, wanted := f.entries[name]
		return wanted
	}))
	if bytes.Equal(text, tidied) {
		return old, err
	}
	return text, err
}

func (p *planner) planBackup(file sharedFile, old []byte) string {
	path := file.path + ".before-" + p.bundle.Name
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			break
		}
		path = fmt.Sprintf("%s.before-%s.%d", file.path, p.bundle.Name, n)
	}
	p.change(path, nil, File{Data: old})
	if file.key == configFile && p.target.PluginExtensions {
		p.note("Goose rewrites %s without its comments when it meets a new plugin; %s keeps them", file.path, filepath.Base(path))
	}
	return filepath.Base(path)
}

// planUndo takes our entries out. If nobody else changed the file, the backup takes its place, byte for byte.
func (p *planner) planUndo(file sharedFile, old []byte, before share) error {
	text, err := file.updated(old, before.Entries)
	if err != nil {
		return err
	}
	backupPath := filepath.Join(filepath.Dir(file.path), filepath.Base(before.Backup))
	var backup []byte
	if strings.HasPrefix(backupPath, file.path+".before-") {
		if backup, err = readFile(backupPath); err != nil {
			return err
		}
	}
	if backup == nil || !bytes.Equal(text, backup) && !bytes.Equal(text, file.roundTrip(backup, before.Entries)) {
		if p.change(file.path, old, File{Data: text}); backup != nil {
			p.note("kept %s, since %s has changed since then", backupPath, filepath.Base(file.path))
		}
		return nil
	}
	p.change(file.path, old, File{Data: backup})
	p.change(backupPath, backup, File{})
	return nil
}

// roundTrip is what adding and removing the named entries makes of a text.
func (f sharedFile) roundTrip(text []byte, names []string) []byte {
	entries := map[string]Extension{}
	for _, name := range names {
		entries[name] = Extension{Cmd: hookEnding}
	}
	added, err := f.format.put(text, entries)
	if err != nil {
		return text
	}
	removed, _ := f.format.drop(added, names)
	return removed
}
