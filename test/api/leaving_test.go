package api

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

// hosting creates a session as a person, and returns their caller with its seat.
func (c caller) hosting() caller {
	c.t.Helper()
	host := c.begin()
	host.seatID = host.me().GetSeat().GetId()
	return host
}

func editOf(seat caller, fields string) string {
	return fmt.Sprintf(`updateSeat {"seatId": %q, "seat": {%s}}`, seat.seatID, fields)
}

const (
	demoted = `"role": "ROLE_PLAYER"`
	expired = `"expireTime": "2020-01-01T00:00:00Z"`
)

func TestTheLastDirectorOfAPersonsGameCannotStepDown(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		b := over.onFile(t).newClub()
		dara := b.person("dara").hosting()
		dara.player("ines")
		dara.refused(lastDirector, editOf(dara, demoted))
		dara.refused(lastDirector, editOf(dara, `"role": "ROLE_SPECTATOR"`))
		dara.do(editOf(dara, `"name": "Dara"`))

		token := b.owner.in(dara.session).director()
		dara.do(editOf(dara, demoted))
		for _, line := range []string{editOf(token, demoted), editOf(token, expired), remove(token)} {
			token.refused(lastDirector, line)
		}
		dara.do(forget("dara"))
		token.refused(lastDirector, remove(token))

		// A key can always direct, so it may remove any seat, and so may a token in a key's game.
		b.owner.in(token.session).do(editOf(token, demoted))
		own := b.owner.begin().director()
		own.do(remove(own))
	})
}

func TestAPersonsGameThatNoSeatCanReachIsDeleted(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		key := b.owner.on(second)
		for name, abandon := range map[string]func(host caller){
			"the host and then the only player are forgotten": func(host caller) {
				key.in(host.session).seating(b.person("noor"), asPlayer)
				key.do(forget("dara"))
				key.in(host.session).get()
				key.do(forget("noor"))
			},
			"the host is forgotten and the only player leaves": func(host caller) {
				noor := key.in(host.session).seating(b.person("noor"), asPlayer)
				key.do(forget("dara"))
				noor.do(remove(noor))
			},
			"a host with an expired invitation is forgotten": func(host caller) {
				host.do(editOf(host.invitation(), expired))
				host.do(forget("dara"))
			},
			"a key removes the last seat, and forgets the host": func(host caller) {
				key.in(host.session).do(remove(host))
				key.do(forget("dara"))
			},
		} {
			abandon(b.person("dara").hosting())
			equal(t, "the tenant's games after "+name, idsOf(key.games()), nil)
		}

		host := b.person("dara").hosting()
		invitation := host.invitation()
		host.do(editOf(invitation, `"expireTime": "9999-01-01T00:00:00Z"`))
		host.do(forget("dara"))
		invitation.get()
		key.in(host.session).do(editOf(invitation, fmt.Sprintf(`"expireTime": %q`, time.Now().Add(300*time.Millisecond).UTC().Format(time.RFC3339Nano))))
		process.Await(t, "the game to go with its last invitation", func() bool { return len(key.games()) == 0 })

		kept := key.begin()
		kept.seating(b.person("noor"), asDirector)
		key.do(forget("noor"))
		kept.get()
	})
}

func TestAKeyCanReplaceTheOnlySeatOfAPersonsGame(t *testing.T) {
	onEveryStore(t, func(_ *testing.T, first, second *server) {
		b := first.newClub()
		host := b.person("dara").hosting()
		key := b.owner.on(second).in(host.session)
		key.do(remove(host))
		token := key.director()
		token.get()

		key.do(editOf(token, expired))
		key.seating(b.person("noor"), asDirector).get()
	})
}

func TestAnExportStopsWhenItsSeatMayNoLongerExport(t *testing.T) {
	t.Parallel()
	b := overGRPC.onFile(t).newClub()
	owner := b.owner.begin()
	// A seat's rate lets 3 MiB through at once, and the rest over several seconds.
	narration := fmt.Sprintf(`{"narrate": {"text": %q}}`, runes(4000))
	for range 8 {
		owner.do(`batch {"commands": [` + strings.Repeat(narration+",", 49) + narration + `]}`)
	}
	token, edited, ended := owner.director(), owner.director(), owner.director()
	for _, c := range []struct {
		exporter     caller
		line, reason string
	}{
		{token, remove(token), unauthenticated},
		{edited, editOf(edited, demoted), denied},
		{ended, editOf(ended, expired), unauthenticated},
		{owner.seating(b.person("dara"), asDirector), forget("dara"), noSession},
	} {
		ctx, cancel := c.exporter.context()
		stream, err := apiv1.NewSessionServiceClient(c.exporter.conn).ExportSession(ctx, &apiv1.ExportSessionRequest{SessionId: owner.session})
		if err == nil {
			_, err = stream.Recv()
		}
		if err != nil {
			t.Fatal(err)
		}
		owner.do(c.line)
		for err == nil {
			_, err = stream.Recv()
		}
		if errors.Is(err, io.EOF) || reasonOf(err) != c.reason {
			t.Errorf("after %s the export ended with %v, want %s", c.line, err, c.reason)
		}
		cancel()
	}
}

func TestADeletionIsJudgedByTheSeatAsItIsWhenTheRequestArrives(t *testing.T) {
	t.Parallel()
	owner := overGRPC.onFile(t).open(mill())
	director := owner.director()
	ctx, cancel := director.context()
	defer cancel()
	// The call is admitted on its headers, and its message is held back.
	call, err := director.conn.NewStream(ctx, &grpc.StreamDesc{}, apiv1.SessionService_DeleteSession_FullMethodName)
	if err != nil {
		t.Fatal(err)
	}
	director.get()
	owner.do(editOf(director, demoted))
	_ = call.SendMsg(&apiv1.DeleteSessionRequest{SessionId: owner.session}) // RecvMsg gives any error.
	equal(t, "the deletion", reasonOf(call.RecvMsg(&apiv1.DeleteSessionResponse{})), denied)
	owner.get()
}
