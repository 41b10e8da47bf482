package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

const healthTimeout = 3 * time.Second

type healthCommand struct {
	HTTPAddr string     `name:"http-addr" default:"127.0.0.1:8080" env:"BOONBANE_HTTP_ADDR" help:"The address that the server on this machine listens on."`
	Server   *serverURL `placeholder:"URL" help:"Ask this server instead, and check its certificate."`
}

// Run succeeds if the server is ready. It sends no token.
func (c *healthCommand) Run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	if c.Server != nil {
		return probe(ctx, http.DefaultClient, c.Server.String())
	}

	host, port, err := net.SplitHostPort(c.HTTPAddr)
	if err != nil {
		return fmt.Errorf("--http-addr: %w", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	address := net.JoinHostPort(host, port)

	// The certificate is for the server's public name, so it cannot be verified at this address.
	// Try TLS first, since each plain HTTP request to a TLS port adds a line to the server's log.
	local := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	if err := probe(ctx, local, "https://"+address); !errors.Is(err, http.ErrSchemeMismatch) {
		return err
	}
	return probe(ctx, local, "http://"+address)
}

func probe(ctx context.Context, client *http.Client, server string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("no answer from %s: %w", request.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s is not ready: it answered %q", server, response.Status)
	}
	_, err = fmt.Println("ready")
	return err
}
