package cold

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"
)

// maxErrorBytes is far more than S3's error documents take.
const maxErrorBytes = 64 << 10

// s3Only fails a request that a proxy answered in place of S3. Otherwise minio-go reports
// any 404 as NoSuchKey, and a maintenance page as an object or an empty listing, and a
// healthy session would look damaged.
type s3Only struct{ http.RoundTripper }

func (t s3Only) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	fromS3 := true
	switch {
	case response.StatusCode == http.StatusNotFound:
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // A partial body does not parse.
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
		fromS3 = xml.Unmarshal(body, &minio.ErrorResponse{}) == nil
	case response.StatusCode == http.StatusOK && request.Method != http.MethodPut: // Google answers a put with text/html.
		fromS3 = !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
	}
	if !fromS3 {
		_ = response.Body.Close()
		return nil, fmt.Errorf("the answer, %q, is not S3's: check the endpoint, and any proxy in front of it", response.Status)
	}
	return response, nil
}
