// This program is a minimal platform. It adds a customer to a running server, and relays the calls
// of two of that customer's users over gRPC.
//
//	BOONBANE_TOKEN=$BOONBANE_ADMIN_KEY go run ./examples/go-service 127.0.0.1:9090
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go-service HOST:PORT, with the admin key in BOONBANE_TOKEN")
	}
	if err := run(os.Args[1], os.Getenv("BOONBANE_TOKEN")); err != nil {
		log.Fatal(err)
	}
}

func run(address, adminKey string) error {
	admin, err := client.New(address, client.Config{Token: adminKey})
	if err != nil {
		return err
	}
	defer admin.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	relayKey, err := addCustomer(ctx, admin, "The Ferry Guild")
	if err != nil {
		return err
	}
	// Each user must be one whom the platform has signed in itself.
	relay := admin.WithToken(relayKey)
	dara, noor := relay.WithUser("dara@example.com"), relay.WithUser("noor@example.com")

	session, invitation, err := host(ctx, dara)
	if err != nil {
		return err
	}
	if _, err := noor.ClaimSeat(ctx, &apiv1.ClaimSeatRequest{Token: invitation}); err != nil {
		return err
	}
	if err := showGames(ctx, noor); err != nil {
		return err
	}
	if err := roll(ctx, noor, session); err != nil {
		return err
	}

	_, err = noor.EndScene(ctx, &apiv1.EndSceneRequest{SessionId: session})
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Reason == apiv1.ErrorReason_PERMISSION_DENIED {
		fmt.Println("refused:", refusal.Message)
	} else if err != nil {
		return err
	}

	// She closes her account.
	if _, err := noor.DeleteUser(ctx, &apiv1.DeleteUserRequest{UserId: "noor@example.com"}); err != nil {
		return err
	}
	return showGames(ctx, noor)
}

// addCustomer makes a tenant with limits, and returns the one secret that its users' calls need.
func addCustomer(ctx context.Context, admin *client.Client, name string) (relayKey string, err error) {
	created, err := admin.CreateTenant(ctx, &apiv1.CreateTenantRequest{Tenant: &apiv1.Tenant{
		Name: name, UsersCreateSessions: true, Quotas: &apiv1.Quotas{MaxSessions: 500, CallsPerSecond: 200},
	}})
	if err != nil {
		return "", err
	}
	key, err := admin.CreateKey(ctx, &apiv1.CreateKeyRequest{TenantId: created.GetTenant().GetId(), Key: &apiv1.Key{Relay: true}})
	return key.GetSecret(), err
}

// host starts a game, gives Wren the first turn, and returns an invitation to play her.
func host(ctx context.Context, user *client.Client) (session, invitation string, err error) {
	created, err := user.CreateSession(ctx, &apiv1.CreateSessionRequest{
		Session: &gamev1.Session{Name: "The Crossing", Scene: &gamev1.Scene{TurnOrder: []string{"wren"}}, Characters: []*gamev1.Character{{
			Id: "wren", Name: "Wren", SkillSets: []*gamev1.SkillSet{{Name: "Ferry Pilot", Die: gamev1.Die_DIE_D6}},
		}}},
	})
	if err != nil {
		return "", "", err
	}
	session = created.GetSession().GetId()
	_, err = user.AdvanceRound(ctx, &apiv1.AdvanceRoundRequest{
		SessionId: session, Command: &gamev1.AdvanceRound{To: gamev1.AdvanceTo_ADVANCE_TO_TURN},
	})
	if err != nil {
		return "", "", err
	}
	seat, err := user.CreateSeat(ctx, &apiv1.CreateSeatRequest{
		SessionId: session, Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, CharacterIds: []string{"wren"}, Claimable: true},
	})
	return session, seat.GetToken(), err
}

func showGames(ctx context.Context, user *client.Client) error {
	page, err := user.ListSessions(ctx, &apiv1.ListSessionsRequest{})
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

// roll watches the game, rolls once it has the session, and prints the change that follows.
func roll(ctx context.Context, user *client.Client, session string) error {
	for update, err := range user.Watch(ctx, session, nil) {
		if err != nil {
			return err
		}
		if change := update.Change; change != nil {
			fmt.Printf("revision %d: %s\n", change.GetRevision(), change.GetEvents()[0].GetSummary())
			break
		}
		_, err = user.ResolveAction(ctx, &apiv1.ResolveActionRequest{
			SessionId: session,
			Command:   &gamev1.ResolveAction{CharacterId: "wren", Ability: "Ferry Pilot", Difficulty: gamev1.Die_DIE_D6},
		})
		if err != nil {
			return err
		}
	}
	return nil
}
