package storetest

import (
	"testing"

	"github.com/boonbane/boonbane/service/internal/store"
)

func newIndex() store.Index {
	return store.Index{Tenant: NewKey().Tenant, Person: "noor", Name: "seats"}
}

// wantLinks checks the links that follow one, read two at a time.
func wantLinks(t *testing.T, s store.UserIndex, index store.Index, after store.Link, want ...store.Link) {
	t.Helper()
	var got []store.Link
	for {
		page, err := s.ListLinks(t.Context(), index, after, 2, "n")
		WantError(t, err, nil)
		for _, listed := range page {
			got, after = append(got, listed.Link), listed.Link
		}
		if len(page) != 2 {
			wantEqual(t, "the links", got, want)
			wantEqual(t, "the length of the last page", len(page), len(want)%2)
			return
		}
	}
}

func wantLinkCount(t *testing.T, s store.UserIndex, index store.Index, want int) {
	t.Helper()
	got, err := s.CountLinks(t.Context(), index)
	WantError(t, err, nil)
	wantEqual(t, "the count of links", got, want)
}

func linkPages(t *testing.T, near, far store.Store) {
	index := newIndex()
	links := []store.Link{
		{Session: "-", Field: "seat:z", Stamp: "1"},
		{Session: "a", Field: "seat:z", Stamp: "1"},
		{Session: "a", Field: "seat:z", Stamp: "12"},
		{Session: "a-", Field: "seat:a", Stamp: "1"},
		{Session: "ab", Field: "seat:a", Stamp: "1"},
	}
	WantError(t, near.RemoveLink(t.Context(), index, links[0]), nil)
	wantLinks(t, far, index, store.AfterSession(""))
	for _, i := range []int{4, 1, 3, 0, 2, 1} {
		WantError(t, near.AddLink(t.Context(), index, links[i]), nil)
	}
	wantLinkCount(t, far, index, len(links))
	wantLinks(t, far, index, store.AfterSession(""), links...)
	wantLinks(t, far, index, store.AfterSession("a"), links[3:]...)

	WantError(t, far.RemoveLink(t.Context(), index, links[1]), nil)
	wantLinks(t, near, index, store.AfterSession("-"), links[2:]...)
	wantLinkCount(t, near, index, len(links)-1)
}

func linkTargets(t *testing.T, near, far store.Store) {
	index := newIndex()
	write := Next(store.Write{})
	write.Put["seat:a"] = []byte("Noor's seat")
	WantError(t, near.Commit(t.Context(), store.Key{Tenant: index.Tenant, Session: "game"}, write), nil)
	want := []store.LinkListing{
		{Link: store.Link{Session: "game", Field: "seat:a", Stamp: "1"}, Head: write.Head, Field: write.Put["n"], Target: write.Put["seat:a"]},
		{Link: store.Link{Session: "game", Field: "seat:b", Stamp: "1"}, Head: write.Head, Field: write.Put["n"]},
		{Link: store.Link{Session: "gone", Field: "seat:a", Stamp: "1"}, Gone: true},
	}
	for _, listed := range want {
		WantError(t, near.AddLink(t.Context(), index, listed.Link), nil)
	}
	got, err := far.ListLinks(t.Context(), index, store.AfterSession(""), 10, "n")
	WantError(t, err, nil)
	wantEqual(t, "the links", got, want)
}

func separateIndexes(t *testing.T, near, far store.Store) {
	index := newIndex()
	link := store.Link{Session: "game", Field: "seat:a", Stamp: "1"}
	WantError(t, near.AddLink(t.Context(), index, link), nil)
	for _, other := range []store.Index{
		{Tenant: index.Tenant[1:], Person: "noor", Name: "seats"},
		{Tenant: index.Tenant, Person: "noo", Name: "seats"},
		{Tenant: index.Tenant, Person: "noor", Name: "seat"},
	} {
		wantLinks(t, far, other, store.AfterSession(""))
		wantLinkCount(t, far, other, 0)
		WantError(t, far.RemoveLink(t.Context(), other, link), nil)
	}
	wantLinks(t, far, index, store.AfterSession(""), link)
	wantEqual(t, "the tenant's sessions", listed(t, far, index.Tenant, 10), nil)
}
