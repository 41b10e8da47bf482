package cold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/singleflight"
)

// credentialsTimeout bounds one search for credentials. minio-go runs it with no deadline,
// under a lock that every request needs.
const credentialsTimeout = 5 * time.Second

// A credentialSource is a provider, with its name for errors.
type credentialSource struct {
	name string
	credentials.Provider
}

func awsCredentials() *credentialChain {
	return &credentialChain{timeout: credentialsTimeout, sources: []credentialSource{
		{"AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", &credentials.EnvAWS{}},
		{"the AWS profile", &credentials.FileAWSCredentials{}},
		{"the role of the pod, task or instance", &credentials.IAM{}},
	}}
}

// A credentialChain uses the first source that has credentials. It replaces
// [credentials.Chain], which discards the sources' errors and sends requests unsigned.
type credentialChain struct {
	sources []credentialSource
	timeout time.Duration
	current credentials.Provider
	// running has the calls to sources, so that one which hangs is not started again.
	running singleflight.Group
}

func (c *credentialChain) RetrieveWithCredContext(caller *credentials.CredContext) (credentials.Value, error) {
	ctx, cancel := context.WithTimeout(cmp.Or(caller.Context, context.Background()), c.timeout)
	defer cancel()
	c.current = nil
	var causes []error
	for _, source := range c.sources {
		value, err := c.ask(ctx, source)
		if err == nil && value.AccessKeyID != "" && value.SecretAccessKey != "" {
			c.current = source
			return value, nil
		}
		causes = append(causes, fmt.Errorf("%s: %w", source.name, cmp.Or(err, errors.New("not set"))))
		if ctx.Err() != nil {
			break
		}
	}
	return credentials.Value{}, fmt.Errorf("found no credentials for S3: %w", errors.Join(causes...))
}

// ask returns when ctx ends, even if the source does not. minio-go runs a profile's
// credential_process with no context.
func (c *credentialChain) ask(ctx context.Context, source credentialSource) (credentials.Value, error) {
	select {
	case result := <-c.running.DoChan(source.name, func() (any, error) {
		// The caller's client is for S3 alone: see [s3Only].
		return source.RetrieveWithCredContext(&credentials.CredContext{Context: ctx, Client: http.DefaultClient})
	}):
		return result.Val.(credentials.Value), result.Err
	case <-ctx.Done():
		return credentials.Value{}, ctx.Err()
	}
}

func (c *credentialChain) Retrieve() (credentials.Value, error) {
	return c.RetrieveWithCredContext(&credentials.CredContext{})
}

func (c *credentialChain) IsExpired() bool { return c.current == nil || c.current.IsExpired() }
