// Package cold keeps named objects that are seldom read, in a folder or in S3.
package cold

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"time"
)

// Timeout bounds each call but List.
const Timeout = 15 * time.Second

// ErrMissing means that the store answered, and has no such object.
var ErrMissing = errors.New("there is no such object")

// errForm, like every error about a URL, does not quote the URL, which may hold a secret.
var errForm = errors.New("write it as file:///folder, or as s3://bucket/prefix?endpoint=https://host&region=name")

// An Object is one item of a list.
type Object struct {
	Name    string
	Written time.Time
}

// A Store is safe for concurrent use. Names are paths, with slashes.
type Store interface {
	// Put stores an object durably. If it fails, part of the object may be there.
	Put(ctx context.Context, name string, data []byte) error
	// Get returns an object, truncated to limit bytes.
	Get(ctx context.Context, name string, limit int) ([]byte, error)
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, name string) error
	// Erase removes a folder and all that is in it, if it is there.
	Erase(ctx context.Context, folder string) error
	// List gives each object that is in a subfolder of folder. Those of one subfolder
	// come together, in order of name.
	List(ctx context.Context, folder string) iter.Seq2[Object, error]
	// String says where the store is, with no credentials.
	fmt.Stringer
}

// Open prepares the store that a URL names. It makes a folder if there is none, and
// does not connect to S3.
func Open(rawURL string) (Store, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	switch {
	case err != nil || u.Fragment != "":
		return nil, errForm
	case u.Scheme == "file":
		return openFolder(u)
	case u.Scheme == "s3":
		return openBucket(u)
	}
	return nil, errForm
}
