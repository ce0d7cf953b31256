package remote

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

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

func (f folder) Put(ctx context.Context, name string, data []byte) error {
	if err := errors.Join(ctx.Err(), f.makeFolder(filepath.Dir(f.path(name)))); err != nil {
		return err
	}
	return durable.WriteFile(f.path(name), data)
}

// makeFolder creates nothing above the remote, where a missing folder is a disk that is not mounted.
func (f folder) makeFolder(path string) error {
	err := os.Mkdir(path, 0o700)
	if errors.Is(err, fs.ErrNotExist) && path != string(f) {
		if err = f.makeFolder(filepath.Dir(path)); err == nil {
			err = os.Mkdir(path, 0o700)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(path))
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
