package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hansard/internal/must"
)

func keyFiles(home string) []string { return must.Get(filepath.Glob(keyPath(home, "*"))) }

func TestAFailedAddLeavesTheKeysAsTheyWere(t *testing.T) {
	f := newFleet(t)
	laptop := f.join()
	unmounted := Place{URL: filepath.Join(t.TempDir(), "disk", "remote")}
	for name, encryption := range map[string]Encryption{
		"a new key":            {},
		"a given key":          {Key: new(must.Get(newKeys()).secret.String())},
		"another remote's key": {Key: new(f.keys.secret.String())},
	} {
		_, err := Add(t.Context(), laptop.Home, "disk", unmounted, encryption)
		must.Equal(t, name+": refused", err != nil && strings.Contains(err.Error(), "connect its disk"), true)
		must.Equal(t, name+": key files", keyFiles(laptop.Home), []string{laptop.remote.KeyFile()})
	}
}

// answerless is a bucket whose writes arrive and seem to fail.
type answerless struct{ folder }

func (b answerless) Put(ctx context.Context, name string, data []byte) error {
	return errors.Join(b.folder.Put(ctx, name, data), os.ErrDeadlineExceeded)
}

func TestAKeyStaysIfTheRemoteDependsOnIt(t *testing.T) {
	home, place, k := t.TempDir(), Place{URL: t.TempDir()}, must.Get(newKeys())
	added := Added{Remote: Remote{home: home}}
	err := added.announce(t.Context(), &connection{bucket: answerless{folder(place.URL)}}, k)
	must.Equal(t, "the error names the key file", strings.Contains(fmt.Sprint(err), keyPath(home, k.fingerprint())), true)
	must.Equal(t, "the key of a second try", must.Get(Add(t.Context(), home, "shared", place, Encryption{})).PublicKey, k.public.String())
}

func TestOnlyItsOwnKeyWritesALostDescriptorAgain(t *testing.T) {
	f := newFleet(t)
	laptop := f.join()
	laptop.chat("Apples")
	laptop.sync()
	must.Do(os.Remove(filepath.Join(f.place.URL, descriptorName)))
	before, wrong := must.ReadAll(f.place.URL), must.Get(newKeys())
	for name, encryption := range map[string]Encryption{
		"no key":           {},
		"no encryption":    {None: true},
		"wrong key":        {Key: new(wrong.secret.String())},
		"wrong public key": {PublicKey: new(wrong.public.String())},
	} {
		home := t.TempDir()
		_, err := Add(t.Context(), home, "shared", f.place, encryption)
		must.Equal(t, name+": refused", err != nil, true)
		must.Equal(t, name+": the remote", must.ReadAll(f.place.URL), before)
		must.Empty(t, name+": key files", keyFiles(home))
	}
	server := f.join()
	server.sync()
	server.sameLogs(laptop)
	laptop.sync()
}

func TestAKeyFileReadsHoweverItWasSaved(t *testing.T) {
	k := must.Get(newKeys())
	text := "# a comment\r\n" + k.secret.String() + "\r\n"
	for name, saved := range map[string]string{
		"CRLF":   text,
		"BOM":    "\ufeff" + text,
		"UTF-16": must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	} {
		must.Equal(t, name, must.Get(parseKey(saved)).fingerprint(), k.fingerprint())
	}
}
