package redisstore

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// unusedSuffix names an empty object. Its modification time is when its upload was first found unused.
	unusedSuffix = ".unused"
	// collectTime ends a listing that has stalled.
	collectTime = 3 * time.Hour
)

// Collect implements [store.Parker].
func (p *Parking) Collect(ctx context.Context, keep time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, collectTime)
	defer cancel()
	id, err := p.storeID(ctx)
	if err != nil {
		return err
	}
	var upload []cold.Object
	for object, err := range p.Cold.List(ctx, id) {
		if err != nil {
			return err
		}
		if len(upload) > 0 && uploadOf(object) != uploadOf(upload[0]) {
			if err := p.collect(ctx, upload, keep); err != nil {
				return err
			}
			upload = nil
		}
		upload = append(upload, object)
	}
	if len(upload) == 0 {
		return nil
	}
	return p.collect(ctx, upload, keep)
}

func uploadOf(object cold.Object) string {
	return strings.TrimSuffix(object.Name, path.Ext(object.Name))
}

// collect marks, unmarks or deletes one upload, given its objects.
func (p *Parking) collect(ctx context.Context, objects []cold.Object, keep time.Duration) error {
	upload := uploadOf(objects[0])
	f, ok := folderOf(upload)
	if !ok {
		return nil
	}
	// A session that Redis lacks may have been lost rather than deleted, so its data is kept.
	exists, parkedIn, err := p.store.folderStatus(ctx, f)
	if errors.Is(err, store.ErrDamaged) {
		return nil
	} else if err != nil || !exists {
		return err
	}
	unused := slices.IndexFunc(objects, func(object cold.Object) bool { return object.Name == upload+unusedSuffix })
	switch {
	case parkedIn == upload && unused >= 0:
		return p.Cold.Delete(ctx, upload+unusedSuffix)
	case parkedIn == upload:
	case unused < 0:
		return p.Cold.Put(ctx, upload+unusedSuffix, nil)
	case time.Since(objects[unused].Written) >= keep:
		for _, object := range objects { // The .unused object sorts last, so a failure is retried.
			if err := p.Cold.Delete(ctx, object.Name); err != nil {
				return err
			}
		}
	}
	return nil
}
