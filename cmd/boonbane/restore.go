package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/schollz/progressbar/v3"

	"github.com/boonbane/boonbane/service"
)

type restoreCommand struct {
	File string `arg:"" help:"The backup to read, or - for standard input."`

	Data             string `env:"BOONBANE_DATA" placeholder:"FILE" help:"The data file to fill. By default the one that serve uses."`
	Redis            string `env:"BOONBANE_REDIS" placeholder:"URL" help:"Fill this Redis instead."`
	RedisMayLoseData bool   `env:"BOONBANE_REDIS_MAY_LOSE_DATA" help:"Accept a Redis that is set up so that it can lose games."`
	ColdStore        string `env:"BOONBANE_COLD_STORE" placeholder:"URL" help:"With --redis, park here the games that were parked. Without it they all go into Redis."`
}

func (*restoreCommand) Help() string {
	return "The store must be empty, with no server running on it. A restore that fails leaves it empty."
}

// Run fills a store from a backup.
func (c *restoreCommand) Run(ctx context.Context) error {
	if c.Data != "" && c.Redis != "" {
		return errors.New("give --data or --redis, but not both (BOONBANE_DATA and BOONBANE_REDIS count too)")
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	setGlobalLoggers(logger)

	file, size, err := openInput(ctx, c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	bar := newProgress("Restoring", size, progressbar.OptionShowBytes(true))
	restored, err := service.Restore(ctx, service.Config{
		DataFile: c.Data, RedisURL: c.Redis, RedisMayLoseData: c.RedisMayLoseData, ColdStoreURL: c.ColdStore, Logger: logger,
	}, io.TeeReader(file, bar))
	_ = bar.Close()
	if err != nil {
		return err
	}
	printDamage(restored.Damage)
	_, err = fmt.Printf("Restored %s into %s.\n", describeContents(restored.Sessions, restored.Tenants), restored.Store)
	return err
}
