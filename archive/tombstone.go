package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hansard/internal/blank"
	"hansard/internal/durable"
)

const tombstoneSuffix = ".json"

// Tombstone says, in hashes alone, what one forget removed. docs/safety.md defines it.
type Tombstone struct {
	Format int `json:"format"`
	// Logs are removed, each given as writer/name.
	Logs []string `json:"logs,omitempty"`
	// Keys, made by TombstoneKey, recognise other copies of the conversations, and their rows in other tables.
	Keys []string `json:"keys,omitempty"`
	// Text is blanked wherever it stands.
	Text []blank.Secret `json:"text,omitempty"`
}

// TombstoneKey hashes the parts of a key.
func TombstoneKey(parts ...string) string { return hashName(parts...) }

// Encode returns the tombstone's file. Equal tombstones give equal bytes.
func (t Tombstone) Encode() []byte {
	t.Format = Format
	t.Logs, t.Keys = slices.Compact(slices.Sorted(slices.Values(t.Logs))), slices.Compact(slices.Sorted(slices.Values(t.Keys)))
	data, _ := json.Marshal(t) // plain strings and numbers
	return append(data, '\n')
}

// TombstoneID names a tombstone's file by its bytes, so a set of them is the same on every machine.
func TombstoneID(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:nameLength/2])
}

func parseTombstone(data []byte) (t Tombstone, err error) {
	err = json.Unmarshal(data, &t)
	if t.Format > Format {
		return t, &NewerFormatError{Path: "a tombstone", Format: t.Format}
	}
	if err != nil || t.Format < 1 || slices.ContainsFunc(t.Text, func(s blank.Secret) bool { return !s.Valid() }) {
		return t, errors.New("not a tombstone")
	}
	return t, nil
}

// Tombstones is all that an archive has been told to forget. It serves any number of goroutines.
type Tombstones struct {
	// Files has each tombstone's bytes by its id.
	Files      map[string][]byte
	Blanker    blank.Blanker
	logs, keys map[string]bool
}

// HasLog reports whether a log is forgotten. A store's log never is.
func (t *Tombstones) HasLog(id LogID) bool {
	return len(t.logs) > 0 && !id.IsStore() && t.logs[id.String()]
}

// HasKey reports whether a tombstone has the key with these parts.
func (t *Tombstones) HasKey(parts ...string) bool {
	return len(t.keys) > 0 && t.keys[TombstoneKey(parts...)]
}

// Add takes a tombstone into the set, without storing it.
func (t *Tombstones) Add(data []byte) error {
	tombstone, err := parseTombstone(data)
	if err != nil {
		return err
	}
	if t.Files == nil {
		t.Files, t.logs, t.keys = map[string][]byte{}, map[string]bool{}, map[string]bool{}
	}
	t.Files[TombstoneID(data)] = data
	for _, log := range tombstone.Logs {
		t.logs[log] = true
	}
	for _, key := range tombstone.Keys {
		t.keys[key] = true
	}
	t.Blanker.Add(tombstone.Text)
	return nil
}

func (a Archive) tombstonesFolder() string { return filepath.Join(a.Home, "tombstones") }

// Tombstones always returns the ones that can be read, and an error if any cannot.
func (a Archive) Tombstones() (*Tombstones, error) {
	all := &Tombstones{}
	files, faults := os.ReadDir(a.tombstonesFolder())
	if errors.Is(faults, fs.ErrNotExist) {
		return all, nil
	}
	for _, file := range files {
		id, isTombstone := strings.CutSuffix(file.Name(), tombstoneSuffix)
		if !isTombstone || len(id) != nameLength || !isHex(id) {
			continue
		}
		path := filepath.Join(a.tombstonesFolder(), file.Name())
		data, err := os.ReadFile(path)
		if err == nil && TombstoneID(data) != id {
			err = errors.New("it is damaged; put back a copy, or delete it and forget the same again")
		} else if err == nil {
			err = all.Add(data)
		}
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("tombstone %s: %w", path, err))
		}
	}
	return all, faults
}

// AddTombstone stores a tombstone, this machine's or another's, unless it is there already.
// The next catch-up applies it. The caller holds the lock.
func (a Archive) AddTombstone(data []byte) error {
	if _, err := parseTombstone(data); err != nil {
		return err
	}
	path := filepath.Join(a.tombstonesFolder(), TombstoneID(data)+tombstoneSuffix)
	if stored, err := os.ReadFile(path); err == nil && slices.Equal(stored, data) {
		return nil
	}
	if err := errors.Join(durable.Check(path), os.MkdirAll(a.tombstonesFolder(), 0o700)); err != nil {
		return err
	}
	if err := a.SetForgetting(); err != nil {
		return err
	}
	return durable.WriteFile(path, data)
}
