package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service"
)

type serveCommand struct {
	GRPCAddr     string `group:"Listening" name:"grpc-addr" env:"BOONBANE_GRPC_ADDR" default:"127.0.0.1:9090" help:"Address for gRPC. Port 0 takes any free port."`
	HTTPAddr     string `group:"Listening" name:"http-addr" env:"BOONBANE_HTTP_ADDR" default:"127.0.0.1:8080" help:"Address for REST, the socket and the browser table."`
	MetricsAddr  string `group:"Listening" env:"BOONBANE_METRICS_ADDR" placeholder:"HOST:PORT" help:"Address for Prometheus metrics, at /metrics. Off by default."`
	TLSCert      string `group:"Listening" name:"tls-cert" env:"BOONBANE_TLS_CERT" placeholder:"FILE" help:"Certificate chain in PEM. With --tls-key, turns on TLS for gRPC and HTTP."`
	TLSKey       string `group:"Listening" name:"tls-key" env:"BOONBANE_TLS_KEY" placeholder:"FILE" help:"The certificate's private key in PEM."`
	NoTable      bool   `group:"Listening" env:"BOONBANE_NO_TABLE" help:"Do not serve the browser table or the Owlbear Rodeo extension."`
	Translations string `group:"Listening" env:"BOONBANE_TRANSLATIONS" placeholder:"FOLDER" help:"Add languages, or correct the built-in ones, from files such as de.toml in this folder."`
	OwlbearDir   string `group:"Listening" env:"BOONBANE_OWLBEAR_DIR" placeholder:"FOLDER" help:"Serve the Owlbear Rodeo extension that was built into this folder, at /owlbear/TENANT/manifest.json."`

	Data        string   `group:"Storing" env:"BOONBANE_DATA" placeholder:"FILE" help:"File to store games in. By default boonbane/boonbane.db in your data folder."`
	Redis       string   `group:"Storing" env:"BOONBANE_REDIS" placeholder:"URL" help:"Store games in Redis instead, such as redis://127.0.0.1:6379."`
	MaxLogBytes byteSize `group:"Storing" env:"BOONBANE_MAX_LOG_BYTES" default:"256MiB" help:"Limit on each session's log."`

	RedisMayLoseData bool `group:"Storing" env:"BOONBANE_REDIS_MAY_LOSE_DATA" help:"For a throw-away Redis: accept settings that can lose games, and never wait for a Redis replica."`

	ColdStore string        `group:"Storing" env:"BOONBANE_COLD_STORE" placeholder:"URL" help:"Move idle games out of Redis, to file:///folder or s3://bucket/prefix?endpoint=URL&region=NAME."`
	ParkAfter time.Duration `group:"Storing" env:"BOONBANE_PARK_AFTER" default:"24h" help:"How long a game is idle before it moves there, such as 90m or 7d."`

	SeatCallsPerSecond int      `group:"Limiting" env:"BOONBANE_SEAT_CALLS_PER_SECOND" default:"50" help:"How many calls a second a seat may make, in bursts of twice that."`
	PlayerLogBytes     byteSize `group:"Limiting" env:"BOONBANE_PLAYER_LOG_BYTES" default:"4MiB" help:"What a player's seat may add to the log in an hour. 0 is no limit."`
	InFlightBytes      byteSize `group:"Limiting" env:"BOONBANE_IN_FLIGHT_BYTES" default:"192MiB" help:"Limit on the memory of the calls under way."`
	MaxStreams         int      `group:"Limiting" env:"BOONBANE_MAX_STREAMS" default:"20000" help:"Limit on open streams, of which one key may hold about half."`

	APIKey        keyList  `group:"Access" name:"api-key" env:"BOONBANE_API_KEY" placeholder:"[TENANT:]SECRET" help:"A key of at least 16 characters that may do everything in its tenant. Repeat it, or separate keys with commas. With no key of either kind, calls need no token and the server keeps to loopback."`
	AdminKey      keyList  `group:"Access" name:"admin-key" env:"BOONBANE_ADMIN_KEY" placeholder:"SECRET" help:"A key of at least 16 characters that manages tenants and their keys, and cannot play. Repeat it, or separate keys with commas."`
	AllowOutbound []string `group:"Access" env:"BOONBANE_ALLOW_OUTBOUND" placeholder:"CIDR" help:"A private range that tenants' URLs may lead to, over plain HTTP too. Repeat it, or separate ranges with commas."`
	CORSOrigin    []string `group:"Access" name:"cors-origin" env:"BOONBANE_CORS_ORIGIN" placeholder:"ORIGIN" help:"A site whose pages may call the API and frame the table, such as https://vtt.example. With a key, https://*.example.com and * work too. Repeat it, or separate origins with commas."`

	LogLevel  slog.Level `group:"Logging" env:"BOONBANE_LOG_LEVEL" default:"info" help:"debug (every call), info, warn or error."`
	LogFormat string     `group:"Logging" env:"BOONBANE_LOG_FORMAT" default:"text" enum:"text,json" help:"text or json. The log goes to standard error."`
}

