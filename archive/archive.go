// Package archive is the record: append-only logs of raw rows, one for each conversation and store.
// docs/archive-format.md describes the files.
package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hansard/internal/durable"
	"hansard/sources"
)

const (
	logSuffix    = ".jsonl.zst"
	storePrefix  = "store-"
	nameLength   = 24
	idLength     = 12
	lockInterval = 5 * time.Millisecond
)

// Archive is hansard's home folder.
type Archive struct{ Home string }

// LogID names a log. Both parts are derived, never taken from a harness.
type LogID struct{ Writer, Name string }

func (id LogID) String() string { return id.Writer + "/" + id.Name }

// IsStore tells a store's log from a conversation's.
func (id LogID) IsStore() bool { return strings.HasPrefix(id.Name, storePrefix) }

// Short is the id that people see.
func (id LogID) Short() string { return id.Name[:min(idLength, len(id.Name))] }

// Valid reports whether the id has the form that hansard derives, and so is safe in a path.
func (id LogID) Valid() bool {
	name := strings.TrimPrefix(id.Name, storePrefix)
	return isHex(id.Writer) && len(id.Writer) == writerLength && isHex(name) && len(name) == nameLength
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// StoreName derives the name of a store's log.
func StoreName(source, store string) string { return storePrefix + hashName(source, store) }

// ConversationName derives the name of a session's log. Owners count from 1; there is a
// second only if the harness reused the whole key.
func ConversationName(source, store string, key sources.Key, owner int) string {
	return hashName(source, store, string(key.Form), key.ID, key.Created, strconv.Itoa(owner))
}

func hashName(parts ...string) string {
	data := make([]byte, 0, 256)
	for _, part := range parts {
		data = append(append(strconv.AppendInt(data, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:nameLength/2])
}

func (a Archive) LogsFolder() string { return filepath.Join(a.Home, "logs") }

func (a Archive) Path(id LogID) string {
	return filepath.Join(a.LogsFolder(), id.Writer, id.Name+logSuffix)
}

// Sizes returns the size of every log of every writer.
func (a Archive) Sizes() (map[LogID]int64, error) {
	sizes := map[LogID]int64{}
	writers, err := os.ReadDir(a.LogsFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return sizes, nil
	} else if err != nil {
		return nil, err
	}
	for _, writer := range writers {
		if !writer.IsDir() {
			continue
		}
		files, err := os.ReadDir(filepath.Join(a.LogsFolder(), writer.Name()))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name, isLog := strings.CutSuffix(file.Name(), logSuffix)
			if info, err := file.Info(); err == nil && isLog && (LogID{writer.Name(), name}).Valid() {
				sizes[LogID{writer.Name(), name}] = info.Size()
			}
		}
	}
	return sizes, nil
}

// Flush makes the given logs, and their directory entries, survive a power cut.
func (a Archive) Flush(logs []LogID) error {
	if len(logs) == 0 {
		return nil
	}
	paths := make([]string, len(logs))
	for i, id := range logs {
		paths[i] = a.Path(id)
	}
	return durable.Flush(paths)
}
