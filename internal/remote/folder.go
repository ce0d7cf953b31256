package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hansard/internal/durable"
)

// folder is a bucket in the file system.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return os.Open(f.path(name))
}

// Put makes the remote's own folder only with the first object, and nothing above it: a folder that is not there is a disk that is not mounted.
func (f folder) Put(ctx context.Context, name string, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir := string(f)
	if name == descriptorName {
		if err := makeFolder(dir); err != nil {
			return err
		}
	}
	parts := strings.Split(name, "/")
	for _, part := range parts[:len(parts)-1] {
		dir = filepath.Join(dir, part)
		if err := makeFolder(dir); err != nil {
			return err
		}
	}
	return durable.WriteFile(f.path(name), data)
}

func makeFolder(path string) error {
	switch err := os.Mkdir(path, 0o700); {
	case err == nil:
		return durable.SyncDir(filepath.Dir(path))
	case errors.Is(err, fs.ErrExist):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return errAbsent(filepath.Dir(path))
	default:
		return err
	}
}

func errAbsent(path string) error {
	return fmt.Errorf("the folder %s does not exist: connect its disk, or check the path", path)
}

// Delete also removes what killed uploads left beside the object, since that can hold the same bytes.
func (f folder) Delete(_ context.Context, name string) error {
	dir := filepath.Dir(f.path(name))
	doomed, _ := fs.Glob(os.DirFS(dir), durable.TempPattern) // the pattern is valid
	for _, file := range append(doomed, filepath.Base(f.path(name))) {
		if err := os.Remove(filepath.Join(dir, file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return durable.SyncDir(dir)
}

func (f folder) List(ctx context.Context, folder, after, _ string) (listed page, err error) {
	entries, err := os.ReadDir(f.path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return listed, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if name > after {
			listed.names = append(listed.names, name)
		}
	}
	return listed, ctx.Err()
}
