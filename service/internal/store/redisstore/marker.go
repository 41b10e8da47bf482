package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// markerKey holds the name of an object that this installation put in its cold store. A
	// cold store without that object is another one, such as an unmounted or mistyped folder.
	markerKey  = keyPrefix + ".cold}:marker"
	markerText = "This object tells a Boonbane installation that this is its cold store. Keep it.\n"
	// maxStubsTried bounds the objects that are looked for in a cold store that has no marker yet.
	maxStubsTried = 20
)

// Verify implements [store.Parker].
func (p *Parking) Verify(ctx context.Context) error {
	marker, err := p.store.readMarkerName(ctx)
	if err == nil && marker == "" {
		marker, err = p.putMarker(ctx)
	}
	if err != nil {
		return err
	}
	if found, err := p.has(ctx, marker); found || err != nil {
		return err
	}
	return fmt.Errorf("%w: %s lacks the object %s. Check the URL, and that the volume is mounted. If the cold store has moved, "+
		"copy all of it; if it is lost, or held no games, create that object with any content", store.ErrWrongColdStore, p.Cold, marker)
}

func (s *Store) readMarkerName(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	name, err := s.client.Get(ctx, markerKey).Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return name, classify(err)
}

// putMarker adopts the cold store, and returns the marker's name. When replicas race, each
// writes a marker with a name of its own, and Redis keeps the first name.
func (p *Parking) putMarker(ctx context.Context) (string, error) {
	if err := p.checkParkedSessions(ctx); err != nil {
		return "", err
	}
	id, err := p.storeID(ctx)
	if err != nil {
		return "", err
	}
	ours := id + "/marker." + rand.Text()
	if err := p.Cold.Put(ctx, ours, []byte(markerText)); err != nil {
		return "", fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	first, err := p.store.setOnce(ctx, markerKey, ours)
	if err == nil && first != ours {
		_ = p.Cold.Delete(ctx, ours) // A spare marker is harmless.
	}
	return first, err
}

// checkParkedSessions is for data from a release that wrote no marker. If any sessions are
// parked, the cold store must have the data of at least one.
func (p *Parking) checkParkedSessions(ctx context.Context) error {
	// Nothing is parked before the installation has an id.
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if ids, err := p.store.client.Exists(call, storeIDKey).Result(); ids == 0 {
		return classify(err)
	}
	var stubs []string
	err := p.store.scanSessions(ctx, func(ctx context.Context, keys []store.Key) error {
		if len(stubs) >= maxStubsTried {
			return nil
		}
		found, err := p.store.readField(ctx, keys, stubField)
		stubs = append(stubs, slices.DeleteFunc(found, func(stub string) bool { return stub == "" })...)
		return err
	})
	if err != nil || len(stubs) == 0 {
		return err
	}
	for _, stub := range stubs[:min(len(stubs), maxStubsTried)] {
		if found, err := p.has(ctx, parseStub(stub).parcel(0)); found || err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: %s lacks the data of the parked games, such as %s. Check the URL, and that the volume is mounted. "+
		"If the cold store is lost, start without --cold-store and delete those games", store.ErrWrongColdStore, p.Cold, parseStub(stubs[0]).parcel(0))
}

// has reports whether the cold store has an object.
func (p *Parking) has(ctx context.Context, name string) (bool, error) {
	_, err := p.Cold.Get(ctx, name, 1)
	if err != nil && !errors.Is(err, cold.ErrMissing) {
		return false, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return err == nil, nil
}
