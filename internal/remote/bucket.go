package remote

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
)

// bucket is a place that keeps objects. Names have slashes on every system. Each call is one
// request, and any number may run at once.
type bucket interface {
	// Get fails with fs.ErrNotExist if there is no such object.
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// Put shows all of the data or none, and returns once the store has confirmed it.
	Put(ctx context.Context, name string, data []byte) error
	// Delete takes a missing object for deleted.
	Delete(ctx context.Context, name string) error
	// List returns what lies directly in a folder and sorts behind after. token is the page before's next.
	List(ctx context.Context, folder, after, token string) (page, error)
}

// page holds names without their folder. Those of folders end in a slash.
type page struct {
	names []string
	next  string
}

// connection is a bucket that counts what passes.
type connection struct {
	bucket                   bucket
	requests, sent, received atomic.Int64
}

func connect(ctx context.Context, place Place) (*connection, error) {
	if !strings.HasPrefix(place.URL, s3Scheme) {
		return &connection{bucket: folder(place.URL)}, nil
	}
	bucket, err := openS3(ctx, place)
	return &connection{bucket: bucket}, err
}

// get returns an object, or its first limit bytes.
func (c *connection) get(ctx context.Context, name string, limit int64) ([]byte, error) {
	c.requests.Add(1)
	body, err := c.bucket.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, limit))
	c.received.Add(int64(len(data)))
	return data, err
}

func (c *connection) put(ctx context.Context, name string, data []byte) error {
	c.requests.Add(1)
	err := c.bucket.Put(ctx, name, data)
	if err == nil {
		c.sent.Add(int64(len(data)))
	}
	return err
}

func (c *connection) delete(ctx context.Context, name string) error {
	c.requests.Add(1)
	return c.bucket.Delete(ctx, name)
}

func (c *connection) list(ctx context.Context, folder, after string) (names []string, err error) {
	for token := ""; ; {
		c.requests.Add(1)
		page, err := c.bucket.List(ctx, folder, after, token)
		if names, token = append(names, page.names...), page.next; err != nil || token == "" {
			return names, err
		}
	}
}
