//go:build e2e

package e2e

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
	"hansard/internal/remote"
)

// fleet is the machines that share one remote.
type fleet struct {
	t                  *testing.T
	place              sharedPlace
	keyFile, publicKey string
}

type member struct {
	*realgoose.Machine
	t     *testing.T
	store *goosetest.Store
}

func (f *fleet) machine(name string) *member {
	m := &member{Machine: realgoose.New(f.t, realgoose.Reply("Go on", "Gladly.")), t: f.t}
	maps.Copy(m.Env, map[string]string{
		"HANSARD_MACHINE": name, "AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": secretKey, "AWS_EC2_METADATA_DISABLED": "true",
	})
	m.store = goosetest.Create(f.t, m.SessionsDir())
	return m
}

func (f *fleet) add(flags ...string) []string {
	return slices.Concat([]string{"remote", "add", "shared"}, f.place.address(), flags)
}

// join starts the remote if this is the first machine.
func (f *fleet) join(name string, flags ...string) *member {
	m := f.machine(name)
	if f.keyFile != "" && len(flags) == 0 {
		flags = []string{"--key", f.keyFile}
	}
	added := realgoose.HansardJSON[struct {
		KeyFile   string `json:"key_file"`
		PublicKey string `json:"public_key"`
	}](m.Machine, f.add(flags...)...)
	if f.keyFile == "" {
		f.keyFile, f.publicKey = added.KeyFile, added.PublicKey
	}
	return m
}

func (m *member) sync(flags ...string) remote.Report {
	m.t.Helper()
	return realgoose.HansardJSON[[]remote.Report](m.Machine, append([]string{"sync"}, flags...)...)[0]
}

func (m *member) share() remote.Report {
	m.t.Helper()
	m.Hansard("import")
	return m.sync()
}

func (m *member) fails(code int, message string, args ...string) {
	m.t.Helper()
	if result := m.Try(m.HansardCommand(args...)); result.Code != code || !strings.Contains(result.Stderr, message) {
		m.t.Errorf("hansard %v: want exit code %d and %q, got %+v", args, code, message, result)
	}
}

func (m *member) titles(flags ...string) string {
	var titles []string
	for _, c := range realgoose.HansardJSON[[]struct{ Title string }](m.Machine, append([]string{"list"}, flags...)...) {
		titles = append(titles, c.Title)
	}
	slices.Sort(titles)
	return strings.Join(titles, " ")
}

func (m *member) find(word string) []hit { return hitsFor(m.Machine, word) }

func (m *member) answers() string {
	return m.Hansard("list", "--json").Stdout + m.Hansard("usage", "--by", "day", "--json").Stdout + m.Hansard("search", "orchard", "--json").Stdout
}

func (m *member) logs() map[string]string {
	logs, root := map[string]string{}, os.DirFS(filepath.Join(m.HansardHome, "logs"))
	names, _ := fs.Glob(root, "*/*")
	for _, name := range names {
		data, err := fs.ReadFile(root, name)
		must.Do(err)
		logs[name] = string(data)
	}
	return logs
}

func (m *member) logBytes() (size int64) {
	for _, data := range m.logs() {
		size += int64(len(data))
	}
	return size
}

func (f *fleet) objects() []string {
	return slices.DeleteFunc(f.place.names(), func(name string) bool { return !strings.HasPrefix(name, "machines/") })
}

// plainText reads the remote as docs/sync.md tells a person to, without hansard.
func (f *fleet) plainText() string {
	key, err := os.ReadFile(f.keyFile)
	must.Do(err)
	identities, err := age.ParseIdentities(bytes.NewReader(key))
	must.Do(err)
	var text strings.Builder
	for _, name := range f.objects() {
		_, body, _ := bytes.Cut(f.place.read(name), []byte("\n"))
		packed, err := age.Decrypt(bytes.NewReader(body), identities...)
		must.Do(err)
		unpacked, err := zstd.NewReader(packed)
		must.Do(err)
		_, err = unpacked.WriteTo(&text)
		unpacked.Close()
		must.Do(err)
	}
	return text.String()
}
