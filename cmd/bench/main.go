// Bench measures Boonbane against the least that a command could cost. It starts its
// own redis-server and servers on loopback. Run it from the repository, on Linux, with
// nothing else busy.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

// The load of every measurement that does not say otherwise.
const (
	callers   = 64
	sessions  = 1000
	partySize = 6
)

type commandLine struct {
	Measure measureCommand `cmd:"" default:"withargs" help:"Measure (the default)."`
	Floor   floorCommand   `cmd:"" hidden:""`
}

type measureCommand struct {
	Quick   bool          `help:"Measure only the ratios to the floor and between callers, in under a minute."`
	JSON    bool          `help:"Print the figures as one JSON object."`
	Only    string        `placeholder:"TEXT" help:"Measure only the parts whose names have this text, such as watchers."`
	Games   int           `default:"10000" help:"How many games the larger backup has. The smaller has a tenth as many."`
	Changes int           `default:"100000" help:"How many changes the longest log that is searched has."`
	Rounds  int           `default:"5" help:"How many times each variant runs, in turn with the others."`
	Length  time.Duration `help:"How long each run lasts. By default 3s, or 1s with --quick."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	command := kong.Parse(&commandLine{}, kong.Name("bench"), kong.BindTo(ctx, (*context.Context)(nil)))
	err := command.Run()
	stop()
	command.FatalIfErrorf(err)
}

func (c *measureCommand) Run(ctx context.Context) error {
	if c.Rounds < 1 || c.Length < 0 {
		return errors.New("--rounds and --length must be above 0")
	}
	if c.Games < 10 {
		return errors.New("--games must be 10 or more")
	}
	if c.Changes < 100 {
		return errors.New("--changes must be 100 or more")
	}
	b := &bench{rounds: c.Rounds, games: c.Games, changes: c.Changes, length: 3 * time.Second, quick: c.Quick}
	parts := []part{
		{"throughput and latency", b.throughput},
		{"keys, seats and people", b.kindsOfCaller},
		{"the socket: a key, and a seat that watches", b.sockets},
		{"one session's watchers", b.watcherCost},
		{"the socket: one session's watchers", b.socketWatcherCost},
		{"the bytes of a turn", b.turnBytes},
		{"a long log and a large cast", b.scaling},
		{"prepared entries", b.preparedCost},
		{"languages", b.languages},
		{"one session on two replicas", b.contention},
		{"watchers", b.watchers},
		{"many sessions", b.manySessions},
		{"my games", b.myGames},
		{"the embedded store and appendfsync always", b.durableStores},
		{"webhooks: a dead receiver", b.deadReceiver},
		{"webhooks: deliveries", b.deliveries},
		{"webhooks: idle sessions", b.idleSessions},
		{"long campaigns: the rate while sealing", b.sealingRate},
		{"long campaigns: bytes, old pages and wakes", b.campaigns},
		{"looking back: a time, a search and the story", b.lookingBack},
		{"backup and restore", b.backups},
		{"the engine alone", b.engineAlone},
	}
	parts = append(parts, b.floods()...)
	if c.Quick {
		b.length, parts = time.Second, parts[:2]
	}
	if parts = slices.DeleteFunc(parts, func(p part) bool { return !strings.Contains(p.name, c.Only) }); len(parts) == 0 {
		return fmt.Errorf("no part of this run has %q in its name", c.Only)
	}
	if c.Length > 0 {
		b.length = c.Length
	}
	if err := b.run(ctx, parts); err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(b.figures.byName())
	}
	return b.figures.print(os.Stdout)
}

// A bench is one run of the program.
type bench struct {
	rounds  int
	games   int
	changes int
	length  time.Duration
	quick   bool
	figures figures
}

// A part adds its figures, using a harness of its own.
type part struct {
	name    string
	measure func(context.Context, *harness) error
}

func (b *bench) run(ctx context.Context, parts []part) error {
	for _, part := range parts {
		fmt.Fprintln(os.Stderr, "measuring", part.name)
		h, err := newHarness()
		if err != nil {
			return err
		}
		err = part.measure(ctx, h)
		h.close()
		if err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return nil
}
