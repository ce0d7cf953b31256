package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"hansard/internal/config"
)

const (
	// format is the version of the remote's layout and objects.
	format         = 1
	descriptorName = "hansard.json"
	maxDescriptor  = 4 << 10
)

// descriptor is the one object that is not encrypted. It lets a wrong key fail before anything is sent.
type descriptor struct {
	Format int `json:"format"`
	// Key is the key's fingerprint, or empty if the remote is not encrypted.
	Key string `json:"key"`
}

func readDescriptor(ctx context.Context, c *connection) (d descriptor, err error) {
	text, err := c.get(ctx, descriptorName, maxDescriptor)
	if err != nil {
		return d, err
	}
	malformed := json.Unmarshal(text, &d) != nil
	if d.Format > format {
		return d, fmt.Errorf("it has format %d, and this hansard reads up to format %d: upgrade hansard", d.Format, format)
	} else if malformed || d.Format < 1 || d.Key != "" && !isHex(d.Key, fingerprintLength) {
		return d, fmt.Errorf("its %s is altered: delete that object, and add the remote again with its key", descriptorName)
	}
	return d, nil
}

func (d descriptor) admit(k keys) error {
	switch mine := k.fingerprint(); {
	case mine == d.Key:
		return nil
	case d.Key == "":
		return errors.New("it is not encrypted; to use it as it is, add it with --no-encrypt")
	case mine == "":
		return errors.New("it is encrypted; add it with --key FILE, or with --public-key to push only")
	default:
		return fmt.Errorf("wrong key: it needs the key %s, and this is the key %s; `hansard remote list` shows the key file on a machine that has joined", d.Key, mine)
	}
}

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
	if err := found.admit(k); err != nil || k.secret == nil {
		return k, err
	}
	return k, k.save(a.home)
}

func (a *Added) start(ctx context.Context, c *connection, k keys, plain bool) (keys, error) {
	machines, err := c.list(ctx, machinesFolder, "")
	if err != nil {
		return k, err
	}
	a.Joined, a.NewKey = len(machines) > 0, k.public == nil && !plain
	if a.Joined && a.NewKey {
		return k, fmt.Errorf("it holds objects but has lost its %s; add it with --key FILE, which writes that again", descriptorName)
	} else if a.NewKey {
		if k, err = newKeys(); err != nil {
			return k, err
		}
	}
	// The key is on disk before the remote depends on it.
	if k.secret != nil {
		if err := k.save(a.home); err != nil {
			return k, err
		}
	}
	text, _ := json.Marshal(descriptor{Format: format, Key: k.fingerprint()}) // a number and a string
	return k, c.put(ctx, descriptorName, append(text, '\n'))
}

// Clean checks a place as a person gave it, and returns it as it is kept.
func (p Place) Clean(home string) (Place, error) {
	if p.ObjectSize != 0 && (p.ObjectSize < minBody || p.ObjectSize > maxBody) {
		return p, errors.New("--object-size is from 1KB to 8MiB")
	}
	if rest, isS3 := strings.CutPrefix(p.URL, s3Scheme); isS3 {
		p.URL = s3Scheme + strings.TrimRight(rest, "/")
		return p, p.checkS3(strings.TrimRight(rest, "/"))
	}
	if p.URL == "" || strings.Contains(p.URL, "://") {
		return p, errors.New("a remote is s3://BUCKET/PREFIX or a folder; a service's address goes in --endpoint")
	} else if p.Endpoint+p.Region+p.Profile != "" {
		return p, errors.New("--endpoint, --region and --profile are for s3:// remotes, not for a folder")
	}
	var err error
	if p.URL, err = config.Absolute(p.URL); err == nil && config.Within(home, p.URL) {
		err = fmt.Errorf("%s lies inside the archive; choose a folder on another disk", p.URL)
	}
	return p, err
}

func (p Place) checkS3(path string) error {
	const noCredentials = "credentials do not belong in an address: they come from the AWS environment variables or ~/.aws"
	bucket, _, _ := strings.Cut(path, "/")
	if strings.ContainsAny(bucket, "@:") {
		return errors.New("s3:// is followed by a bucket's name alone; a host goes in --endpoint, and " + noCredentials)
	} else if !fs.ValidPath(path) || path == "." {
		return fmt.Errorf("%q is not of the form s3://BUCKET/PREFIX", p.URL)
	} else if p.Endpoint == "" {
		return nil
	}
	endpoint, err := url.Parse(p.Endpoint)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return errors.New("--endpoint is an address such as https://s3.example.com")
	} else if endpoint.User != nil || endpoint.RawQuery != "" {
		return errors.New(noCredentials)
	}
	return nil
}

func isHex(text string, length int) bool {
	return len(text) == length && strings.Trim(text, "0123456789abcdef") == ""
}