// A keyList is a comma-separated, repeatable flag. Unlike kong's own lists, it never puts a
// value in an error, and keeps empty items: dropping one could start a server with no key.
type keyList []string

func (k *keyList) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() || token.InferredType() == kong.FlagToken {
		return errors.New("expected [tenant:]secret after it")
	}
	*k = append(*k, strings.Split(fmt.Sprint(token.Value), ",")...)
	return nil
}

func (*serveCommand) Help() string {
	return "With no flags it serves this machine alone and stores games in a file. " +
		"It sends traces when OTEL_EXPORTER_OTLP_ENDPOINT is set, and stops within 5 seconds of SIGTERM or Ctrl-C."
}

func (c *serveCommand) Run(ctx context.Context) error {
	if c.MaxLogBytes <= 0 {
		return errors.New("--max-log-bytes must be above 0")
	}
	if c.InFlightBytes == 0 || c.MaxStreams == 0 {
		return errors.New("--in-flight-bytes and --max-streams must be above 0")
	}
	if c.SeatCallsPerSecond == 0 {
		return errors.New("--seat-calls-per-second must be above 0")
	}
	if c.ParkAfter <= 0 {
		return errors.New("--park-after must be above 0")
	}
	options := &slog.HandlerOptions{Level: c.LogLevel}
	logger := slog.New(slog.NewTextHandler(os.Stderr, options))
	if c.LogFormat == "json" {
		logger = slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	setGlobalLoggers(logger)
	tuning.Runtime()

	server, err := service.Listen(ctx, service.Config{
		GRPCAddr:           c.GRPCAddr,
		HTTPAddr:           c.HTTPAddr,
		MetricsAddr:        c.MetricsAddr,
		RedisURL:           c.Redis,
		RedisMayLoseData:   c.RedisMayLoseData,
		DataFile:           c.Data,
		ColdStoreURL:       c.ColdStore,
		ParkAfter:          c.ParkAfter,
		MaxLogBytes:        int64(c.MaxLogBytes),
		SeatCallsPerSecond: c.SeatCallsPerSecond,
		PlayerLogBytes:     cmp.Or(int64(c.PlayerLogBytes), -1),
		InFlightBytes:      int(c.InFlightBytes),
		MaxStreams:         c.MaxStreams,
		APIKeys:            c.APIKey,
		AdminKeys:          c.AdminKey,
		AllowOutbound:      c.AllowOutbound,
		CORSOrigins:        c.CORSOrigin,
		TLSCertFile:        c.TLSCert,
		TLSKeyFile:         c.TLSKey,
		TranslationsDir:    c.Translations,
		OwlbearDir:         c.OwlbearDir,
		NoTable:            c.NoTable,
		Logger:             logger,
	})
	if err != nil {
		return err
	}
	return server.Serve(ctx)
}
