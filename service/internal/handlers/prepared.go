package handlers

import (
	"context"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// CreatePrepared implements SessionService.
func (a *API) CreatePrepared(ctx context.Context, r *apiv1.CreatePreparedRequest) (*apiv1.CreatePreparedResponse, error) {
	change, err := a.edit(ctx, r, &gamev1.Command{Verb: &gamev1.Command_CreatePrepared{CreatePrepared: orEmpty(r.GetPrepared())}})
	return &apiv1.CreatePreparedResponse{Change: change}, err
}

// GetPrepared implements SessionService.
func (a *API) GetPrepared(ctx context.Context, r *apiv1.GetPreparedRequest) (*apiv1.GetPreparedResponse, error) {
	_, now, err := a.read(ctx, r)
	if err != nil {
		return nil, err
	}
	entry, ok := engine.PreparedOf(now.State, r.GetPreparedId())
	if !ok {
		return nil, fault.Refuse(engine.NotFound, "missing.prepared", fact.Quoted("preparedId", r.GetPreparedId()))
	}
	return &apiv1.GetPreparedResponse{Prepared: entry}, nil
}

// UpdatePrepared implements SessionService.
func (a *API) UpdatePrepared(ctx context.Context, r *apiv1.UpdatePreparedRequest) (*apiv1.UpdatePreparedResponse, error) {
	edit := &gamev1.UpdatePrepared{PreparedId: r.GetPreparedId(), Prepared: orEmpty(r.GetPrepared()), UpdateMask: orEmpty(r.GetUpdateMask())}
	change, err := a.edit(ctx, r, &gamev1.Command{Verb: &gamev1.Command_UpdatePrepared{UpdatePrepared: edit}})
	return &apiv1.UpdatePreparedResponse{Change: change}, err
}

// DeletePrepared implements SessionService.
func (a *API) DeletePrepared(ctx context.Context, r *apiv1.DeletePreparedRequest) (*apiv1.DeletePreparedResponse, error) {
	edit := &gamev1.DeletePrepared{PreparedId: r.GetPreparedId()}
	change, err := a.edit(ctx, r, &gamev1.Command{Verb: &gamev1.Command_DeletePrepared{DeletePrepared: edit}})
	return &apiv1.DeletePreparedResponse{Change: change}, err
}
