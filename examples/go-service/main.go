// This program is a minimal platform. It adds a customer to a running server, and relays the calls
// of two of that customer's users over gRPC.
//
//	BOONBANE_TOKEN=$BOONBANE_ADMIN_KEY go run ./examples/go-service 127.0.0.1:9090
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net/url"
	"os"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// gRPC sends a call again when the answer is UNAVAILABLE. That is safe for the methods
// listed, because each request below has a request id or can be repeated as it is.
const retryPolicy = `{"methodConfig": [{
  "name": [{"service": "boonbane.api.v1.RulesService"},
           {"service": "boonbane.api.v1.SessionService", "method": "CreateSession"},
           {"service": "boonbane.api.v1.SessionService", "method": "CreateSeat"},
           {"service": "boonbane.api.v1.SessionService", "method": "ClaimSeat"},
           {"service": "boonbane.api.v1.SessionService", "method": "ListSessions"},
           {"service": "boonbane.api.v1.SessionService", "method": "DeleteUser"}],
  "retryPolicy": {"maxAttempts": 5, "initialBackoff": "0.2s", "maxBackoff": "3s", "backoffMultiplier": 3,
                  "retryableStatusCodes": ["UNAVAILABLE"]}}]}`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go-service HOST:PORT, with the admin key in BOONBANE_TOKEN")
	}
	if err := run(os.Args[1], os.Getenv("BOONBANE_TOKEN")); err != nil {
		log.Fatal(err)
	}
}

func run(address, adminKey string) error {
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultServiceConfig(retryPolicy))
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	admin := metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+adminKey)
	relayKey, err := addCustomer(admin, apiv1.NewTenantServiceClient(conn), "The Ferry Guild")
	if err != nil {
		return err
	}
	// The user must be one whom the platform has signed in itself.
	as := func(user string) context.Context {
		return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+relayKey, "boonbane-user", url.PathEscape(user))
	}
	p := platform{apiv1.NewSessionServiceClient(conn), apiv1.NewRulesServiceClient(conn)}

	session, invitation, err := p.host(as("dara@example.com"))
	if err != nil {
		return err
	}
	noor := as("noor@example.com")
	if _, err := p.sessions.ClaimSeat(noor, &apiv1.ClaimSeatRequest{Token: invitation}); err != nil {
		return err
	}
	if err := p.showGames(noor); err != nil {
		return err
	}
	if err := p.play(noor, session); err != nil {
		return err
	}
	// She closes her account.
	if _, err := p.sessions.DeleteUser(noor, &apiv1.DeleteUserRequest{UserId: "noor@example.com"}); err != nil {
		return err
	}
	return p.showGames(noor)
}

// addCustomer makes a tenant with limits, and returns the one secret that its users' calls need.
func addCustomer(admin context.Context, tenants apiv1.TenantServiceClient, name string) (relayKey string, err error) {
	created, err := tenants.CreateTenant(admin, &apiv1.CreateTenantRequest{Tenant: &apiv1.Tenant{
		Name: name, UsersCreateSessions: true, Quotas: &apiv1.Quotas{MaxSessions: 500, CallsPerSecond: 200},
	}})
	if err != nil {
		return "", err
	}
	key, err := tenants.CreateKey(admin, &apiv1.CreateKeyRequest{TenantId: created.GetTenant().GetId(), Key: &apiv1.Key{Relay: true}})
	return key.GetSecret(), err
}

// A platform makes each call as the user whom its context names.
type platform struct {
	sessions apiv1.SessionServiceClient
	rules    apiv1.RulesServiceClient
}

// host starts a game, gives Wren the first turn, and returns an invitation to play her.
func (p platform) host(user context.Context) (session, invitation string, err error) {
	created, err := p.sessions.CreateSession(user, &apiv1.CreateSessionRequest{
		RequestId: rand.Text(),
		Session: &gamev1.Session{Name: "The Crossing", Scene: &gamev1.Scene{TurnOrder: []string{"wren"}}, Characters: []*gamev1.Character{{
			Id: "wren", Name: "Wren", SkillSets: []*gamev1.SkillSet{{Name: "Ferry Pilot", Die: gamev1.Die_DIE_D6}},
		}}},
	})
	if err != nil {
		return "", "", err
	}
	session = created.GetSession().GetId()
	_, err = p.rules.AdvanceRound(user, &apiv1.AdvanceRoundRequest{
		SessionId: session, RequestId: rand.Text(), Command: &gamev1.AdvanceRound{To: gamev1.AdvanceTo_ADVANCE_TO_TURN},
	})
	if err != nil {
		return "", "", err
	}
	seat, err := p.sessions.CreateSeat(user, &apiv1.CreateSeatRequest{
		SessionId: session, RequestId: rand.Text(),
		Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, CharacterIds: []string{"wren"}, Claimable: true},
	})
	return session, seat.GetToken(), err
}

func (p platform) showGames(user context.Context) error {
	page, err := p.sessions.ListSessions(user, &apiv1.ListSessionsRequest{})
	if err != nil {
		return err
	}
	fmt.Println("games:", len(page.GetSessions()))
	for _, game := range page.GetSessions() {
		for _, wait := range game.GetWaiting() {
			fmt.Printf("%s waits for %s: %s\n", game.GetName(), wait.GetCharacterId(), wait.GetReason())
		}
	}
	return nil
}

// play rolls, reads the roll from the stream, and handles a refusal.
func (p platform) play(user context.Context, session string) error {
	stream, err := p.sessions.WatchSession(user, &apiv1.WatchSessionRequest{SessionId: session})
	if err != nil {
		return err
	}
	if _, err := stream.Recv(); err != nil { // the session, in this user's view
		return err
	}
	_, err = p.rules.ResolveAction(user, &apiv1.ResolveActionRequest{
		SessionId: session, RequestId: rand.Text(),
		Command: &gamev1.ResolveAction{CharacterId: "wren", Ability: "Ferry Pilot", Difficulty: gamev1.Die_DIE_D6},
	})
	if err != nil {
		return err
	}
	var change *gamev1.Change
	for change == nil { // A heartbeat has none.
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		change = message.GetChange()
	}
	fmt.Printf("revision %d: %s\n", change.GetRevision(), change.GetEvents()[0].GetSummary())

	_, err = p.rules.EndScene(user, &apiv1.EndSceneRequest{SessionId: session, RequestId: rand.Text()})
	if reasonOf(err) != "PERMISSION_DENIED" {
		return err
	}
	fmt.Println("refused:", status.Convert(err).Message())
	return nil
}

func reasonOf(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	return ""
}
