//go:build !linux && !darwin

package durable

import "os"

var (
	flushFile       = (*os.File).Sync
	flushFileSystem func(*os.File) error
)
