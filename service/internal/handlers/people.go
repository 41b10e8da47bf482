package handlers

import (
	"context"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/access"
)

// GetMe implements SessionService.
func (a *API) GetMe(ctx context.Context, _ *apiv1.GetMeRequest) (*apiv1.GetMeResponse, error) {
	c, me := callOf(ctx), &apiv1.GetMeResponse{}
	if c.Kind != access.Seat {
		me.Tenant, me.UserId = c.Tenant, c.UserID
	}
	if c.Seat != nil {
		me.SessionId = c.Session
		_, now, err := a.read(ctx, me)
		if err != nil {
			return nil, err
		}
		me.Seat = c.ownSeat(now)
	}
	return me, nil
}

// DeleteUser implements SessionService.
func (a *API) DeleteUser(ctx context.Context, r *apiv1.DeleteUserRequest) (*apiv1.DeleteUserResponse, error) {
	c := callOf(ctx)
	if err := c.MaySpeakFor(r.GetUserId()); err != nil {
		return nil, err
	}
	return &apiv1.DeleteUserResponse{}, a.ledger.Forget(ctx, c.Tenant, r.GetUserId())
}

// listGames is ListSessions for one person. Its token names only a session that it has shown.
func (a *API) listGames(c call, userID string, page page) (*apiv1.ListSessionsResponse, error) {
	if err := c.MaySpeakFor(userID); err != nil {
		return nil, err
	}
	response, bytes := &apiv1.ListSessionsResponse{}, 0
	for found, err := range a.ledger.Games(c.Context(), c.Tenant, userID, page.after) {
		if err != nil {
			return nil, err
		}
		game := listed(found)
		game.Seat = c.shown(found.Seat)
		for _, wait := range found.Waits {
			game.Waiting = append(game.Waiting, &apiv1.Wait{CharacterId: wait.CharacterID, Reason: wait.Reason})
		}
		bytes += game.SizeVT()
		if n := len(response.Sessions); page.isFull(n, bytes) {
			response.NextPageToken = page.tokenAfter(response.Sessions[n-1].GetId())
			break
		}
		response.Sessions = append(response.Sessions, game)
	}
	return response, nil
}
