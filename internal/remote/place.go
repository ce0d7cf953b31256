package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"hansard/internal/config"
)

// Place says where a remote is and how to reach it. It never holds a credential.
type Place struct {
	// URL is s3://bucket/prefix or an absolute path.
	URL      string `json:"url"`
	Endpoint string `json:"endpoint,omitempty"`
	Region   string `json:"region,omitempty"`
	Profile  string `json:"profile,omitempty"`
	// ObjectSize lowers the bytes of logs in one object, for a line that breaks often.
	ObjectSize uint64 `json:"object_size,omitempty"`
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
