package handlers

import (
	"cmp"
	"context"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/permit"
)

// GetSession implements SessionService.
func (a *API) GetSession(ctx context.Context, r *apiv1.GetSessionRequest) (*apiv1.GetSessionResponse, error) {
	c, now, err := a.read(ctx, r)
	if err != nil {
		return nil, err
	}
	session, err := c.renderSession(now)
	return &apiv1.GetSessionResponse{Session: session}, err
}

// GetCharacter implements SessionService.
func (a *API) GetCharacter(ctx context.Context, r *apiv1.GetCharacterRequest) (*apiv1.GetCharacterResponse, error) {
	c, now, err := a.read(ctx, r)
	if err != nil {
		return nil, err
	}
	character, ok := c.View().Character(now.State, r.GetCharacterId())
	if !ok {
		return nil, permit.NoCharacter(r.GetCharacterId())
	}
	return &apiv1.GetCharacterResponse{Character: character}, nil
}

// DeleteSession implements SessionService.
func (a *API) DeleteSession(ctx context.Context, r *apiv1.DeleteSessionRequest) (*apiv1.DeleteSessionResponse, error) {
	c := callOf(ctx)
	if r.ExpectedRevision == nil && c.Seat == nil { // A key may delete even a damaged session.
		return &apiv1.DeleteSessionResponse{}, a.ledger.Delete(ctx, c.key(r))
	}
	return &apiv1.DeleteSessionResponse{}, a.ledger.DeleteIf(ctx, c.key(r), func(now *ledger.Snapshot) error {
		if err := c.Authorize(now); err != nil || r.ExpectedRevision == nil {
			return err
		}
		return now.CheckRevision(r.GetExpectedRevision())
	})
}

// ListSessions implements SessionService.
func (a *API) ListSessions(ctx context.Context, r *apiv1.ListSessionsRequest) (*apiv1.ListSessionsResponse, error) {
	page, err := pageOf(r, "sessions")
	if err != nil {
		return nil, err
	}
	c := callOf(ctx)
	if userID := cmp.Or(r.GetUserId(), c.UserID); userID != "" {
		return a.listGames(c, userID, page)
	}
	summaries, next, err := a.ledger.List(ctx, c.Tenant, page.after, page.size)
	if err != nil {
		return nil, err
	}
	response := &apiv1.ListSessionsResponse{NextPageToken: page.tokenAfter(next)}
	for _, s := range summaries {
		response.Sessions = append(response.Sessions, listed(s))
	}
	return response, nil
}

func listed(s ledger.Summary) *apiv1.SessionSummary {
	return &apiv1.SessionSummary{Id: s.ID, Name: s.Name, Revision: s.Revision, CreateTime: s.CreateTime, UpdateTime: s.UpdateTime}
}

// RevealDice implements SessionService.
func (a *API) RevealDice(ctx context.Context, r *apiv1.RevealDiceRequest) (*apiv1.RevealDiceResponse, error) {
	change, err := a.submit(ctx, r, &gamev1.Command{Verb: &gamev1.Command_RevealDice{RevealDice: &gamev1.RevealDice{}}})
	response := &apiv1.RevealDiceResponse{Change: asPreferred(ctx, change)}
	for _, event := range change.GetEvents() {
		if revealed := event.GetDiceRevealed(); revealed != nil {
			response.Secret = revealed.GetSecret()
		}
	}
	return response, err
}
