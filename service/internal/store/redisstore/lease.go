package redisstore

import (
	"context"
	_ "embed"
	"time"
)

const leasePrefix = keyPrefix + ".janitor}:"

var (
	//go:embed lua/lease.lua
	leaseSource string
	leaseScript = evenIfFull(leaseSource)
)

// Lease implements [store.Leaser].
func (s *Store) Lease(ctx context.Context, name, holder string, term time.Duration) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	held, err := leaseScript.Run(ctx, s.client, []string{leasePrefix + name}, holder, term.Milliseconds()).Bool()
	return held, classify(err)
}
