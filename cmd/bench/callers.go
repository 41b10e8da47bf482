package main

import (
	"context"
	"strconv"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/issuertest"
)

const adminKey = "the-benchmark-has-an-admin"

// kindsOfCaller compares a key, players' seats and signed-in people, on the same commands
// and one server. Each table has a seat or a person of its own.
func (b *bench) kindsOfCaller(ctx context.Context, h *harness) error {
	issuer := issuertest.New()
	defer issuer.Close()
	store := h.startRedis()
	service := h.startService(store, "--admin-key", adminKey)
	_, err := apiv1.NewTenantServiceClient(service.conn).UpdateTenant(asCaller(ctx, adminKey), &apiv1.UpdateTenantRequest{
		TenantId: "default", Tenant: &apiv1.Tenant{Identity: &apiv1.Identity{Issuer: issuer.URL, Audience: issuertest.Audience}},
	})
	if err != nil {
		return err
	}

	key, err := newPlayersVariant(ctx, "key", service, func(string) (string, error) { return apiKey, nil })
	if err != nil {
		return err
	}
	seat, err := newPlayersVariant(ctx, "seat", service, func(session string) (string, error) { return service.seatAll(ctx, session, "") })
	if err != nil {
		return err
	}
	person, err := newPlayersVariant(ctx, "person", service, func(session string) (string, error) {
		_, err := service.seatAll(ctx, session, session)
		return issuer.Token(session), err
	})
	if err != nil {
		return err
	}
	if err := b.compare(ctx, key, seat, person); err != nil {
		return err
	}
	b.figures.add("seatOverKey", "", ratios(seat.rates, key.rates)...)
	b.figures.add("personOverSeat", "", ratios(person.rates, seat.rates)...)
	return seat.tables.audit(ctx, service)
}

// newPlayersVariant sets up tables in free play, where a player needs no director to go on.
func newPlayersVariant(ctx context.Context, name string, s *server, tokenFor func(session string) (string, error)) (*variant, error) {
	var script []*gamev1.Command
	for i := range partySize {
		id := characterID(i)
		script = append(script, action(id, nil), boost(id, "River-Born", "Sure Footing", gamev1.Cost_COST_UNSPECIFIED), action(id, nil))
	}
	tables, moves, tokens := make(tableSet, sessions), movesOf(script), map[string]string{}
	for i := range tables {
		session := newSession(name+"-"+strconv.Itoa(i), partySize)
		session.Scene.TurnOrder = nil
		_, err := s.sessions.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: session})
		if err != nil {
			return nil, err
		}
		if tokens[session.GetId()], err = tokenFor(session.GetId()); err != nil {
			return nil, err
		}
		tables[i] = &table{id: session.GetId(), moves: moves}
	}
	send := func(ctx context.Context, session, requestID string, m move) error {
		return s.overGRPC(asCaller(ctx, tokens[session]), session, requestID, m)
	}
	err := tables.playEach(ctx, send, 1) // to warm the caches of tokens
	return &variant{name: name, tables: tables, send: send}, err
}

// seatAll makes a player's seat for the whole party, and returns its token. A seat with a userID has none.
func (s *server) seatAll(ctx context.Context, session, userID string) (string, error) {
	seat := &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, UserId: userID}
	for i := range partySize {
		seat.CharacterIds = append(seat.CharacterIds, characterID(i))
	}
	created, err := s.sessions.CreateSeat(ctx, &apiv1.CreateSeatRequest{SessionId: session, Seat: seat})
	return created.GetToken(), err
}
