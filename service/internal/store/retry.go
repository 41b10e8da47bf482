package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boonbane/boonbane/internal/sleep"
)

const (
	// RetryLimit is how long Retry goes on. Contending writers take turns, so only a faulty
	// store makes one lose for that long.
	RetryLimit = 10 * time.Second
	// After eagerTries, each try waits for retryPause, to limit the load on such a store.
	eagerTries = 20
	retryPause = 20 * time.Millisecond
)

// Retry repeats try while it fails with the error lost, and fails with ErrUnavailable after RetryLimit.
func Retry(ctx context.Context, lost error, try func() error) error {
	began := time.Now()
	for tries := 1; ; tries++ {
		switch err := try(); {
		case !errors.Is(err, lost):
			return err
		case time.Since(began) >= RetryLimit:
			return fmt.Errorf("%w: %d tries in a row found that %s", ErrUnavailable, tries, lost.Error())
		case tries >= eagerTries:
			if err := sleep.For(ctx, retryPause); err != nil {
				return err
			}
		}
	}
}
