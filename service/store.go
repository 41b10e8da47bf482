package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/adrg/xdg"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/quota"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/redisstore"
)

// coldVerifyTime bounds the check of the cold store at start-up. It is repeated before each use.
const coldVerifyTime = 4 * time.Second

// openStore sets s.store and s.storage, and with a cold store also s.cold and s.parker.
func (s *Server) openStore() error {
	if s.config.RedisURL != "" {
		return s.openRedis()
	}
	if s.config.ColdStoreURL != "" {
		s.config.Logger.Warn("the cold store is not used, since only sessions in Redis are parked")
	}
	path, err := s.config.dataFile()
	if err != nil {
		return err
	}
	file, err := boltstore.Open(path)
	if err == nil {
		s.store, s.storage = file, quota.NewStorage(file, s.hasGuests)
	}
	return err
}

func (c Config) dataFile() (string, error) {
	if c.DataFile != "" {
		return c.DataFile, nil
	}
	path, err := xdg.DataFile("boonbane/boonbane.db")
	if err != nil {
		return "", fmt.Errorf("finding a place for the data file (name one with --data): %w", err)
	}
	return path, nil
}

func (s *Server) openRedis() error {
	config := s.config
	if config.DataFile != "" {
		config.Logger.Warn("the data file is not used, since games are stored in Redis", "file", config.DataFile)
	}
	redis, err := redisstore.Open(config.RedisURL, redisstore.Options{
		MayLoseData: config.RedisMayLoseData, Logger: config.Logger, Meter: s.telemetry.Meter, TracerProvider: s.telemetry.TracerProvider,
	})
	if err != nil {
		return err
	}
	s.store, s.storage = redis, quota.NewStorage(redis, s.hasGuests)
	if config.ColdStoreURL == "" {
		return nil
	}
	if s.cold, err = cold.Open(config.ColdStoreURL); err != nil {
		return fmt.Errorf("the cold store (--cold-store) is not usable: %w", err)
	}
	s.parker, err = redis.ParkIn(redisstore.ParkingOptions{
		Cold: s.cold, Reserve: budget.Reserve, Admit: s.storage.Admit, Logger: config.Logger, Meter: s.telemetry.Meter,
	})
	return err
}

// verifyStore fails if the store or the cold store is known to put games at risk. One that
// cannot be reached does not stop the server, since each is checked again before it is written to.
func (s *Server) verifyStore(ctx context.Context) error {
	verifier, ok := s.store.(store.Verifier)
	if !ok {
		return nil
	}
	if err := verifier.Verify(ctx); errors.Is(err, store.ErrUnsafe) {
		return err
	} else if errors.Is(err, store.ErrUnfinishedRestore) {
		return fmt.Errorf("%s: %w", s.store, err)
	} else if err != nil {
		s.config.Logger.Warn("Redis cannot be used yet; calls fail until it can", "error", err)
		return nil
	}
	for _, warning := range verifier.Warnings(ctx) {
		s.config.Logger.Warn(warning)
	}
	if s.parker == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, coldVerifyTime)
	defer cancel()
	if err := s.parker.Verify(ctx); errors.Is(err, store.ErrWrongColdStore) {
		return err
	}
	return nil // probeColdStore logs a cold store that does not work.
}
