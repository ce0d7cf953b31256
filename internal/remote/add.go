package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Encryption says which key a remote is added with. The zero value makes one for a new remote, and
// looks among the home's keys for an existing remote's.
type Encryption struct {
	// Key is the text of a key file.
	Key       *string
	PublicKey *string
	None      bool
}

// Added says what Add found and did.
type Added struct {
	Remote
	// Joined is set if there was an archive already.
	Joined bool `json:"joined"`
	// NewKey is set if the key was made now, and so exists nowhere else.
	NewKey bool `json:"new_key"`
}

// Add starts a remote, or joins the one that is there. place must have passed Clean.
func Add(ctx context.Context, home, name string, place Place, encryption Encryption) (Added, error) {
	added := Added{Remote: Remote{Name: name, Place: place, home: home}}
	if err := CheckName(name); err != nil {
		return added, err
	} else if _, err := existing(home, name); err == nil {
		return added, fmt.Errorf("there is a remote %q already; choose another name, or run `hansard remote remove %s`", name, name)
	}
	k, err := encryption.keys()
	if err != nil {
		return added, err
	}
	if k, err = added.meet(ctx, k, encryption.None); err != nil {
		return added, fmt.Errorf("%s: %w", place.URL, err)
	}
	if added.PushOnly = !k.canRead(); k.public != nil {
		added.PublicKey = k.public.String()
	}
	if err := errors.Join(os.MkdirAll(Folder(home), 0o700), added.removeFiles(journalSuffix, statusSuffix)); err != nil {
		return added, err
	}
	if err := writeJSON(added.path(settingsSuffix), added.Remote); err != nil {
		return added, err
	}
	return added, SetDue(home)
}

func (e Encryption) keys() (keys, error) {
	if e.Key != nil {
		return parseKey(*e.Key)
	} else if e.PublicKey != nil {
		return parsePublicKey(*e.PublicKey)
	}
	return keys{}, nil
}

// meet settles the key with the remote, and saves it.
func (a *Added) meet(ctx context.Context, k keys, plain bool) (keys, error) {
	c, err := connect(ctx, a.Place)
	if err != nil {
		return k, err
	}
	found, err := readDescriptor(ctx, c)
	if errors.Is(err, fs.ErrNotExist) {
		return a.start(ctx, c, k, plain)
	} else if err != nil {
		return k, err
	}
	a.Joined = true
	if k.public == nil && !plain {
		k, _ = loadKey(keyPath(a.home, found.Key)) // without it, admit says what to do
	}
	if err := found.admit(k); err != nil {
		return k, err
	}
	return k, k.save(a.home)
}

// start writes the descriptor of a new remote, or of one that has lost it.
func (a *Added) start(ctx context.Context, c *connection, k keys, plain bool) (keys, error) {
	samples, err := sampleObjects(ctx, c)
	if err != nil {
		return k, err
	}
	switch a.Joined, a.NewKey = len(samples) > 0, k.public == nil && !plain; {
	case a.Joined && a.NewKey:
		err = fmt.Errorf("it holds objects but has lost its %s; add it with --key FILE, which writes that again", descriptorName)
	case a.Joined:
		err = k.checkAgainst(ctx, c, samples)
	case a.NewKey:
		k, err = newKeys()
	}
	if err != nil {
		return k, err
	}
	return k, a.announce(ctx, c, k)
}

// announce has the key on disk before the remote depends on it. A write that seems to have failed
// may have arrived, so a key goes again only once the remote is seen to be without a descriptor.
func (a *Added) announce(ctx context.Context, c *connection, k keys) error {
	path := keyPath(a.home, k.fingerprint())
	_, err := os.Stat(path)
	isFirstUse := k.secret != nil && errors.Is(err, fs.ErrNotExist)
	if err := k.save(a.home); err != nil {
		return err
	}
	if err = writeDescriptor(ctx, c, k); err == nil || !isFirstUse {
		return err
	}
	if _, fault := readDescriptor(ctx, c); errors.Is(fault, fs.ErrNotExist) {
		return errors.Join(err, os.Remove(path))
	}
	return fmt.Errorf("%w; the remote may have been started all the same, so its key stays in %s", err, path)
}
