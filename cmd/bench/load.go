package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// A table is one session, and how far its script has been played.
type table struct {
	id     string
	moves  []move
	played int
}

func (t *table) requestID(move int) string { return t.id + "-request-" + strconv.Itoa(move) }

func (t *table) play(ctx context.Context, send sender) error {
	if err := send(ctx, t.id, t.requestID(t.played), t.moves[t.played%len(t.moves)]); err != nil {
		return err
	}
	t.played++
	return nil
}

// A tableSet is tables that are played concurrently. No two callers share one.
type tableSet []*table

// newTables creates tables with the given number of characters each.
func newTables(ctx context.Context, s *server, name string, tables, characters int) (tableSet, error) {
	moves := movesOf(newScript(characters))
	c := make(tableSet, tables)
	for i := range c {
		c[i] = &table{id: name + "-" + strconv.Itoa(i), moves: moves}
	}
	return c, c.each(ctx, func(ctx context.Context, _ int, t *table) error {
		_, err := s.sessions.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: newSession(t.id, characters)})
		return err
	})
}

// inParallel runs one function for each of n callers, and waits for them all.
func inParallel(ctx context.Context, n int, caller func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range n {
		group.Go(func() error { return caller(ctx, i) })
	}
	return group.Wait()
}

func (c tableSet) callers() int { return min(callers, len(c)) }

// each visits every table once.
func (c tableSet) each(ctx context.Context, visit func(ctx context.Context, i int, t *table) error) error {
	return inParallel(ctx, c.callers(), func(ctx context.Context, caller int) error {
		for i := caller; i < len(c); i += c.callers() {
			if err := visit(ctx, i, c[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// tableFor returns the table of a caller's nth call.
func (c tableSet) tableFor(caller, n int) *table {
	owned := (len(c) - caller + c.callers() - 1) / c.callers()
	return c[caller+n%owned*c.callers()]
}

func (c tableSet) played() (total int) {
	for _, t := range c {
		total += t.played
	}
	return total
}

// playEach plays a number of moves at every table.
func (c tableSet) playEach(ctx context.Context, send sender, moves int) error {
	return c.each(ctx, func(ctx context.Context, _ int, t *table) error {
		for range moves {
			if err := t.play(ctx, send); err != nil {
				return err
			}
		}
		return nil
	})
}

// stagger puts the tables at different places in the script, so that any interval
// of play has the same mix.
func (c tableSet) stagger(ctx context.Context, send sender) error {
	return c.each(ctx, func(ctx context.Context, i int, t *table) error {
		return tableSet{t}.playEach(ctx, send, i%12)
	})
}

// saturate plays as fast as responses come, and returns the rate a second.
func (c tableSet) saturate(ctx context.Context, send sender, length time.Duration) (float64, error) {
	before, start := c.played(), time.Now()
	err := inParallel(ctx, c.callers(), func(ctx context.Context, caller int) error {
		for n := 0; time.Since(start) < length; n++ {
			if err := c.tableFor(caller, n).play(ctx, send); err != nil {
				return err
			}
		}
		return nil
	})
	return float64(c.played()-before) / time.Since(start).Seconds(), err
}

// pace plays on a fixed schedule. Each delay runs from when the call was due, so
// a stall counts against every call that it delays (no coordinated omission).
func (c tableSet) pace(ctx context.Context, send sender, rate float64, length time.Duration) ([]time.Duration, error) {
	delays := make([][]time.Duration, c.callers())
	gap, start := time.Duration(float64(time.Second)/rate), time.Now()
	err := inParallel(ctx, c.callers(), func(ctx context.Context, caller int) error {
		for n := 0; ; n++ {
			due := gap * time.Duration(n*c.callers()+caller)
			if due > length {
				return nil
			}
			time.Sleep(due - time.Since(start))
			if err := c.tableFor(caller, n).play(ctx, send); err != nil {
				return err
			}
			delays[caller] = append(delays[caller], time.Since(start)-due)
		}
	})
	return slices.Concat(delays...), err
}

// audit checks that each table's log holds exactly the moves that were accepted.
func (c tableSet) audit(ctx context.Context, s *server) error {
	return c.each(ctx, func(ctx context.Context, _ int, t *table) error {
		logged, err := s.requestIDs(ctx, t.id)
		if err != nil {
			return err
		}
		if len(logged) != t.played {
			return fmt.Errorf("%s accepted %d commands and stored %d", t.id, t.played, len(logged))
		}
		for i, id := range logged {
			if id != t.requestID(i) {
				return fmt.Errorf("%s stored %q in place of %q", t.id, id, t.requestID(i))
			}
		}
		return nil
	})
}

func (s *server) requestIDs(ctx context.Context, session string) ([]string, error) {
	var ids []string
	for request := (&apiv1.ListChangesRequest{SessionId: session}); ; {
		page, err := s.sessions.ListChanges(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, change := range page.GetChanges() {
			ids = append(ids, change.GetRequestId())
		}
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return ids, nil
		}
	}
}
