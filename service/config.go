package service

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"strings"
	"time"

	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
	"github.com/boonbane/boonbane/service/internal/transport/rest"
)

// Config says where a server listens, where it stores, and whom it serves. The
// zero value serves this machine alone, from a file in the user's data folder.
type Config struct {
	// GRPCAddr is the host and port for gRPC, by default 127.0.0.1:9090. Port 0,
	// here and below, takes any free one.
	GRPCAddr string
	// HTTPAddr is for REST, the socket and the browser table, by default 127.0.0.1:8080.
	HTTPAddr string
	// MetricsAddr, unless empty, serves /metrics to Prometheus, in plain HTTP.
	MetricsAddr string

	// RedisURL names a Redis server, Sentinel group or Cluster to store games in.
	RedisURL string
	// RedisMayLoseData accepts a Redis with no persistence or with eviction, and never waits
	// for a Redis replica. It is for throw-away games.
	RedisMayLoseData bool
	// DataFile stores the games when there is no RedisURL.
	DataFile string
	// MaxLogBytes limits each session's log, by default to 256 MiB.
	MaxLogBytes int64
	// ColdStoreURL, unless empty, is where idle sessions move to from Redis:
	// file:///folder, or s3://bucket/prefix with an optional endpoint and region.
	ColdStoreURL string
	// ParkAfter is how long a session must be idle before it is parked, by default a day.
	ParkAfter time.Duration
	// PlayerLogBytes is what a player's seat may add to a log in an hour, by default
	// 4 MiB. A negative number means no limit.
	PlayerLogBytes int64

	// SeatCallsPerSecond is how many calls a second a seat may make on one replica,
	// by default 50. Its burst is twice that.
	SeatCallsPerSecond int

	// InFlightBytes bounds the memory of the calls under way, by default to 192 MiB.
	InFlightBytes int
	// MaxStreams bounds the open streams, by default to 20,000.
	MaxStreams int

	// APIKeys are each "secret" or "tenant:secret". With none, and no admin key,
	// a call needs no token, and the server keeps to loopback.
	APIKeys []string
	// AdminKeys are secrets that manage tenants, and cannot play.
	AdminKeys []string
	// AllowOutbound are ranges, in CIDR form, that tenants' URLs may lead to besides
	// public addresses, and over plain HTTP too.
	AllowOutbound []string
	// CORSOrigins may call the API from a browser, and frame the table. With a key,
	// they may be "*" or of the form "https://*.example.com".
	CORSOrigins []string
	// TLSCertFile and TLSKeyFile, in PEM, turn on TLS for gRPC and HTTP.
	TLSCertFile, TLSKeyFile string

	// TranslationsDir, unless empty, is a folder of files such as de.toml, which add languages or
	// correct the built-in ones. It is read once.
	TranslationsDir string
	// OwlbearDir, unless empty, is the folder of the built Owlbear Rodeo extension.
	// It is read once, and served at /owlbear/TENANT/.
	OwlbearDir string
	// NoTable leaves out the browser table, and the extension with it.
	NoTable bool
	// Logger is slog.Default() if nil.
	Logger *slog.Logger
}

func (c Config) keyless() bool { return len(c.APIKeys)+len(c.AdminKeys) == 0 }

// checked fills in the defaults, and validates what needs no file or connection.
func (c Config) checked() (Config, error) {
	c.GRPCAddr = cmp.Or(c.GRPCAddr, "127.0.0.1:9090")
	c.HTTPAddr = cmp.Or(c.HTTPAddr, "127.0.0.1:8080")
	c.MaxLogBytes = cmp.Or(c.MaxLogBytes, 256<<20)
	c.PlayerLogBytes = cmp.Or(c.PlayerLogBytes, 4<<20)
	c.SeatCallsPerSecond = cmp.Or(c.SeatCallsPerSecond, 50)
	c.InFlightBytes = cmp.Or(c.InFlightBytes, 192<<20)
	c.MaxStreams = cmp.Or(c.MaxStreams, 20_000)
	c.ParkAfter = cmp.Or(c.ParkAfter, 24*time.Hour)
	c.Logger = cmp.Or(c.Logger, slog.Default())

	if c.ParkAfter < 0 {
		return c, errors.New("the time before a session is parked must be above 0")
	}
	if c.MaxLogBytes < 0 {
		return c, errors.New("the limit on a session's log must be above 0")
	}
	if c.SeatCallsPerSecond < 0 || c.SeatCallsPerSecond > 1_000_000 {
		return c, errors.New("a seat's rate (--seat-calls-per-second) must be from 1 to 1000000")
	}
	if c.InFlightBytes < 64<<20 {
		return c, errors.New("the limit on the bytes in flight (--in-flight-bytes) must be at least 64 MiB, which is 67108864")
	}
	if c.MaxStreams < 100 || c.MaxStreams > math.MaxInt32 {
		return c, errors.New("the limit on open streams (--max-streams) must be from 100 to 2147483647")
	}
	if err := cmp.Or(c.checkAddr("gRPC", c.GRPCAddr), c.checkAddr("HTTP", c.HTTPAddr)); err != nil {
		return c, err
	}
	var err error
	c.CORSOrigins, err = rest.ParseOrigins(c.CORSOrigins, c.keyless())
	return c, err
}

func (c Config) checkAddr(transport, addr string) error {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return fmt.Errorf("the %s address must be host:port: %w", transport, err)
	}
	if c.keyless() && !conn.IsLoopback(addr) {
		return fmt.Errorf("the %s address %s is beyond loopback, where anyone could reach a server with no API key: "+
			"give one with --api-key or --admin-key, or listen on 127.0.0.1", transport, addr)
	}
	return nil
}

// loadTLS returns nil if TLS is off.
func (c Config) loadTLS() (*tls.Config, error) {
	switch {
	case c.TLSCertFile == "" && c.TLSKeyFile == "":
		return nil, nil
	case c.TLSCertFile == "" || c.TLSKeyFile == "":
		return nil, errors.New("TLS needs both a certificate file (--tls-cert) and a key file (--tls-key)")
	case strings.Contains(c.TLSCertFile+c.TLSKeyFile, "-----BEGIN"):
		// The error from opening such a "file" would print the private key.
		return nil, errors.New("--tls-cert and --tls-key take the paths of files, not their contents")
	}
	certificate, err := tls.LoadX509KeyPair(c.TLSCertFile, c.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("loading the TLS certificate: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

func (c Config) loadLanguages() (*locale.Catalog, error) {
	if c.TranslationsDir == "" {
		return locale.BuiltIn(), nil
	}
	languages, err := locale.Load(os.DirFS(c.TranslationsDir))
	if err != nil {
		return nil, fmt.Errorf("loading the translations in %s (--translations): %w", c.TranslationsDir, err)
	}
	return languages, nil
}
