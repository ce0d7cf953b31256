// Package durable holds the routines that make writes survive a crash.
package durable

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// TempPattern matches the files that a killed WriteFile leaves behind.
const TempPattern = ".hansard-*.tmp"

// WriteFile replaces path with data, readable by its owner only. After a crash
// the file holds either its old content or all of the new.
func WriteFile(path string, data []byte) error {
	return WriteFileMode(path, data, 0o600)
}

// WriteFileMode is WriteFile for a file that belongs to someone else, whose permissions are kept.
func WriteFileMode(path string, data []byte, mode os.FileMode) error {
	dir := filepath.Dir(path)
	temp, err := os.CreateTemp(dir, TempPattern)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return err
	}
	return SyncDir(dir)
}

// SyncDir flushes a folder, so that the files created, renamed or removed in it stay so.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot flush a folder, and journals its entries.
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
