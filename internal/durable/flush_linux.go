package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

var (
	flushFile       = (*os.File).Sync
	flushFileSystem = func(file *os.File) error { return unix.Syncfs(int(file.Fd())) }
)
