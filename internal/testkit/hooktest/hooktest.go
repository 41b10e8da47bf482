// Package hooktest is a webhook receiver for tests, which records every request.
package hooktest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"google.golang.org/protobuf/encoding/protojson"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

// Range is the CIDR range that the server under test must be allowed to connect to.
const Range = "127.0.0.1/32"

// A Delivery is one attempt.
type Delivery struct {
	*apiv1.WebhookEvent
	ID     string
	Header http.Header
	Body   []byte
	Time   time.Time
	// Status is the response's status. It is 0 before the response, or if the sender disconnected
	// first.
	Status int
}

// Revision returns the revision in the event, or 0.
func (d Delivery) Revision() int32 {
	data := d.GetData()
	return max(data.GetSession().GetRevision(), data.GetChange().GetRevision(), data.GetRevision())
}

// String returns the event's type and revision, and its character and reason if it has a reason.
func (d Delivery) String() string {
	if data := d.GetData(); data.Reason != nil {
		return fmt.Sprint(d.GetType(), " ", d.Revision(), " ", data.GetCharacterId(), " ", data.GetReason())
	}
	return strings.TrimSuffix(fmt.Sprint(d.GetType(), " ", d.Revision()), " 0")
}

// IsSignedWith reports whether the specification's own library accepts its signature.
func (d Delivery) IsSignedWith(secret string) bool {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return err == nil && verifier.VerifyIgnoringTimestamp(d.Body, d.Header) == nil
}

// An Answer returns the response's status, or 0 to break the connection. ctx is cancelled when the
// sender disconnects.
type Answer func(ctx context.Context, d Delivery) int

// Status returns an Answer that always responds with status.
func Status(status int) Answer { return func(context.Context, Delivery) int { return status } }

// Hang is an Answer that blocks until the sender disconnects.
func Hang(ctx context.Context, _ Delivery) int {
	<-ctx.Done()
	return 0
}

// A Receiver is an [http.Handler] that accepts everything until it is told otherwise.
type Receiver struct {
	URL string

	t          testing.TB
	mu         sync.Mutex
	answer     Answer
	deliveries []Delivery
}

// New returns a receiver without a listener, for a test that serves it itself.
func New(t testing.TB) *Receiver { return &Receiver{t: t, answer: Status(http.StatusNoContent)} }

// Start returns a receiver that listens on loopback until the test ends.
func Start(t testing.TB) *Receiver {
	r := New(t)
	server := httptest.NewServer(r)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.URL = server.URL + "/hook"
	return r
}

// AnswerWith sets the answer to every later delivery.
func (r *Receiver) AnswerWith(answer Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // The sender was killed.
	}
	d := Delivery{WebhookEvent: &apiv1.WebhookEvent{}, ID: request.Header.Get("Webhook-Id"), Header: request.Header, Body: body, Time: time.Now()}
	if err := protojson.Unmarshal(body, d.WebhookEvent); err != nil || request.Method != http.MethodPost {
		r.t.Errorf("the receiver was sent %s %.300q: %v", request.Method, body, err)
	}
	r.mu.Lock()
	at, answer := len(r.deliveries), r.answer
	r.deliveries = append(r.deliveries, d)
	r.mu.Unlock()

	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	defer context.AfterFunc(r.t.Context(), cancel)()
	status := answer(ctx, d)
	if status == 0 || ctx.Err() != nil {
		panic(http.ErrAbortHandler)
	}
	r.mu.Lock()
	r.deliveries[at].Status = status
	r.mu.Unlock()
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, Words)
}

// Words is the body of every response. Tests check that the server's errors never quote it.
const Words = "the receiver's own words"

// Heard returns every attempt about a session, or with the empty id about any, in order of arrival.
func (r *Receiver) Heard(session string) (heard []Delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.deliveries {
		if session == "" || d.GetData().GetSessionId() == session {
			heard = append(heard, d)
		}
	}
	return heard
}

// Accepted returns the attempts about a session that got a 2xx response.
func (r *Receiver) Accepted(session string) []Delivery {
	return slices.DeleteFunc(r.Heard(session), func(d Delivery) bool { return d.Status/100 != 2 })
}

// Await waits until a delivery whose String equals last is accepted, and returns all the accepted
// ones.
func (r *Receiver) Await(session, last string) (accepted []Delivery) {
	r.t.Helper()
	process.Await(r.t, last+" of "+session, func() bool {
		accepted = r.Accepted(session)
		return slices.ContainsFunc(accepted, func(d Delivery) bool { return d.String() == last })
	})
	return accepted
}

// Lines returns the String of each delivery.
func Lines(deliveries []Delivery) (lines []string) {
	for _, d := range deliveries {
		lines = append(lines, d.String())
	}
	return lines
}
