package handlers

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// ListChanges implements SessionService.
func (a *API) ListChanges(ctx context.Context, r *apiv1.ListChangesRequest) (*apiv1.ListChangesResponse, error) {
	page, wanted, err := changesWanted(r)
	if err != nil {
		return nil, err
	}
	// A poll that finds nothing new leaves a parked session parked.
	c := callOf(ctx)
	now, err := c.Peek(r.GetSessionId())
	if err == nil && !now.IsWhole() && wanted.after < now.Cursor().Revision {
		now, err = c.Read(r.GetSessionId())
	}
	if err != nil {
		return nil, err
	}
	wanted.last = min(wanted.last, now.Cursor().Revision)
	size := min(page.size, wanted.count())
	defer c.Mark()() // The transport reserves for the answer, which replaces the entries.
	var entries []*storagev1.Entry
	switch {
	case size == 0:
	case r.GetNewestFirst():
		entries, err = a.ledger.LastEntries(ctx, now, wanted.last, size)
		slices.Reverse(entries)
	default:
		entries, err = a.ledger.Entries(ctx, now, wanted.after, size)
	}
	if err != nil {
		return nil, err
	}
	changes, err := c.renderChanges(now, entries)
	if err != nil {
		return nil, err
	}

	response := &apiv1.ListChangesResponse{Changes: fitPage(page, changes)}
	if n := len(response.Changes); n < wanted.count() {
		response.NextPageToken = page.tokenAfter(strconv.Itoa(int(changes[n-1].GetRevision())))
	}
	return response, nil
}

// A span is the revisions that follow after, up to and including last.
type span struct{ after, last int32 }

func (s span) count() int { return max(int(s.last)-int(s.after), 0) }

// changesWanted returns what a request asks for, less what its earlier pages had.
func changesWanted(r *apiv1.ListChangesRequest) (page, span, error) {
	// Revision 1 is the session itself, not a change.
	wanted := span{after: max(r.GetAfterRevision(), 1), last: cmp.Or(r.GetBeforeRevision(), math.MaxInt32) - 1}
	list := "changes"
	if r.GetNewestFirst() {
		list = "newest"
	}
	p, err := pageOf(r, list)
	if err != nil || p.after == "" {
		return p, wanted, err
	}
	given, err := strconv.ParseUint(p.after, 10, 31)
	switch {
	case err != nil:
		return p, wanted, badPageToken()
	case r.GetNewestFirst():
		wanted.last = min(wanted.last, int32(given)-1)
	default:
		wanted.after = max(wanted.after, int32(given))
	}
	return p, wanted, nil
}
