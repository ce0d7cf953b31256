// Package remote keeps one archive across machines, through an S3 bucket or a folder.
// docs/sync.md describes the objects and the order of the steps.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"hansard/internal/durable"
)

// Remote is a remote as one home knows it.
type Remote struct {
	Name string `json:"name"`
	Place
	// PublicKey is empty if the remote is not encrypted.
	PublicKey string `json:"public_key"`
	// PushOnly is set if this home has the public key alone.
	PushOnly bool `json:"push_only"`

	home string
}

// Folder holds a home's remotes: for each, NAME.json and what else starts with its name.
func Folder(home string) string { return filepath.Join(home, "remotes") }

// DuePath is the file that SetDue writes, for a watcher to follow.
func DuePath(home string) string { return filepath.Join(Folder(home), "due") }

// SetDue has a running watcher sync soon. The home must have a remote.
func SetDue(home string) error {
	return durable.WriteFile(DuePath(home), []byte(time.Now().UTC().Format(time.RFC3339Nano)))
}

const settingsSuffix = ".json"

func (r Remote) path(suffix string) string { return filepath.Join(Folder(r.home), r.Name+suffix) }

// List returns a home's remotes in order of name.
func List(home string) ([]Remote, error) {
	files, err := os.ReadDir(Folder(home))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	remotes := []Remote{}
	for _, file := range files {
		if name, isSettings := strings.CutSuffix(file.Name(), settingsSuffix); isSettings && CheckName(name) == nil {
			remote, err := Find(home, name)
			if err != nil {
				return nil, err
			}
			remotes = append(remotes, remote)
		}
	}
	return remotes, nil
}

// Find returns the remote of that name.
func Find(home, name string) (Remote, error) {
	r, err := existing(home, name)
	if err != nil {
		return r, err
	}
	text, err := os.ReadFile(r.path(settingsSuffix))
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if r.Name = name; err != nil {
		return r, fmt.Errorf("%s: %w; run `hansard remote remove %s` and add it again", r.path(settingsSuffix), err, name)
	}
	return r, nil
}

func existing(home, name string) (Remote, error) {
	r := Remote{Name: name, home: home}
	if _, err := os.Stat(r.path(settingsSuffix)); errors.Is(err, fs.ErrNotExist) || CheckName(name) != nil {
		return r, fmt.Errorf("there is no remote %q; `hansard remote list` shows those there are", name)
	}
	return r, nil
}

// CheckName refuses a name that could not be that of a file on every system.
func CheckName(name string) error {
	const allowed, longest = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", 64
	if name == "" || len(name) > longest || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("%q cannot name a remote: use up to %d letters, digits, - and _", name, longest)
	}
	return nil
}

// Remove has the home stop using a remote. The objects, what was pulled and the key all stay.
func Remove(ctx context.Context, home, name string) error {
	r, err := existing(home, name)
	if err != nil {
		return err
	}
	unlock, err := r.lock(ctx, nil)
	if err != nil {
		return err
	}
	defer unlock()
	return r.removeFiles(settingsSuffix, journalSuffix, statusSuffix)
}

func (r Remote) removeFiles(suffixes ...string) error {
	for _, suffix := range suffixes {
		if err := os.Remove(r.path(suffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// lock lets one process at a time use the remote. It is not the archive's lock, so no import waits for it.
func (r Remote) lock(ctx context.Context, waiting func()) (unlock func(), err error) {
	lock := flock.New(r.path(".lock"))
	taken, err := lock.TryLock()
	if !taken && err == nil {
		if waiting != nil {
			waiting()
		}
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	return func() { _ = lock.Close() }, err
}

// KeyFile is where this home keeps the remote's key, or "" if it has none.
func (r Remote) KeyFile() string {
	k, err := parsePublicKey(r.PublicKey)
	if err != nil || r.PushOnly {
		return ""
	}
	return keyPath(r.home, k.fingerprint())
}

func (r Remote) keys() (keys, error) {
	if r.PublicKey == "" {
		return keys{}, nil
	} else if path := r.KeyFile(); path != "" {
		return loadKey(path)
	}
	return parsePublicKey(r.PublicKey)
}

const statusSuffix = ".status"

// Status is how a remote's syncs have gone.
type Status struct {
	// SyncedAt is the end of the last sync that met no fault.
	SyncedAt time.Time `json:"synced_at,omitzero"`
	// Fault is what the latest sync met.
	Fault string `json:"fault,omitempty"`
	// ListedAt is when every object's name was last listed.
	ListedAt time.Time `json:"listed_at,omitzero"`
}

// Status is zero for a remote that was never synced.
func (r Remote) Status() (status Status) {
	if text, err := os.ReadFile(r.path(statusSuffix)); err == nil {
		_ = json.Unmarshal(text, &status)
	}
	return status
}

func writeJSON[T Remote | Status](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return durable.WriteFile(path, append(text, '\n'))
}
