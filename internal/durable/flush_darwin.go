package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

var (
	// Go's Sync empties the whole device's cache here. Files only go to the device, and the folder's Sync empties it once.
	flushFile       = func(file *os.File) error { return unix.Fsync(int(file.Fd())) }
	flushFileSystem func(*os.File) error
)
