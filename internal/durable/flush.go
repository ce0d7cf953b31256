package durable

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

const (
	concurrentFlushes = 16
	// manyFiles is the count from which one flush of the whole file system is quicker, where there is one.
	manyFiles = 64
)

// Flush makes files on one file system, and their directory entries, survive a power cut.
func Flush(paths []string) error {
	if err := Check(paths[0]); err != nil {
		return err
	}
	if len(paths) >= manyFiles && flushFileSystem != nil {
		return withFile(paths[0], flushFileSystem)
	}
	var group errgroup.Group
	group.SetLimit(concurrentFlushes)
	folders := map[string]bool{}
	for _, path := range paths {
		folders[filepath.Dir(path)] = true
		group.Go(func() error { return withFile(path, flushFile) })
	}
	err := group.Wait()
	for folder := range folders {
		err = errors.Join(err, SyncDir(folder))
	}
	return err
}

func withFile(path string, use func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}
