package must

import (
	"io/fs"
	"os"
	"path/filepath"
)

func Read(path string) string { return string(Get(os.ReadFile(path))) }

// Write makes the file's folder too.
func Write(path, text string) {
	Do(os.MkdirAll(filepath.Dir(path), 0o700))
	Do(os.WriteFile(path, []byte(text), 0o600))
}

// ReadAll returns the content of each file in and below dir, by its relative path with slashes.
func ReadAll(dir string) map[string]string {
	files := map[string]string{}
	Do(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = Read(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// Flip inverts one byte of a file. A negative offset counts from the end.
func Flip(path string, offset int) {
	data := Get(os.ReadFile(path))
	data[(offset+len(data))%len(data)] ^= 0xff
	Do(os.WriteFile(path, data, 0o600))
}
