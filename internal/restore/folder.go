package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"hansard/internal/durable"
)

// fillFolder has write make files aside, then moves them all into folder or none. It returns their names.
func fillFolder(folder string, occupied []string, write func(staging string) error) (names []string, err error) {
	for _, name := range occupied {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return nil, existsError(filepath.Join(folder, name))
		}
	}
	made := missingFolders(folder)
	defer func() {
		for i := 0; err != nil && i < len(made); i++ {
			_ = os.Remove(made[i])
		}
	}()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	staging, err := os.MkdirTemp(folder, ".hansard-restore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(staging)
	if err := write(staging); err != nil {
		return nil, fmt.Errorf("nothing was restored to %s: %w", folder, err)
	}
	return moveAll(staging, folder)
}

func existsError(path string) error {
	return fmt.Errorf("%s exists, and a restore never overwrites: give --to an empty or new folder", path)
}

// missingFolders lists what MkdirAll would make, deepest first.
func missingFolders(folder string) (missing []string) {
	for folder = filepath.Clean(folder); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, folder)
	}
	return missing
}

func moveAll(from, to string) ([]string, error) {
	entries, err := os.ReadDir(from)
	names, paths := make([]string, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		names[i], paths[i] = entry.Name(), filepath.Join(from, entry.Name())
	}
	if err != nil || len(names) == 0 {
		return names, err
	}
	moved := 0
	for err = durable.Flush(paths); err == nil && moved < len(names); {
		if err = moveNew(paths[moved], filepath.Join(to, names[moved])); err == nil {
			moved++
		}
	}
	if err == nil {
		err = durable.SyncDir(to)
	}
	for i := 0; err != nil && i < moved; i++ {
		_ = os.Remove(filepath.Join(to, names[i]))
	}
	return names, err
}

// moveNew claims the name first, since a rename would replace a file that appeared meanwhile.
func moveNew(from, to string) error {
	claim, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return existsError(to)
	} else if err != nil {
		return err
	}
	if err = errors.Join(claim.Close(), durable.Check(to)); err == nil {
		err = os.Rename(from, to)
	}
	if err != nil {
		_ = os.Remove(to)
	}
	return err
}
