package archive

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hansard/internal/durable"
	"hansard/internal/links"
	"hansard/internal/machine"
)

const writerLength = 16

// The writers file has a line for each place where this home has written: an id and a hash of
// the machine and path. So a copied home gets an id of its own, and two copies never append
// to logs of one name.
func (a Archive) writersPath() string { return filepath.Join(a.Home, "writers") }

func (a Archive) place() string {
	home, _ := filepath.Abs(a.Home)
	return hashName(machine.ID(), links.Resolve(home))
}

// Writer returns the id under which this home writes on this machine, or "" if it has not yet.
func (a Archive) Writer() string {
	known, _ := os.ReadFile(a.writersPath())
	place, writer := a.place(), ""
	for line := range strings.Lines(string(known)) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[1] == place && len(fields[0]) == writerLength && isHex(fields[0]) {
			writer = fields[0]
		}
	}
	return writer
}

// EnsureWriter returns the writer id, making one and its folder if need be. The caller holds the lock.
func (a Archive) EnsureWriter() (string, error) {
	if writer := a.Writer(); writer != "" {
		return writer, os.MkdirAll(filepath.Join(a.LogsFolder(), writer), 0o700)
	}
	return a.NewWriter()
}

// NewWriter has this home write under a fresh id from now on. The caller holds the lock.
func (a Archive) NewWriter() (string, error) {
	writer := randomID()
	return writer, a.adoptWriter(writer)
}

func randomID() string {
	random := make([]byte, writerLength/2)
	_, _ = rand.Read(random) // never fails
	return hex.EncodeToString(random)
}

func (a Archive) adoptWriter(writer string) error {
	if err := os.Chmod(a.Home, 0o700); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(a.LogsFolder(), writer), 0o700); err != nil {
		return err
	}
	if err := durable.SyncDir(a.LogsFolder()); err != nil {
		return err
	}
	known, _ := os.ReadFile(a.writersPath())
	return durable.WriteFile(a.writersPath(), append(known, writer+" "+a.place()+"\n"...))
}

// Secede moves this home's logs to a new writer, because another home writes under the old one.
// Their headers still name the old one. The caller holds the lock.
func (a Archive) Secede() error {
	// The logs move first: under the old id they would pass for the other home's.
	writer := randomID()
	err := os.Rename(filepath.Join(a.LogsFolder(), a.Writer()), filepath.Join(a.LogsFolder(), writer))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return a.adoptWriter(writer)
}
