package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hansard/internal/durable"
)

// keys are what a machine has of a remote's key: both halves, the public one, or none if the remote is not encrypted.
type keys struct {
	public publicKey
	secret secretKey
}

// Keys are age's X25519 or post-quantum ones.
type (
	publicKey interface {
		age.Recipient
		fmt.Stringer
	}
	secretKey interface {
		age.Identity
		fmt.Stringer
	}
)

func newKeys() (keys, error) {
	//nolint:staticcheck // A post-quantum public key is 2,000 characters to paste, and age before 1.3 cannot read its objects.
	secret, err := age.GenerateX25519Identity()
	if err != nil {
		return keys{}, err
	}
	return keys{public: secret.Recipient(), secret: secret}, nil
}

func (k keys) canRead() bool { return k.public == nil || k.secret != nil }

// fingerprint lets a remote say which key it needs. The public key itself would let whoever can write there add to the archive.
func (k keys) fingerprint() string {
	if k.public == nil {
		return ""
	}
	sum := sha256.Sum256([]byte(k.public.String()))
	return hex.EncodeToString(sum[:fingerprintLength/2])
}

const fingerprintLength = 16

// keyPath lies outside the remote's own folder, because removing a remote must not destroy the only way to read it.
func keyPath(home, fingerprint string) string { return filepath.Join(home, "keys", fingerprint+".txt") }

// parseKey takes the text of a key file. Its errors never quote it.
func parseKey(text string) (keys, error) {
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text) // what cannot be decoded is no key
	identities, _ := age.ParseIdentities(strings.NewReader(strings.TrimSpace(text)))
	if len(identities) == 1 {
		switch secret := identities[0].(type) {
		case *age.X25519Identity:
			return keys{public: secret.Recipient(), secret: secret}, nil
		case *age.HybridIdentity:
			return keys{public: secret.Recipient(), secret: secret}, nil
		}
	}
	return keys{}, errors.New("that is not a key: a key file has one line that starts with AGE-SECRET-KEY-")
}

func parsePublicKey(text string) (keys, error) {
	//nolint:staticcheck // It takes both kinds, and newKeys says why X25519 is one.
	if recipients, _ := age.ParseRecipients(strings.NewReader(strings.TrimSpace(text))); len(recipients) == 1 {
		if public, ok := recipients[0].(publicKey); ok {
			return keys{public: public}, nil
		}
	}
	return keys{}, errors.New("that is not a public key: it starts with age1, and `hansard remote list` shows it on a machine that has joined")
}

func loadKey(path string) (keys, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return keys{}, fmt.Errorf("%w; put the key file back from where you keep it", err)
	}
	k, err := parseKey(string(text))
	if err != nil {
		return keys{}, fmt.Errorf("%s: %w", path, err)
	}
	return k, nil
}

// save writes the key as age-keygen does, if this machine has its secret half.
func (k keys) save(home string) error {
	if k.secret == nil {
		return nil
	}
	path := keyPath(home, k.fingerprint())
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), durable.SyncDir(home)); err != nil {
		return err
	}
	return durable.WriteFile(path, fmt.Appendf(nil, "# The key to a hansard remote. Without it the remote cannot be read.\n# public key: %s\n%s\n", k.public, k.secret))
}
