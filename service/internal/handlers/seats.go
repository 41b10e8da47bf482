package handlers

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/authn"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

const maxSeats = 200

// CreateSeat implements SessionService.
func (a *API) CreateSeat(ctx context.Context, r *apiv1.CreateSeatRequest) (*apiv1.CreateSeatResponse, error) {
	c, asked := callOf(ctx), orEmpty(r.GetSeat())
	blank, err := c.newSeat(asked, r.GetRequestId())
	if err != nil {
		return nil, err
	}
	var token string
	seat, err := a.putSeat(ctx, r, func(now *ledger.Snapshot) (*storagev1.Seat, error) {
		seat, err := seatFor(now, asked, blank)
		if token = ""; err == nil && seat.GetUserId() == "" {
			token, seat.TokenHash = authn.NewSeatToken(c.Tenant, r.GetSessionId(), seat.GetId())
		}
		return seat, err
	})
	return &apiv1.CreateSeatResponse{Seat: seat, Token: token}, err
}

// newSeat returns a seat with only the fields that cannot be edited later.
func (c call) newSeat(asked *apiv1.Seat, requestID string) (*storagev1.Seat, error) {
	asked.Id = ""
	seat := &storagev1.Seat{Id: ids.New(), UserId: asked.GetUserId()}
	if seat.GetUserId() != "" {
		if err := c.MaySeat(seat.GetUserId()); err != nil {
			return nil, err
		}
	}
	requestID, err := requestIDOf(c.Context(), requestID)
	if err != nil || requestID == "" {
		return seat, err
	}
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(asked)
	// The hash includes the caller's seat. A repeat replaces the token, so one director could otherwise
	// invalidate a token by repeating another's request id.
	seat.RequestHash, seat.AskedHash = ids.Derive(c.Seat.GetId()+":"+requestID), ids.Derive(string(wire))
	return seat, err
}

// seatFor returns a copy of the seat that a request has already made, or else a new one.
func seatFor(now *ledger.Snapshot, asked *apiv1.Seat, blank *storagev1.Seat) (*storagev1.Seat, error) {
	for id, made := range now.Seats {
		// It has the same id if this call's first attempt was applied and its reply was lost.
		if id != blank.GetId() && (blank.GetRequestHash() == "" || made.GetRequestHash() != blank.GetRequestHash()) {
			continue
		}
		if made.GetAskedHash() != blank.GetAskedHash() {
			return nil, fault.Refuse(fault.RequestIDReused, "This requestId was used for a different seat. Give each seat its own.")
		}
		return made.CloneVT(), nil
	}
	seat, err := storedSeat(now, asked, blank)
	switch {
	case err != nil:
		return nil, err
	case access.SeatOf(seat.GetUserId(), now.Seats) != nil:
		return nil, fault.RefuseField(engine.AlreadyExists, "userId", "that person already has a seat in this session")
	case len(now.Seats) >= maxSeats:
		return nil, fault.Refuse(engine.LimitExceeded, "A session has at most %s seats. Delete one first.", fact.Number("limit", maxSeats))
	}
	return seat, nil
}

// UpdateSeat implements SessionService.
func (a *API) UpdateSeat(ctx context.Context, r *apiv1.UpdateSeatRequest) (*apiv1.UpdateSeatResponse, error) {
	c := callOf(ctx)
	if !c.IsDirector() {
		seat, err := a.setOwnLanguage(c, r)
		return &apiv1.UpdateSeatResponse{Seat: seat}, err
	}
	seat, err := a.putSeat(ctx, r, func(now *ledger.Snapshot) (*storagev1.Seat, error) {
		caller, err := c.ResolveSeat(now.Seats)
		if err != nil {
			return nil, err
		}
		if !caller.IsDirector() { // The role has changed since the call began.
			return nil, caller.DeniedByRole()
		}
		old, ok := now.Seats[r.GetSeatId()]
		if !ok {
			return nil, noSeat(r.GetSeatId())
		}
		edited, err := c.editSeat(old, orEmpty(r.GetSeat()), r.GetUpdateMask().GetPaths())
		if err != nil {
			return nil, err
		}
		seat, err := storedSeat(now, edited, old)
		if err != nil {
			return nil, err
		}
		return seat, caller.CheckLastDirector(seat.GetId(), seat, now.Seats, now.CreatedByPerson())
	})
	return &apiv1.UpdateSeatResponse{Seat: seat}, err
}

