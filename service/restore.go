package service

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"

	"go.opentelemetry.io/otel/metric/noop"

	"github.com/boonbane/boonbane/service/internal/backup"
	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/people"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/redisstore"
)

// Restored describes a restore that succeeded.
type Restored struct {
	// Store is the data file's path, or the Redis URL without its password.
	Store string
	// Sessions and Tenants count what was restored. A tenant that only a flag names has no record to count.
	Sessions, Tenants int
	// Damage has a line for each session or tenant that was damaged when the backup was taken.
	Damage []string
}

// Restore fills an empty store from a backup. If it fails, it removes what it wrote. Of config
// it uses RedisURL, RedisMayLoseData, ColdStoreURL, DataFile and Logger.
func Restore(ctx context.Context, config Config, in io.Reader) (Restored, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.RedisURL != "" {
		return restoreToRedis(ctx, config, in)
	}
	path, err := config.dataFile()
	if err != nil {
		return Restored{}, err
	}
	return restore(ctx, in, path, func(context.Context) (store.Restorer, error) { return boltstore.BeginRestore(path) })
}

func restoreToRedis(ctx context.Context, config Config, in io.Reader) (Restored, error) {
	redis, err := redisstore.Open(config.RedisURL, redisstore.Options{MayLoseData: config.RedisMayLoseData, Restoring: true, Logger: config.Logger})
	if err != nil {
		return Restored{}, err
	}
	defer redis.Close()
	if config.ColdStoreURL != "" {
		objects, err := cold.Open(config.ColdStoreURL)
		if err != nil {
			return Restored{}, fmt.Errorf("the cold store (--cold-store) is not usable: %w", err)
		}
		if _, err := redis.ParkIn(redisstore.ParkingOptions{Cold: objects, Logger: config.Logger, Meter: noop.Meter{}}); err != nil {
			return Restored{}, err
		}
	}
	if err := redis.Verify(ctx); err != nil {
		return Restored{}, err
	}
	return restore(ctx, in, redis.String(), func(ctx context.Context) (store.Restorer, error) {
		restorer, err := redis.BeginRestore(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", redis, err)
		}
		return restorer, nil
	})
}

func restore(ctx context.Context, in io.Reader, name string, begin func(context.Context) (store.Restorer, error)) (Restored, error) {
	summary, err := backup.Restore(ctx, in, backup.Target{Begin: begin, LinksOf: people.LinksOf})
	if err != nil {
		return Restored{}, err
	}
	return Restored{Store: name, Sessions: summary.Sessions, Tenants: summary.Tenants, Damage: summary.Damage}, nil
}
