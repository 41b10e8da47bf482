package handlers

import (
	"context"
	"maps"
	"slices"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// GetRoster implements SessionService.
func (a *API) GetRoster(ctx context.Context, r *apiv1.GetRosterRequest) (*apiv1.GetRosterResponse, error) {
	c := callOf(ctx)
	now, err := c.Peek(r.GetSessionId())
	if err != nil {
		return nil, err
	}
	summary, roster := now.Summarize(), &apiv1.GetRosterResponse{}
	for _, id := range slices.Sorted(maps.Keys(now.Seats)) {
		if seat := now.Seats[id]; !seat.GetClaimable() {
			roster.Members = append(roster.Members, &apiv1.Member{
				SeatId: id, Name: seat.GetName(), Role: apiv1.Role(seat.GetRole()), CharacterIds: ledger.CharactersSeen(c.View(), summary, seat),
			})
		}
	}
	return roster, nil
}
