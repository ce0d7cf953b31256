//go:build unix

package goose

import "golang.org/x/sys/unix"

// statFile includes the change time and inode, which a copy cannot carry over as it can the modification time.
func statFile(path string) (fileState, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return fileState{}, err
	}
	return fileState{size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano(), inode: stat.Ino}, nil
}
