package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/internal/sleep"
)

// maxResponseBytes bounds a JSON response. It is far above the largest valid one.
const maxResponseBytes = 128 << 20

// tolerantJSON ignores unknown fields, since the server may be a newer release.
var tolerantJSON = protojson.UnmarshalOptions{DiscardUnknown: true}

var remoteClient = newClient(idleTimeout)

// A remote is an HTTP client for the server that its flags name.
type remote struct {
	Server serverURL `default:"http://127.0.0.1:8080" env:"BOONBANE_SERVER" placeholder:"URL" help:"The server's HTTP address, as a URL or host:port (default: ${default})."`
	Token  string    `env:"BOONBANE_TOKEN" placeholder:"TOKEN" help:"A key's secret, or a seat's token."`

	language string
}

// A serverURL is a server's base URL.
type serverURL struct{ url url.URL }

// UnmarshalText reads a URL, or a bare host and port as plain HTTP.
func (s *serverURL) UnmarshalText(text []byte) error {
	address := strings.TrimSpace(string(text))
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("want an address such as https://rules.example.com or 127.0.0.1:8080")
	}
	if parsed.User != nil || parsed.RawQuery != "" {
		return errors.New("give the address alone, and any token with --token")
	}
	s.url = *parsed
	return nil
}

func (s serverURL) String() string { return strings.TrimRight(s.url.String(), "/") }

// A sessionID is validated, so it can go into a URL path unescaped.
type sessionID string

// UnmarshalText validates the id.
func (id *sessionID) UnmarshalText(text []byte) error { return parseID(id, "session", text) }

func parseID[ID ~string](id *ID, of string, text []byte) error {
	*id = ID(strings.TrimSpace(string(text)))
	if !ids.Valid(string(*id)) {
		return fmt.Errorf("%q is not a %s's id, which is 1 to 64 of A-Z, a-z, 0-9, _ and -", text, of)
	}
	return nil
}

func (id sessionID) route() string { return "/v1/sessions/" + string(id) }

// call makes a request and decodes its JSON response into result.
func (r remote) call(ctx context.Context, method, route string, body io.Reader, result proto.Message) error {
	stream, err := r.open(ctx, method, route, body)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := decodeResponse(stream, result); err != nil {
		return fmt.Errorf("reading the answer of %s: %w", r.Server, err)
	}
	return nil
}

// open makes a request and returns the response body, or the server's error. A request
// with no body is retried after a 429.
func (r remote) open(ctx context.Context, method, route string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.Server.String()+route, body)
	if err != nil {
		return nil, err
	}
	if token := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(r.Token), "Bearer ")); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if r.language != "" {
		request.Header.Set("Boonbane-Language", r.language)
	}

	for retries := 10; ; retries-- {
		response, err := remoteClient.Do(request)
		if err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("no answer from %s (--server takes the HTTP address, not the gRPC one): %w", r.Server, errors.Unwrap(err))
		}
		if response.StatusCode == http.StatusOK {
			return response.Body, nil
		}
		refusal := r.refusal(response)
		response.Body.Close()
		if response.StatusCode != http.StatusTooManyRequests || body != nil || retries == 0 {
			return nil, refusal
		}
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		if sleep.For(ctx, time.Duration(max(seconds, 1))*time.Second) != nil {
			return nil, context.Cause(ctx)
		}
	}
}

func (r remote) refusal(response *http.Response) error {
	if location := response.Header.Get("Location"); location != "" {
		return fmt.Errorf("%s redirects to %q: give that server's address with --server", r.Server, location)
	}
	var status statuspb.Status
	if decodeResponse(response.Body, &status) != nil || status.GetMessage() == "" {
		return fmt.Errorf("%s answered %q, with no status from Boonbane", r.Server, response.Status)
	}
	if response.StatusCode == http.StatusUnauthorized {
		return fmt.Errorf("%s (the token comes from --token or BOONBANE_TOKEN)", status.GetMessage())
	}
	return errors.New(status.GetMessage())
}

func decodeResponse(body io.Reader, result proto.Message) error {
	text, err := io.ReadAll(io.LimitReader(body, maxResponseBytes))
	if err != nil {
		return err
	}
	return tolerantJSON.Unmarshal(text, result)
}

// send is call with a body that is encoded as JSON.
func (r remote) send(ctx context.Context, method, route string, body any, result proto.Message) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return r.call(ctx, method, route, bytes.NewReader(text), result)
}

type listPage interface {
	proto.Message
	GetNextPageToken() string
}

// printList reads each page of a list into page, and prints a table of their rows.
func (r remote) printList(ctx context.Context, route string, page listPage, heading string, rows func(table io.Writer)) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	for more := true; more; more = page.GetNextPageToken() != "" {
		if err := r.call(ctx, http.MethodGet, route+"?pageToken="+url.QueryEscape(page.GetNextPageToken()), nil, page); err != nil {
			return err
		}
		rows(table)
	}
	return table.Flush()
}
