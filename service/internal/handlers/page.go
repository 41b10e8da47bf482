package handlers

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const (
	maxPageSize  = 500
	maxPageBytes = 3 << 20
)

// A page is the part of a list that a request asks for. Its token holds the
// list's name and the last item given, and so works on any replica.
type page struct {
	list, after string
	size        int
}

type listRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

func pageOf(r listRequest, list string) (page, error) {
	p := page{list: list, size: min(cmp.Or(int(r.GetPageSize()), maxPageSize), maxPageSize)}
	if r.GetPageToken() == "" {
		return p, nil
	}
	token, err := base64.RawURLEncoding.DecodeString(r.GetPageToken())
	after, ok := strings.CutPrefix(string(token), list+":")
	if err != nil || !ok || !ids.Valid(after) {
		return page{}, badPageToken()
	}
	p.after = after
	return p, nil
}

// tokenAfter returns the token of the page that follows an item, if one is given.
func (p page) tokenAfter(last string) string {
	if last == "" {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString([]byte(p.list + ":" + last))
}

// isFull reports whether a page that has count items has no room for another. bytes is the page's size
// with that item added.
func (p page) isFull(count, bytes int) bool {
	return count == p.size || count > 0 && bytes > maxPageBytes
}

// fitPage returns as many of the items as one page holds, and always the first.
func fitPage[M interface{ SizeVT() int }](p page, items []M) []M {
	bytes := 0
	for i, item := range items {
		if bytes += item.SizeVT(); p.isFull(i, bytes) {
			return items[:i]
		}
	}
	return items
}

// pageByID returns one page of a map's items as they are shown, and the token of the next.
func pageByID[S any, M interface{ SizeVT() int }](p page, stored map[string]S, show func(id string, item S) M) (items []M, next string) {
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(stored)), func(id string) bool { return id <= p.after })
	for _, id := range rest {
		items = append(items, show(id, stored[id]))
	}
	if items = fitPage(p, items); len(items) < len(rest) {
		next = p.tokenAfter(rest[len(items)-1])
	}
	return items, next
}

func badPageToken() error {
	return fault.RefuseField(engine.InvalidRequest, "pageToken", "is not a nextPageToken of this list")
}
