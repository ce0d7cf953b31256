// Package config finds hansard's home and keeps what is stored there beside
// the archive: the person's settings and the places that commands have seen.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// Home is the absolute path of the folder that holds everything hansard writes. It may not exist yet.
func Home() (string, error) {
	if home := os.Getenv("HANSARD_HOME"); home != "" {
		return Absolute(home)
	}
	data, err := userDataDir()
	if err != nil {
		return "", fmt.Errorf("no folder for the archive: %w; set HANSARD_HOME", err)
	}
	return filepath.Join(data, "hansard"), nil
}

func userDataDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam.
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	return Absolute("~/.local/share")
}

// Absolute expands a leading ~ and returns a clean absolute path.
func Absolute(path string) (string, error) {
	if !startsAtUserHome(path) {
		return filepath.Abs(path)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, path[1:]), nil
}

func startsAtUserHome(path string) bool {
	return path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")
}

// Within reports whether path is folder or lies below it. Both must be absolute.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// exclusively runs a read-modify-write of one of this package's files, one process at a time.
func exclusively(home string, change func() error) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(home, "config.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()
	return change()
}
