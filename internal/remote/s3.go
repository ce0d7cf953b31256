package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

const (
	s3Scheme = "s3://"
	// Services other than AWS mostly have no regions, but a signature must name one.
	defaultRegion = "us-east-1"
	answerTimeout = time.Minute
	// requestTimeout lets the largest object through at about 10 KB a second.
	requestTimeout = 15 * time.Minute
)

type s3Bucket struct {
	client       *s3.Client
	name, prefix string
	// service is the endpoint as errors name it.
	service string
}

func openS3(ctx context.Context, place Place) (*s3Bucket, error) {
	client := awshttp.NewBuildableClient().WithTimeout(requestTimeout).WithTransportOptions(func(t *http.Transport) {
		t.ResponseHeaderTimeout, t.MaxIdleConnsPerHost = answerTimeout, concurrentRequests
	})
	settings, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithHTTPClient(client), awsconfig.WithLogger(logging.Nop{}),
		awsconfig.WithRegion(place.Region), awsconfig.WithSharedConfigProfile(place.Profile))
	if err != nil {
		return nil, fmt.Errorf("read the AWS settings: %w", err)
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put a profile in ~/.aws (%w)", err)
	}
	b := &s3Bucket{}
	b.name, b.prefix, _ = strings.Cut(strings.TrimPrefix(place.URL, s3Scheme)+"/", "/")
	b.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, defaultRegion)
		if place.Endpoint != "" {
			o.BaseEndpoint = &place.Endpoint
		}
		o.UsePathStyle, b.service = o.BaseEndpoint != nil, cmp.Or(aws.ToString(o.BaseEndpoint), "AWS")
		// Many compatible services refuse the newer checksums. All of them check Content-MD5.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	return b, nil
}

func (b *s3Bucket) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: new(b.prefix + name)})
	if err != nil {
		return nil, b.explain(err)
	}
	return object.Body, nil
}

func (b *s3Bucket) Put(ctx context.Context, name string, data []byte) error {
	sum := md5.Sum(data)
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &b.name, Key: new(b.prefix + name), Body: bytes.NewReader(data), ContentMD5: new(base64.StdEncoding.EncodeToString(sum[:])),
	})
	return b.explain(err)
}

func (b *s3Bucket) Delete(ctx context.Context, name string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: new(b.prefix + name)})
	if err = b.explain(err); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (b *s3Bucket) List(ctx context.Context, folder, after, token string) (listed page, err error) {
	folder = b.prefix + folder
	input := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &folder, Delimiter: new("/")}
	if token != "" {
		input.ContinuationToken = &token
	} else if after != "" {
		input.StartAfter = new(folder + after)
	}
	output, err := b.client.ListObjectsV2(ctx, input)
	if err != nil {
		return listed, b.explain(err)
	}
	for _, object := range output.Contents {
		listed.names = append(listed.names, strings.TrimPrefix(aws.ToString(object.Key), folder))
	}
	for _, below := range output.CommonPrefixes {
		listed.names = append(listed.names, strings.TrimPrefix(aws.ToString(below.Prefix), folder))
	}
	if aws.ToBool(output.IsTruncated) {
		listed.next = aws.ToString(output.NextContinuationToken)
	}
	return listed, nil
}

// explain puts the failures that a person can mend into words that say how.
func (b *s3Bucket) explain(err error) error {
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("cannot reach %s: %w", b.service, failure)
	}
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return err
	}
	switch code := refusal.ErrorCode(); code {
	case "NoSuchKey":
		return fs.ErrNotExist
	case "NoSuchBucket":
		return fmt.Errorf("the bucket %q does not exist at %s: create it, or check the name and --endpoint", b.name, b.service)
	case "AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken":
		return fmt.Errorf("%s refused the credentials for the bucket %q (%s): check the AWS keys or profile, and what they may do", b.service, b.name, code)
	case "PermanentRedirect", "AuthorizationHeaderMalformed":
		return fmt.Errorf("the bucket %q is in another region (%s): add the remote with --region", b.name, code)
	}
	return err
}
