package boltstore

import (
	"bytes"
	"context"
	"errors"
	"iter"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
)

// linksBucket is created on first use. Its keys are "<tenant>:<person>:<index>:<link>",
// and its values are empty.
var linksBucket = []byte("links")

func linkKey(index store.Index, link string) []byte {
	return []byte(index.Tenant + ":" + index.Person + ":" + index.Name + ":" + link)
}

// AddLink implements [store.UserIndex].
func (s *Store) AddLink(ctx context.Context, index store.Index, link store.Link) error {
	return s.update(ctx, store.Key{}, func(tx *bolt.Tx) error { return putLink(tx, index, link) })
}

func putLink(tx *bolt.Tx, index store.Index, link store.Link) error {
	links, err := tx.CreateBucketIfNotExists(linksBucket)
	if err != nil {
		return err
	}
	return links.Put(linkKey(index, link.String()), nil)
}

// RemoveLink implements [store.UserIndex].
func (s *Store) RemoveLink(ctx context.Context, index store.Index, link store.Link) error {
	return s.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
		if links := tx.Bucket(linksBucket); links != nil {
			return links.Delete(linkKey(index, link.String()))
		}
		return nil
	})
}

// CountLinks implements [store.UserIndex].
func (s *Store) CountLinks(ctx context.Context, index store.Index) (count int, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		for range linksAfter(tx, index, store.Link{}) {
			count++
		}
		return nil
	})
	return count, err
}

// ListLinks implements [store.UserIndex].
func (s *Store) ListLinks(ctx context.Context, index store.Index, after store.Link, limit int, field string) (page []store.LinkListing, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		for link := range linksAfter(tx, index, after) {
			found, err := find(tx, nameOf(store.Key{Tenant: index.Tenant, Session: link.Session}))
			listed := store.LinkListing{Link: link, Gone: errors.Is(err, store.ErrNotFound)}
			if err == nil {
				listed.Head, listed.Field = bytes.Clone(found.head()), bytes.Clone(found.fields.Get([]byte(field)))
				listed.Target = bytes.Clone(found.fields.Get([]byte(link.Field)))
			}
			if page = append(page, listed); len(page) == limit {
				break
			}
		}
		return nil
	})
	return page, err
}

func linksAfter(tx *bolt.Tx, index store.Index, after store.Link) iter.Seq[store.Link] {
	return func(yield func(store.Link) bool) {
		links := tx.Bucket(linksBucket)
		if links == nil {
			return
		}
		prefix, cursor := linkKey(index, ""), links.Cursor()
		for key, _ := cursor.Seek(linkKey(index, after.String()+"\x00")); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
			if !yield(store.ParseLink(string(key[len(prefix):]))) {
				return
			}
		}
	}
}
