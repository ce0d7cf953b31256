package index

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Folder is where a home keeps its shards.
func Folder(home string) string { return filepath.Join(home, "index") }

// Shard is a Bleve index that is written once and never changed, so readers need no lock.
type Shard struct {
	Name string
	// Text is the bytes indexed. Size and Checksum are those of its files.
	Text, Size int64
	Checksum   uint32
}

// measure returns the size of a shard's files and, if asked, their checksum.
func measure(path string, withChecksum bool) (size int64, checksum uint32, err error) {
	files, err := os.ReadDir(path)
	sum := crc32.NewIEEE()
	for _, file := range files {
		info, err := file.Info()
		if err == nil && withChecksum {
			err = copyInto(sum, filepath.Join(path, file.Name()))
		}
		if err != nil {
			return 0, 0, err
		}
		size += info.Size()
	}
	return size, sum.Sum32(), err
}

func copyInto(sum io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(sum, file)
	return err
}

// Check compares a shard's files with what was written: by size, or if thorough by checksum too.
func (s Shard) Check(home string, thorough bool) error {
	size, checksum, err := measure(filepath.Join(Folder(home), s.Name), thorough)
	if err != nil || size != s.Size || thorough && checksum != s.Checksum {
		return fmt.Errorf("%w: shard %s is missing or altered", ErrUnusable, s.Name)
	}
	return nil
}

// RemoveOthers deletes everything in the index but the given shards: replaced ones, and what an
// interrupted run left. The caller holds the archive's lock.
func RemoveOthers(home string, keep []Shard) error {
	entries, err := os.ReadDir(Folder(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !slices.ContainsFunc(keep, func(s Shard) bool { return s.Name == entry.Name() }) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(Folder(home), entry.Name())))
		}
	}
	return err
}
