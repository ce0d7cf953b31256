package nest

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"hansard/internal/durable"
)

//go:embed all:template
var template embed.FS

var templateFiles = []string{conventionsFile, tagsFile, topOfMindFile, hintsFile, scriptFile, hooksFile}

// Made says which of a nest's files Init wrote, and which were there already.
type Made struct {
	Dir     string   `json:"dir"`
	Created []string `json:"created"`
	Kept    []string `json:"kept"`
}

// Init makes whatever dir lacks of a nest, and never overwrites a file.
// The build-catalog script calls executable, or hansard on the PATH once that is gone.
func Init(dir, executable string) (Made, error) {
	made := Made{Dir: dir, Created: []string{}, Kept: []string{}}
	for _, folder := range append([]string{path.Dir(hooksFile)}, allFolders...) {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return made, err
		}
	}
	blanks := strings.NewReplacer(
		"{today}", time.Now().Format(time.DateOnly),
		"{hansard}", shellescape.Quote(filepath.ToSlash(executable)))
	for _, name := range templateFiles {
		text, err := template.ReadFile("template/" + name)
		if err != nil {
			return made, err
		}
		if err := made.create(name, blanks.Replace(string(text))); err != nil {
			return made, err
		}
	}
	return made, made.create(CatalogFile, renderCapped(readDocuments(dir)).text)
}

func (m *Made) create(name, text string) error {
	mode := fs.FileMode(0o600)
	if name == scriptFile {
		mode = 0o700
	}
	file, err := os.OpenFile(filepath.Join(m.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		m.Kept = append(m.Kept, name)
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, durable.Check(file.Name()), file.Close()); err != nil {
		_ = os.Remove(file.Name()) // or the next Init would keep half a file
		return err
	}
	m.Created = append(m.Created, name)
	return nil
}