// ReplaceSeatToken implements SessionService.
func (a *API) ReplaceSeatToken(ctx context.Context, r *apiv1.ReplaceSeatTokenRequest) (*apiv1.ReplaceSeatTokenResponse, error) {
	c := callOf(ctx)
	token, hash := authn.NewSeatToken(c.Tenant, r.GetSessionId(), r.GetSeatId())
	seat, err := a.putSeat(ctx, r, func(now *ledger.Snapshot) (*storagev1.Seat, error) {
		caller, err := c.ResolveSeat(now.Seats)
		if err != nil {
			return nil, err
		}
		seat := now.Seats[r.GetSeatId()].CloneVT()
		switch {
		case seat == nil:
			return nil, noSeat(r.GetSeatId())
		case seat.GetId() == caller.Seat.GetId(): // If the response were lost, the caller would be locked out.
			return nil, fault.RefuseField(engine.InvalidRequest, "seatId", "is your own; make another seat, and delete this one from there")
		case seat.GetUserId() != "" && !r.GetUnseat():
			return nil, fault.RefuseField(engine.InvalidRequest, "unseat", "must be set, since a person has this seat")
		case seat.GetUserId() != "":
			seat.UserId, seat.LinkStamp, seat.ClaimedHash, seat.Claimable = "", "", nil, true
		}
		seat.TokenHash = hash
		return seat, nil
	})
	return &apiv1.ReplaceSeatTokenResponse{Seat: seat, Token: token}, err
}

// DeleteSeat implements SessionService.
func (a *API) DeleteSeat(ctx context.Context, r *apiv1.DeleteSeatRequest) (*apiv1.DeleteSeatResponse, error) {
	c := callOf(ctx)
	before, err := c.Peek(r.GetSessionId())
	if err != nil {
		return nil, err
	}
	mayRemove := func(now *ledger.Snapshot) error {
		caller, err := c.ResolveSeat(now.Seats)
		if err != nil {
			return err
		}
		return cmp.Or(caller.MayRemove(r.GetSeatId()), caller.CheckLastDirector(r.GetSeatId(), nil, now.Seats, now.CreatedByPerson()))
	}
	if err := mayRemove(before); err != nil {
		return nil, err
	}
	// This is checked outside the commit, whose retry may find that its first attempt removed the seat.
	if _, ok := before.Seats[r.GetSeatId()]; !ok {
		return nil, noSeat(r.GetSeatId())
	}
	var grace time.Duration
	if c.Kind == access.Key {
		grace = ledger.AbandonGrace
	}
	return &apiv1.DeleteSeatResponse{}, a.ledger.RemoveSeat(ctx, c.key(r), r.GetSeatId(), grace, mayRemove)
}

// ListSeats implements SessionService.
func (a *API) ListSeats(ctx context.Context, r *apiv1.ListSeatsRequest) (*apiv1.ListSeatsResponse, error) {
	page, err := pageOf(r, "seats")
	if err != nil {
		return nil, err
	}
	c := callOf(ctx)
	now, err := c.Peek(r.GetSessionId())
	if err != nil {
		return nil, err
	}
	seats, next := pageByID(page, now.Seats, func(_ string, seat *storagev1.Seat) *apiv1.Seat { return c.shown(seat) })
	return &apiv1.ListSeatsResponse{Seats: seats, NextPageToken: next}, nil
}

// ClaimSeat implements SessionService.
func (a *API) ClaimSeat(ctx context.Context, r *apiv1.ClaimSeatRequest) (*apiv1.ClaimSeatResponse, error) {
	c := callOf(ctx)
	invitation, err := authn.ParseInvitation(c.Caller, r.GetToken())
	if err != nil {
		return nil, err
	}
	key := store.Key{Tenant: c.Tenant, Session: invitation.Session}
	// Check the invitation before PutSeat, so that a forged one cannot wake a parked session or delay its writes.
	now, err := a.ledger.Peek(ctx, key)
	if err == nil {
		_, err = invitation.Claim(now.Seats)
	}
	if err == nil {
		c.Seat, now, err = a.people.PutSeat(ctx, key, func(now *ledger.Snapshot) (*storagev1.Seat, error) { return invitation.Claim(now.Seats) })
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, authn.NoInvitation()
	} else if err != nil {
		return nil, err
	}
	seat, err := a.ownSeat(c, now)
	return &apiv1.ClaimSeatResponse{SessionId: key.Session, Seat: seat}, err
}

// ownSeat returns the caller's seat, with only the characters that it can see.
func (a *API) ownSeat(c call, now *ledger.Snapshot) (seat *apiv1.Seat, err error) {
	seat = c.shown(c.Seat)
	seat.CharacterIds, err = a.ledger.VisibleCharacters(c.Context(), now, c.Seat)
	return seat, err
}

// putSeat stores a seat, if the caller may still make the call when it is written.
func (a *API) putSeat(ctx context.Context, r sessionRequest, decide func(*ledger.Snapshot) (*storagev1.Seat, error)) (*apiv1.Seat, error) {
	c := callOf(ctx)
	seat, _, err := a.people.PutSeat(ctx, c.key(r), func(now *ledger.Snapshot) (*storagev1.Seat, error) {
		if err := c.Authorize(now); err != nil {
			return nil, err
		}
		return decide(now)
	})
	return c.shown(seat), err
}

func noSeat(id string) error {
	return fault.Refuse(engine.NotFound, "missing.seat", fact.Quoted("seatId", id))
}
