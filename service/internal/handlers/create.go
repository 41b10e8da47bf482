package handlers

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/people"
	"github.com/boonbane/boonbane/service/internal/store"
)

// CreateSession implements SessionService.
func (a *API) CreateSession(ctx context.Context, r *apiv1.CreateSessionRequest) (*apiv1.CreateSessionResponse, error) {
	requestID, err := requestIDOf(ctx, r.GetRequestId())
	if err != nil {
		return nil, err
	}
	c := callOf(ctx)
	opening, err := c.opening("id", r.GetSession().GetId(), requestID, "")
	if err != nil {
		return nil, err
	}
	session, err := a.addSession(c, opening, func() (*ledger.Snapshot, error) {
		return a.ledger.Create(ctx, opening, orEmpty(r.GetSession()))
	})
	return &apiv1.CreateSessionResponse{Session: session}, err
}

// CopySession implements SessionService.
func (a *API) CopySession(ctx context.Context, r *apiv1.CopySessionRequest) (*apiv1.CopySessionResponse, error) {
	c, asked := callOf(ctx), orEmpty(r.GetCopy())
	caller, source, err := a.ledger.PeekAs(ctx, c.key(r), c.Caller)
	if err != nil {
		return nil, err
	}
	requestID, err := requestIDOf(ctx, r.GetRequestId())
	if err := cmp.Or(caller.MayCopy(c.TenantInfo), engine.Validate(asked), err); err != nil {
		return nil, err
	}
	opening, err := c.opening("id", asked.GetId(), requestID, r.GetSessionId()+":copy\x00")
	if err != nil {
		return nil, err
	}
	if !source.IsWhole() {
		// Wake the source only for a copy that can be made.
		if err := a.quota.Check(ctx, c.quotaRequest(opening)); err != nil {
			return nil, err
		}
		if caller, source, err = a.ledger.ReadAs(ctx, c.key(r), c.Caller); err != nil {
			return nil, err
		} else if err := caller.MayCopy(c.TenantInfo); err != nil {
			return nil, err
		}
	}
	session, err := a.addSession(c, opening, func() (*ledger.Snapshot, error) {
		return a.ledger.Copy(ctx, opening, source, &gamev1.Session{Id: asked.GetId(), Name: asked.GetName()})
	})
	return &apiv1.CopySessionResponse{Session: session}, err
}

// opening checks that the caller may create a session, and returns the [ledger.Opening] for it. If id
// is empty, the session's id is derived from scope and requestID, so that a retry names the same
// session. With no requestID either, a person's is random, and a key's is left empty.
func (c call) opening(idField, id, requestID, scope string) (ledger.Opening, error) {
	if err := c.MayCreate(c.TenantInfo); err != nil {
		return ledger.Opening{}, err
	}
	switch isPerson := c.Kind == access.Person; {
	case isPerson && id != "":
		// ALREADY_EXISTS would tell them which ids other people's sessions have.
		return ledger.Opening{}, fault.RefuseField(engine.InvalidRequest, idField, "the server picks the id of a person's session; leave it out")
	case isPerson && requestID != "":
		// The id is an HMAC. With a plain hash, anyone who knew the request id could check a guess at the
		// creator's user id.
		mac := hmac.New(sha256.New, c.TenantInfo.Record.GetSecret())
		fmt.Fprintf(mac, "session\x00%s\x00%s%s", c.UserID, scope, requestID)
		id = ids.Derive(string(mac.Sum(nil)))
	case isPerson:
		id = ids.New()
	case id == "" && requestID != "":
		id = ids.Derive(scope + requestID)
	}
	opening := ledger.Opening{Key: store.Key{Tenant: c.Tenant, Session: id}, RequestID: requestID, Caller: c.Caller}
	if c.Kind == access.Person {
		opening.Host = people.NewHost(c.Tenant, c.UserID)
	}
	return opening, nil
}
