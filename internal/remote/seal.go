package remote

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
)

// maxNote bounds a manifest or a tombstone, unpacked.
const maxNote = 64 << 20

// The options are constants, so neither constructor can fail.
var (
	noteEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<16))
		return encoder
	})
	noteDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxNote))
		return decoder
	})
)

// sealNote encrypts a manifest or a tombstone, with the public key as the passphrase. They hold
// only hashes and numbers, and a machine that cannot read conversations must still learn what it
// has sent and what to forget. A passphrase of 256 random bits needs no stretching.
func (k keys) sealNote(text []byte) ([]byte, error) {
	if len(text) > maxNote {
		return nil, fmt.Errorf("a tombstone of %d bytes is past the limit of %d for a remote", len(text), maxNote)
	}
	packed := noteEncoder().EncodeAll(text, nil)
	if k.public == nil {
		return packed, nil
	}
	recipient, err := age.NewScryptRecipient(k.public.String())
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(1)
	var sealed bytes.Buffer
	err = encrypt(&sealed, recipient, packed)
	return sealed.Bytes(), err
}

func (k keys) openNote(sealed []byte) ([]byte, error) {
	if k.public != nil {
		identity, err := age.NewScryptIdentity(k.public.String())
		if err != nil {
			return nil, err
		}
		identity.SetMaxWorkFactor(1)
		if sealed, err = decrypt(sealed, identity); err != nil {
			return nil, err
		}
	}
	text, err := noteDecoder().DecodeAll(sealed, nil)
	if err != nil {
		return nil, alteredf("it cannot be unpacked")
	}
	return text, nil
}

func encrypt(out io.Writer, to age.Recipient, texts ...[]byte) error {
	writer, err := age.Encrypt(out, to)
	if err != nil {
		return err
	}
	for _, text := range texts {
		if _, err := writer.Write(text); err != nil {
			return err
		}
	}
	return writer.Close()
}

func decrypt(sealed []byte, identity age.Identity) ([]byte, error) {
	text := bytes.NewBuffer(make([]byte, 0, len(sealed)+bytes.MinRead))
	reader, err := age.Decrypt(bytes.NewReader(sealed), identity)
	if err == nil {
		_, err = text.ReadFrom(reader)
	}
	if err != nil {
		return nil, alteredf("it cannot be decrypted with this remote's key")
	}
	return text.Bytes(), nil
}
