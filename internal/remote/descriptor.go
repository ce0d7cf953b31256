package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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

func writeDescriptor(ctx context.Context, c *connection, k keys) error {
	text, _ := json.Marshal(descriptor{Format: format, Key: k.fingerprint()}) // a number and a string
	return c.put(ctx, descriptorName, append(text, '\n'))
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

// sampleObjects returns the first few objects of each machine.
func sampleObjects(ctx context.Context, c *connection) (samples []objectID, err error) {
	const perMachine = 4
	folders, err := c.list(ctx, machinesFolder, "")
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if machine, isFolder := strings.CutSuffix(folder, "/"); isFolder {
			ids, err := c.objects(ctx, machine, 1)
			if err != nil {
				return nil, err
			}
			samples = append(samples, ids[:min(len(ids), perMachine)]...)
		}
	}
	return samples, nil
}

// checkAgainst stands in for a lost descriptor. One that named a wrong key would lock every other machine out.
func (k keys) checkAgainst(ctx context.Context, c *connection, samples []objectID) error {
	for _, id := range samples {
		start, err := c.get(ctx, id.String(), maxHead)
		if err == nil {
			_, err = k.readManifest(id, start)
		}
		if !errors.Is(err, errAltered) {
			return err
		}
	}
	return fmt.Errorf("it has lost its %s, and its objects cannot be read in this way; add it with the key that it was started with, or with --no-encrypt if it had none", descriptorName)
}
