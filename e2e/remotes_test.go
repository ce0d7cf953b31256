//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hansard/internal/must"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// sharedPlace is a remote as a test sees it from outside.
type sharedPlace interface {
	// address and absent are arguments of `remote add`: for this place, and for a bucket or disk that is not there.
	address() []string
	absent() []string
	names() []string
	read(name string) []byte
	write(name string, data []byte)
	remove(name string)
	// afterUploads calls stop as soon as that many more objects are stored. A server has then not yet confirmed the last.
	afterUploads(count int, stop func())
	// crash takes the place away without warning, and recover brings it back.
	crash()
	recover()
}

type sharedFolder struct {
	t    *testing.T
	path string
}

func newSharedFolder(t *testing.T) sharedPlace {
	return &sharedFolder{t, filepath.Join(t.TempDir(), "remote")}
}

func (f *sharedFolder) address() []string { return []string{f.path} }
func (f *sharedFolder) absent() []string {
	return []string{filepath.Join(f.path+"-unmounted", "hansard")}
}

func (f *sharedFolder) names() (names []string) {
	must.Do(fs.WalkDir(os.DirFS(f.path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, ".tmp") {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func (f *sharedFolder) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(f.path, name))
	must.Do(err)
	return data
}

func (f *sharedFolder) write(name string, data []byte) {
	must.Do(os.WriteFile(filepath.Join(f.path, name), data, 0o600))
}

func (f *sharedFolder) remove(name string) { must.Do(os.Remove(filepath.Join(f.path, name))) }

func (f *sharedFolder) afterUploads(count int, stop func()) {
	stored := func() int {
		objects, _ := fs.Glob(os.DirFS(f.path), "machines/*/0*")
		return len(objects)
	}
	goal := stored() + count
	go func() {
		for f.t.Context().Err() == nil {
			if time.Sleep(2 * time.Millisecond); stored() >= goal {
				stop()
				return
			}
		}
	}()
}

func (f *sharedFolder) crash()   { _ = os.Rename(f.path, f.path+"-away") }
func (f *sharedFolder) recover() { must.Do(os.Rename(f.path+"-away", f.path)) }

// The only credentials that the server and the machines have.
const (
	accessKey = "hansard-test-access"
	secretKey = "hansard-test-secret"
)

// seaweed is a SeaweedFS server on loopback, with one bucket.
type seaweed struct {
	t      *testing.T
	dir    string
	args   []string
	url    *url.URL
	client *s3.Client
	server *exec.Cmd
}

const seaweedBucket = "archive"

func startSeaweed(t *testing.T) *seaweed {
	weed, err := exec.LookPath("weed")
	if err != nil {
		t.Fatal("SeaweedFS is not installed: run `make weed`, and the tests with `make e2e`")
	}
	// A socket's path must be short, which a test's own folder is not.
	dir, err := os.MkdirTemp("", "weed")
	must.Do(err)
	identities := fmt.Sprintf(`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List"]}]}`, accessKey, secretKey)
	must.Do(os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	s := &seaweed{t: t, dir: dir, args: []string{
		weed, "server", "-s3", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false",
		"-s3.config=" + filepath.Join(dir, "s3.json"), "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=64", "-master.electionTimeout=500ms",
		"-filer.localSocket=" + filepath.Join(dir, "filer.sock"), "-s3.localSocket=" + filepath.Join(dir, "s3.sock"),
	}}
	ports := freePorts(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		s.args = append(s.args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	s.url = &url.URL{Scheme: "http", Host: "127.0.0.1:" + ports[0]}
	s.client = s3.New(s3.Options{
		BaseEndpoint: new(s.url.String()), UsePathStyle: true, Region: "us-east-1", RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
	})
	t.Cleanup(func() {
		s.kill()
		must.Do(os.RemoveAll(dir))
	})
	s.start(t)
	return s
}

// freePorts keeps below the range from which the system numbers outgoing connections, so that they are still free at a restart.
func freePorts(t *testing.T, count int) (ports []string) {
	for port := 20000 + os.Getpid()%1000*10; len(ports) < count && port < 32000; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			must.Do(listener.Close())
			ports = append(ports, strconv.Itoa(port))
		}
	}
	return ports
}

// start returns once the server takes an object.
func (s *seaweed) start(t *testing.T) {
	var output bytes.Buffer
	s.server = exec.Command(s.args[0], s.args[1:]...)
	s.server.Dir, s.server.Env, s.server.Stderr = s.dir, []string{"HOME=" + s.dir, "TMPDIR=" + s.dir, "AWS_EC2_METADATA_DISABLED=true"}, &output
	must.Do(s.server.Start())
	var err error
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		_, _ = s.client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(seaweedBucket)})
		_, err = s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: new(seaweedBucket), Key: new("ready"), Body: bytes.NewReader(make([]byte, 4096))})
		if cancel(); err == nil {
			return
		}
	}
	s.kill()
	t.Fatalf("SeaweedFS did not start: %v\n%s", err, &output)
}

