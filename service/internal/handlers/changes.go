package handlers

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/search"
)

// ListChanges implements SessionService.
func (a *API) ListChanges(ctx context.Context, r *apiv1.ListChangesRequest) (*apiv1.ListChangesResponse, error) {
	page, query, err := queryOf(r)
	if err != nil {
		return nil, err
	}
	// A poll that finds nothing new leaves a parked session parked.
	c := callOf(ctx)
	now, err := c.Peek(r.GetSessionId())
	if err == nil && !now.IsWhole() && query.Span.After < now.Cursor().Revision {
		now, err = c.Read(r.GetSessionId())
	}
	if err != nil {
		return nil, err
	}
	query.Span.Last = min(query.Span.Last, now.Cursor().Revision)
	found, err := a.logOf(c, now).Find(ctx, query)
	if err != nil {
		return nil, err
	}
	response := &apiv1.ListChangesResponse{Changes: found.Changes, UndoneRevisions: found.Undone}
	if found.Reached != 0 {
		response.NextPageToken = page.tokenAfter(strconv.Itoa(int(found.Reached)))
	}
	return response, nil
}

// logOf returns a session's log as the caller sees it.
func (a *API) logOf(c call, now *ledger.Snapshot) search.Log {
	return search.Log{Ledger: a.ledger, Now: now, Limits: c, Render: func(entries []*storagev1.Entry) ([]*gamev1.Change, error) {
		return c.renderChanges(a.ledger.Log, now, entries)
	}}
}

// queryOf returns a request's page and query. The query starts where the page token says that the last
// page ended.
func queryOf(r *apiv1.ListChangesRequest) (page, search.Query, error) {
	list := "changes"
	if r.GetNewestFirst() {
		list = "newest"
	}
	p, err := pageOf(r, list)
	if err != nil {
		return p, search.Query{}, err
	}
	query := search.Query{
		// Revision 1 is the session itself, not a change.
		Span:  search.Span{After: max(r.GetAfterRevision(), 1), Last: cmp.Or(r.GetBeforeRevision(), math.MaxInt32) - 1},
		Order: search.Order(r.GetNewestFirst()), Text: r.GetText(), MaxChanges: p.size, MaxBytes: maxPageBytes,
	}
	if p.after != "" {
		reached, err := strconv.ParseUint(p.after, 10, 31)
		if err != nil {
			return p, query, badPageToken()
		}
		query.Span = query.Span.Past(int32(reached), query.Order)
	}
	query.Period, err = periodOf(r)
	return p, query, err
}

type periodRequest interface {
	GetSince() *timestamppb.Timestamp
	GetUntil() *timestamppb.Timestamp
}

func periodOf(r periodRequest) (search.Period, error) {
	const outOfRange = "must be a time in the years 1 to 9999"
	switch period := (search.Period{Since: r.GetSince(), Until: r.GetUntil()}); {
	case period.Since != nil && !period.Since.IsValid():
		return period, fault.RefuseField(engine.InvalidRequest, "since", outOfRange)
	case period.Until != nil && !period.Until.IsValid():
		return period, fault.RefuseField(engine.InvalidRequest, "until", outOfRange)
	default:
		return period, nil
	}
}
