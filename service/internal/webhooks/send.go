package webhooks

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/outbound"
)

const (
	answerTime = 15 * time.Second
	// An answer's body is read only so that its connection can be used again.
	bodyTime, bodyBytes = 100 * time.Millisecond, 64 << 10
)

// A failure is a delivery that the receiver did not accept.
type failure struct {
	time time.Time
	// version is the webhook's, as the attempt began.
	version int64
	// status is 0 if there was no answer, and then cause says why.
	status int
	cause  error
}

// Error quotes nothing of the URL or the answer.
func (f *failure) Error() string {
	if f.status == 0 {
		return outbound.Describe(f.cause)
	}
	return fmt.Sprintf("the receiver answered with status %d", f.status)
}

// befell reports whether there is a failure, and it was of the webhook as it is now.
func (f *failure) befell(hook *storagev1.Webhook) bool {
	return f != nil && f.version == hook.GetVersion()
}

// post makes one attempt at a delivery, and returns nil if it was accepted.
func post(ctx context.Context, client *http.Client, hook *storagev1.Webhook, id string, body []byte) *failure {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	failed := func(status int, cause error) *failure {
		return &failure{time: time.Now(), version: hook.GetVersion(), status: status, cause: cause}
	}

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.GetUrl(), bytes.NewReader(body))
	if err != nil {
		return failed(0, err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Boonbane")
	if err := sign(request.Header, hook.GetKeys(), id, body); err != nil {
		return failed(0, err)
	}
	response, err := client.Do(request)
	if err != nil {
		return failed(0, err)
	}
	defer response.Body.Close()
	defer time.AfterFunc(bodyTime, cancel).Stop()
	_, _ = io.CopyN(io.Discard, response.Body, bodyBytes)

	if response.StatusCode/100 != 2 {
		return failed(response.StatusCode, nil)
	}
	return nil
}

// sign adds the headers of the Standard Webhooks specification. Each attempt is signed
// afresh, since receivers refuse an old timestamp.
func sign(header http.Header, keys []*storagev1.SigningKey, id string, body []byte) error {
	now := time.Now()
	var signatures []string
	for _, key := range signing(keys, now) {
		signer, err := standardwebhooks.NewWebhookRaw(key.GetSecret())
		if err != nil {
			return err
		}
		signature, err := signer.Sign(id, now, body)
		if err != nil {
			return err
		}
		signatures = append(signatures, signature)
	}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return nil
}
