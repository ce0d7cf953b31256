package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
