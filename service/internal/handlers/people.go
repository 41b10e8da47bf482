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
		now, err := c.Peek(c.Session)
		if err != nil {
			return nil, err
		}
		if me.Seat, err = a.ownSeat(c, now); err != nil {
			return nil, err
		}
	}
	return me, nil
}

// DeleteUser implements SessionService.
func (a *API) DeleteUser(ctx context.Context, r *apiv1.DeleteUserRequest) (*apiv1.DeleteUserResponse, error) {
	c := callOf(ctx)
	if err := c.MaySpeakFor(r.GetUserId()); err != nil {
		return nil, err
	}
	return &apiv1.DeleteUserResponse{}, a.people.Forget(ctx, c.Tenant, r.GetUserId())
}

// listGames is ListSessions for one person. Its page token holds the id of the page's last session, so
// it reveals no session that they cannot see.
func (a *API) listGames(c call, userID string, page page) (*apiv1.ListSessionsResponse, error) {
	if err := c.MaySpeakFor(userID); err != nil {
		return nil, err
	}
	response, bytes := &apiv1.ListSessionsResponse{}, 0
	for found, err := range a.people.Games(c.Context(), c.Tenant, userID, page.after) {
		if err != nil {
			return nil, err
		}
		game := listed(found.Summary)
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
