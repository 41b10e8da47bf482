package cold

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// attempts is how often minio-go sends a request. It is low because callers also retry.
const attempts = 3

// addressingStyles are the values of addressing_style, named as in the AWS CLI.
var addressingStyles = map[string]minio.BucketLookupType{
	"auto": minio.BucketLookupAuto, "path": minio.BucketLookupPath, "virtual": minio.BucketLookupDNS,
}

// A bucket is a [Store] in S3.
type bucket struct {
	client       *minio.Client
	name, prefix string
}

func openBucket(u *url.URL) (Store, error) {
	transport, err := minio.DefaultTransport(true)
	if err != nil {
		return nil, err
	}
	return newBucket(u, awsCredentials(), transport)
}

func newBucket(u *url.URL, provider credentials.Provider, transport http.RoundTripper) (Store, error) {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errForm
	}
	if u.User != nil {
		return nil, errors.New("give S3's credentials as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and not in the URL")
	}
	for name := range query {
		if name != "endpoint" && name != "region" && name != "addressing_style" {
			return nil, errors.New("an S3 URL takes only endpoint, region and addressing_style after its ?")
		}
	}
	lookup, ok := addressingStyles[strings.ToLower(cmp.Or(query.Get("addressing_style"), "auto"))]
	if !ok {
		return nil, errors.New("addressing_style must be virtual, for the bucket in the host name, or path, or auto")
	}
	if err := s3utils.CheckValidBucketName(u.Host); err != nil {
		return nil, fmt.Errorf("s3:// must be followed by a bucket's name, with any server as ?endpoint=: %w", err)
	}
	endpoint, err := parseEndpoint(cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com"))
	if err != nil {
		return nil, err
	}
	b := &bucket{name: u.Host}
	if prefix := strings.Trim(u.Path, "/"); prefix != "" {
		b.prefix = prefix + "/"
	}
	b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds:        credentials.New(provider),
		Transport:    s3Only{transport},
		BucketLookup: lookup,
		Secure:       endpoint.Scheme == "https",
		Region:       cmp.Or(query.Get("region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries:   attempts,
	})
	return b, err
}

func parseEndpoint(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil {
		return nil, errors.New("the endpoint must be a server alone, as in https://s3.example.com or http://127.0.0.1:8333")
	}
	if strings.Trim(u.Path, "/") != "" { // minio-go cannot sign requests under a base path.
		return nil, errors.New("an endpoint with a path is not supported: give the server alone, and the bucket after s3://")
	}
	return u, nil
}

func (b *bucket) String() string {
	return "s3://" + b.name + "/" + b.prefix + " at " + b.client.EndpointURL().String()
}

func (b *bucket) Put(ctx context.Context, name string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{
		DisableMultipart: true, // An interrupted multipart upload leaves parts that List does not show.
		SendContentMd5:   true, // A bucket with Object Lock requires a checksum.
	})
	return err
}

func (b *bucket) Get(ctx context.Context, name string, limit int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, ErrMissing
	} else if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, int64(limit)))
}

func (b *bucket) Delete(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	err := b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey { // Google's answer, where Amazon's is success.
		return nil
	}
	return err
}

func (b *bucket) Erase(ctx context.Context, folder string) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	for object, err := range b.List(ctx, folder) {
		if err == nil {
			err = b.Delete(ctx, object.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bucket) List(ctx context.Context, folder string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + folder + "/", Recursive: true}) {
			if !yield(Object{Name: strings.TrimPrefix(info.Key, b.prefix), Written: info.LastModified}, info.Err) || info.Err != nil {
				return
			}
		}
		if ctx.Err() != nil { // minio-go ends a cancelled listing with no error.
			yield(Object{}, ctx.Err())
		}
	}
}
