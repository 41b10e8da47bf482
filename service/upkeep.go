package service

import (
	"context"
	"sync"
	"time"

	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/webhooks"
)

// janitorStopTime is how long a shutdown waits for background work, which is safe to cut off.
const janitorStopTime = 250 * time.Millisecond

// setUpMaintenance gives the janitor its jobs.
func (s *Server) setUpMaintenance() (err error) {
	s.janitor, err = maintenance.New(maintenance.Config{Store: s.store, Logger: s.config.Logger, Meter: s.telemetry.Meter})
	if err != nil {
		return err
	}
	s.janitor.AddAbandoned(s.ledger)
	sealer, err := s.janitor.AddSealing(s.ledger, s.store)
	if err != nil {
		return err
	}
	if reindexer, canFailOver := s.store.(store.Reindexer); canFailOver {
		s.janitor.AddTask(maintenance.Task{Name: "reindex", Interval: time.Second, Do: func(ctx context.Context) error {
			return reindexer.Reindex(ctx, store.ReindexInterval)
		}})
		s.janitor.AddTask(maintenance.Task{Name: "relink", Interval: 30 * time.Minute, Do: s.people.Relink})
	}
	s.webhooks, err = webhooks.New(webhooks.Config{
		Store: s.store, Ledger: s.ledger, Tenants: s.tenants, Janitor: s.janitor, Budget: s.deliveries,
		Languages: s.languages, Client: s.outbound.Client(), Logger: s.config.Logger, Meter: s.telemetry.Meter,
	})
	if err != nil || s.parker == nil {
		return err
	}
	s.janitor.AddParking(maintenance.Parking{Ledger: s.ledger, Parker: s.parker, Sealer: sealer, After: s.config.ParkAfter, InUse: s.webhooks.HasPending})
	s.config.Logger.Info("parking idle sessions", "cold_store", s.cold.String(), "after", s.config.ParkAfter)
	return nil
}

// probeColdStore logs a cold store that does not work now, and not when the first session is
// due to be parked. The server keeps running, since sessions in Redis do not need the cold store.
func (s *Server) probeColdStore(ctx context.Context) {
	if s.cold == nil {
		return
	}
	if err := cold.Probe(ctx, s.cold); err != nil && ctx.Err() == nil {
		s.config.Logger.Error("the cold store (--cold-store) does not work, so parking or waking sessions will fail", "cold_store", s.cold.String(), "error", err)
	}
}

// runJanitor works until ctx ends, after which await gives it a moment to stop.
func (s *Server) runJanitor(ctx context.Context) (await func()) {
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		var probe sync.WaitGroup
		probe.Go(func() { s.probeColdStore(ctx) })
		s.janitor.Run(ctx)
		probe.Wait()
	}()
	return func() {
		select {
		case <-stopped:
		case <-time.After(janitorStopTime):
		}
	}
}