func (s *seaweed) kill() {
	if s.server.Process != nil {
		_ = s.server.Process.Kill()
		_ = s.server.Wait()
	}
}

// sharedPrefix is one test's part of the bucket. Machines reach it through a proxy that counts.
type sharedPrefix struct {
	*seaweed
	t        *testing.T
	prefix   string
	endpoint string

	requests, uploaded, continued atomic.Int64
	onUpload                      atomic.Pointer[func()]
	crashed                       atomic.Bool
}

func (s *seaweed) newPrefix(t *testing.T) sharedPlace {
	p := &sharedPrefix{seaweed: s, t: t, prefix: "our team/" + filepath.Base(t.Name()) + "/"}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(s.url)
			r.Out.Host = r.In.Host // which is signed
			p.requests.Add(1)
			p.uploaded.Add(r.In.ContentLength)
			if r.In.URL.Query().Has("continuation-token") {
				p.continued.Add(1)
			}
		},
		ModifyResponse: func(r *http.Response) error {
			if call := p.onUpload.Load(); call != nil && r.Request.Method == http.MethodPut {
				(*call)()
			}
			if p.crashed.Load() {
				return errors.New("the server died before its answer arrived")
			}
			return nil
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	t.Cleanup(proxy.Close)
	p.endpoint = proxy.URL
	return p
}

func (p *sharedPrefix) address() []string {
	return []string{"s3://" + seaweedBucket + "/" + p.prefix, "--endpoint", p.endpoint}
}

func (p *sharedPrefix) absent() []string {
	return []string{"s3://no-such-bucket/hansard", "--endpoint", p.endpoint}
}

func (p *sharedPrefix) names() (names []string) {
	for pages := s3.NewListObjectsV2Paginator(p.client, &s3.ListObjectsV2Input{Bucket: new(seaweedBucket), Prefix: &p.prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(p.t.Context())
		must.Do(err)
		for _, object := range page.Contents {
			names = append(names, strings.TrimPrefix(aws.ToString(object.Key), p.prefix))
		}
	}
	return names
}

func (p *sharedPrefix) read(name string) []byte {
	object, err := p.client.GetObject(p.t.Context(), &s3.GetObjectInput{Bucket: new(seaweedBucket), Key: new(p.prefix + name)})
	must.Do(err)
	defer object.Body.Close()
	data, err := io.ReadAll(object.Body)
	must.Do(err)
	return data
}

func (p *sharedPrefix) write(name string, data []byte) {
	_, err := p.client.PutObject(p.t.Context(), &s3.PutObjectInput{Bucket: new(seaweedBucket), Key: new(p.prefix + name), Body: bytes.NewReader(data)})
	must.Do(err)
}

func (p *sharedPrefix) remove(name string) {
	_, err := p.client.DeleteObject(p.t.Context(), &s3.DeleteObjectInput{Bucket: new(seaweedBucket), Key: new(p.prefix + name)})
	must.Do(err)
}

func (p *sharedPrefix) afterUploads(count int, stop func()) {
	var uploads atomic.Int64
	p.onUpload.Store(new(func() {
		if uploads.Add(1) == int64(count) {
			stop()
		}
	}))
}

func (p *sharedPrefix) crash() {
	p.kill()
	p.crashed.Store(true)
}

func (p *sharedPrefix) recover() {
	p.start(p.t)
	p.crashed.Store(false)
}
