package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boonbane/boonbane/internal/sleep"
)

const (
	// RetryLimit is how long Retry keeps trying. Contending writers take turns, so conflicts last that
	// long only if the store is faulty.
	RetryLimit = 10 * time.Second
	// After eagerTries, each try waits for retryPause, to limit the load on such a store.
	eagerTries = 20
	retryPause = 20 * time.Millisecond
)

// Retry calls try again for as long as it fails with the error retryOn. After RetryLimit it fails with
// ErrUnavailable.
func Retry(ctx context.Context, retryOn error, try func() error) error {
	began := time.Now()
	for tries := 1; ; tries++ {
		switch err := try(); {
		case !errors.Is(err, retryOn):
			return err
		case time.Since(began) >= RetryLimit:
			return fmt.Errorf("%w: %d tries in a row found that %s", ErrUnavailable, tries, retryOn.Error())
		case tries >= eagerTries:
			if err := sleep.For(ctx, retryPause); err != nil {
				return err
			}
		}
	}
}
