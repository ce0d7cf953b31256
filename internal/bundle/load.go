package bundle

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxFiles = 2000
	maxBytes = 64 << 20

	extensionsFile = "extensions.yaml"
	agentsFolder   = "agents"
)

var copiedFolders = []string{agentsFolder, "skills", "bin"}

// NameOf is the name of the bundle in dir: the folder's own.
func NameOf(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	name := filepath.Base(dir)
	if err == nil && (!isName(name) || strings.HasPrefix(strings.ToLower(name)+"-", BuiltinName+"-")) {
		err = fmt.Errorf("a bundle is named after its folder, and %q will not do: use letters, digits, - and _, and do not start with %q", name, BuiltinName)
	}
	return name, err
}

func isName(name string) bool {
	return name != "" && name[0] != '.' && !strings.ContainsFunc(name, func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.", r)
	})
}

// Load reads and checks the bundle in dir.
func Load(dir string) (*Bundle, error) {
	name, err := NameOf(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: a bundle is one that holds agents/, skills/ or %s", dir, extensionsFile)
	}
	b, err := read(name, os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("bundle %s: %w", dir, err)
	}
	return b, nil
}

func read(name string, folder fs.FS) (*Bundle, error) {
	b := &Bundle{Name: name, Files: map[string]File{}, Extensions: map[string]Extension{}}
	if err := b.readFiles(folder); err != nil {
		return nil, err
	}
	if err := b.takeExtensions(); err != nil {
		return nil, fmt.Errorf("%s: %w", extensionsFile, err)
	}
	if len(b.Files)+len(b.Extensions) == 0 {
		return nil, errors.New("it has no agents/NAME.md, skills/NAME/SKILL.md or " + extensionsFile)
	}
	for _, file := range sortedKeys(b.Files) {
		if err := b.checkFile(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return b, nil
}

func (b *Bundle) readFiles(folder fs.FS) error {
	var size int64
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		top, _, _ := strings.Cut(name, "/")
		if strings.HasPrefix(entry.Name(), ".") || top != extensionsFile && !slices.Contains(copiedFolders, top) {
			return b.ignore(name, entry)
		}
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a link or a special file; a bundle holds plain files only", name)
		}
		if size += info.Size(); size > maxBytes || len(b.Files) == maxFiles {
			return fmt.Errorf("it is past the limit of %d files and %d MiB", maxFiles, maxBytes>>20)
		}
		data, err := fs.ReadFile(folder, name)
		b.Files[name] = File{data, info.Mode()&0o100 != 0}
		return err
	})
}

func (b *Bundle) ignore(name string, entry fs.DirEntry) error {
	if !slices.Contains([]string{".git", ".gitignore", ".DS_Store", "README.md", "LICENSE"}, entry.Name()) {
		b.Ignored = append(b.Ignored, name)
	}
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// checkFile refuses what Goose would pass over in silence, and saves profiles and skills as it can read them.
func (b *Bundle) checkFile(name string) error {
	parts := strings.Split(name, "/")
	switch {
	case parts[0] == agentsFolder && (len(parts) != 2 || path.Ext(name) != ".md"):
		return errors.New("an agent profile is agents/NAME.md")
	case parts[0] == "skills" && (len(parts) < 3 || b.Files["skills/"+parts[1]+"/SKILL.md"].Data == nil):
		return errors.New("a skill is a folder with a SKILL.md")
	case parts[0] == agentsFolder, len(parts) == 3 && parts[0] == "skills" && parts[2] == "SKILL.md":
		text := bytes.ReplaceAll(withoutBOM(b.Files[name].Data), []byte("\r\n"), []byte("\n"))
		b.Files[name] = File{Data: text}
		return checkFrontMatter(string(text))
	}
	return nil
}

func checkFrontMatter(text string) error {
	var fields struct{ Name string }
	if front, _, closed := strings.Cut(text, "\n---"); closed && strings.HasPrefix(text, "---\n") {
		if err := yaml.Unmarshal([]byte(front), &fields); err != nil {
			return err
		}
	}
	if fields.Name == "" {
		return errors.New("it must start with front matter that gives a name")
	}
	return nil
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

func (b *Bundle) takeExtensions() error {
	file, ok := b.Files[extensionsFile]
	if !ok {
		return nil
	}
	delete(b.Files, extensionsFile)
	var listed struct{ Extensions map[string]Extension }
	decoder := yaml.NewDecoder(bytes.NewReader(file.Data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&listed); err != nil {
		return fmt.Errorf("want an `extensions:` map as in Goose's config.yaml: %w", err)
	}
	// Here an entry that does not say is enabled, which a bool cannot tell from false.
	var switches struct {
		Extensions map[string]struct{ Enabled *bool }
	}
	_ = yaml.Unmarshal(file.Data, &switches) // has just been decoded
	for name, e := range listed.Extensions {
		if enabled := switches.Extensions[name].Enabled; enabled != nil && !*enabled {
			continue
		}
		e.Type = cmp.Or(e.Type, stdio)
		if err := e.check(name); err != nil {
			return fmt.Errorf("extension %q: %w", name, err)
		}
		b.Extensions[name] = e
	}
	return nil
}

func (e Extension) check(name string) error {
	address, err := url.Parse(e.URI)
	switch {
	case !isName(name):
		return errors.New("its name must be letters, digits, - and _")
	case e.Type != stdio && e.Type != streamableHTTP:
		return fmt.Errorf("its type is %q; use %s or %s", e.Type, stdio, streamableHTTP)
	case e.Type == stdio && (e.Cmd == "" || e.URI != ""):
		return errors.New("a stdio extension has a cmd and no uri")
	case e.Type == streamableHTTP && (e.Cmd != "" || err != nil || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("a streamable_http extension has an http or https uri and no cmd")
	}
	return nil
}
