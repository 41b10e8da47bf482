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
	responseTimeout = 15 * time.Second
	// A response's body is drained, within these limits, only so that its connection can be reused.
	drainTimeout, drainBytes = 100 * time.Millisecond, 64 << 10
)

// A failure is a delivery that the receiver did not accept.
type failure struct {
	time time.Time
	// version is the webhook's when the request was made.
	version int64
	// status is 0 if there was no response, and then cause says why.
	status int
	cause  error
	// retryAfter is the time that the Retry-After header asked for, or zero.
	retryAfter time.Time
}

// Error includes neither the URL nor the response, which may hold secrets.
func (f *failure) Error() string {
	if f.status == 0 {
		return outbound.Describe(f.cause)
	}
	return fmt.Sprintf("the receiver answered with status %d", f.status)
}

// appliesTo reports whether f is not nil, and the webhook has not been edited since.
func (f *failure) appliesTo(hook *storagev1.Webhook) bool {
	return f != nil && f.version == hook.GetVersion()
}

// isOverload reports whether the status is one for which Standard Webhooks advises throttling.
func (f *failure) isOverload() bool {
	return f.status == http.StatusTooManyRequests || f.status == http.StatusBadGateway || f.status == http.StatusGatewayTimeout
}

// pausesWebhook reports whether f has a Retry-After that is about the receiver as a whole,
// and not only about this event.
func (f *failure) pausesWebhook() bool {
	return f != nil && !f.retryAfter.IsZero() && (f.isOverload() || f.status == http.StatusServiceUnavailable)
}

// parseRetryAfter reads a number of seconds or an HTTP date, capped at maxBackoff from now.
// It returns zero for anything else.
func parseRetryAfter(header string, now time.Time) time.Time {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return now.Add(time.Duration(min(seconds, maxBackoff.Seconds()) * float64(time.Second)))
	}
	if date, err := http.ParseTime(header); err == nil && date.After(now) {
		return now.Add(min(date.Sub(now), maxBackoff))
	}
	return time.Time{}
}

// post makes one attempt at a delivery, and returns nil if it was accepted.
func post(ctx context.Context, client *http.Client, hook *storagev1.Webhook, id string, body []byte) *failure {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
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
	defer time.AfterFunc(drainTimeout, cancel).Stop()
	_, _ = io.CopyN(io.Discard, response.Body, drainBytes)

	if response.StatusCode/100 != 2 {
		f := failed(response.StatusCode, nil)
		f.retryAfter = parseRetryAfter(response.Header.Get("Retry-After"), f.time)
		return f
	}
	return nil
}

// sign adds the headers of the Standard Webhooks specification. Each attempt is signed
// again, since receivers reject an old timestamp.
func sign(header http.Header, keys []*storagev1.SigningKey, id string, body []byte) error {
	now := time.Now()
	var signatures []string
	for _, key := range unexpired(keys, now) {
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
