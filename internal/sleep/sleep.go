// Package sleep waits for a time, unless a context ends first.
package sleep

import (
	"context"
	"time"
)

// For waits for d or until ctx ends, and returns ctx.Err().
func For(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
