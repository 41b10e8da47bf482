package cold

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
)

// Probe writes, reads, lists and deletes a small object, and reports the first step that fails.
func Probe(ctx context.Context, s Store) error {
	folder := "probe." + rand.Text() // unique, since replicas start together
	name := folder + "/object"
	if err := s.Put(ctx, name, []byte(name)); err != nil {
		return fmt.Errorf("writing: %w", err)
	}
	data, readErr := s.Get(ctx, name, 2*len(name))
	eraseErr := s.Erase(context.WithoutCancel(ctx), folder)
	switch {
	case readErr != nil:
		return fmt.Errorf("reading: %w", readErr)
	case string(data) != name:
		return errors.New("reading: the object differs from what was written")
	case eraseErr != nil:
		return fmt.Errorf("listing and deleting: %w", eraseErr)
	}
	switch _, err := s.Get(ctx, name, len(name)); {
	case err == nil:
		return errors.New("listing and deleting: the object is still there")
	case !errors.Is(err, ErrMissing):
		return fmt.Errorf("reading a deleted object: %w", err)
	}
	return nil
}
