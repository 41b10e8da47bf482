package api

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/boonbane/boonbane/examples"
	"github.com/boonbane/boonbane/gen"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/randomgame"
)

// Random games produce every kind of message in both views, and the asDocumented transport
// validates them.
func TestRandomGamesAreAsDocumented(t *testing.T) {
	t.Parallel()
	playGamesWith(t, overREST.onFile(t), 4**moreGames, randomgame.Options{Undo: true}, func(t *testing.T, g *randomGame) {
		watches := []*stream{g.owner.watching(), g.owner.spectator().watching()}
		for range 100 {
			sender := g.owner
			if g.rand.IntN(3) == 0 {
				sender = g.player()
			}
			if _, err := sender.call(requestFor(g.command())); err == nil {
				g.refresh()
				g.player().get()
			}
		}
		for _, watch := range watches {
			watch.reach(g.now.GetRevision())
		}
		if owners, players := g.owner.log(), g.owner.spectator().log(); len(owners) < 20 || len(players) != len(owners) {
			t.Errorf("the logs have %d and %d changes", len(owners), len(players))
		}
	})
}

func TestTheDocumentJudgesABodyAsTheServerDoes(t *testing.T) {
	t.Parallel()
	owner := overREST.onFile(t).open(mill())
	for _, c := range []struct {
		verb, body string
		valid      bool
	}{
		{"startScene", `{}`, true},
		{"startScene", `{"worldEvents": [{"text": "Rain"}]}`, true},
		{"startScene", `{"worldEvents": [{"round": 2}]}`, true},
		{"startScene", `{"worldEvents": [{"round": 2, "chancePercent": 5}]}`, false},
		{"startScene", `{"counters": [{}]}`, false},
		{"startScene", `{"counters": [{"size": 10001}]}`, false},
		{"startScene", `{"obstacles": [` + strings.Repeat(`{},`, 200) + `{}]}`, false},
		{"startScene", `{"name": "` + strings.Repeat("é", 200) + `"}`, true},
		{"startScene", `{"name": "` + strings.Repeat("é", 201) + `"}`, false},
		{"resolveAction", `{}`, false},
		{"concede", `{"characterId": "two words"}`, false},
		{"narrate", `{"text": ""}`, false},
		{"advanceRound", `{"to": "ADVANCE_TO_DAWN"}`, false},
		{"awardMilestone", `{"kind": "MILESTONE_UNSPECIFIED", "characterIds": ["ines"]}`, false},
		{"awardMilestone", `{"kind": "MILESTONE_MINOR", "characterIds": []}`, false},
		{"awardMilestone", `{"kind": "MILESTONE_MINOR", "characterIds": ["ines"]}`, true},
		{"spendMilestone", `{"characterId": "ines"}`, false},
		{"batch", `{"commands": [{"endScene": {}}]}`, true},
		{"batch", `{"commands": [{}]}`, false},
		{"batch", `{"commands": [{"endScene": {}, "endTurns": {}}]}`, false},
	} {
		i := slices.IndexFunc(document().operations, func(op *documented) bool { return strings.HasSuffix(op.path, ":"+c.verb) })
		op := document().operations[i]
		if err := fits(op.body, []byte(c.body)); (err == nil) != c.valid {
			t.Errorf("%s %.80s: the document says %v", c.verb, c.body, err)
		}
		if err := owner.sendBody(op, c.body); (status.Code(err) != codes.InvalidArgument) != c.valid {
			t.Errorf("%s %.80s: the server says %v", c.verb, c.body, err)
		}
	}
}

// sendBody calls an operation with a raw JSON body.
func (c caller) sendBody(op *documented, body string) error {
	path := strings.NewReplacer("{session_id}", c.session, "{character_id}", "wren", "{prepared_id}", "bestiary", "{seat_id}", c.seatID, "{tenant_id}", "inn").Replace(op.path)
	ctx, cancel := c.context()
	defer cancel()
	response, err := c.conn.(restConn).fetch(ctx, op.method, path, []byte(body))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// Each example is sent on Wren's first turn, so a refusal by the rules is allowed.
func TestEveryExampleIsWellFormedAndItsCallersAreAsDocumented(t *testing.T) {
	t.Parallel()
	s := overREST.onFile(t)
	must[*apiv1.CreateTenantResponse](s.as(adminKey), &apiv1.CreateTenantRequest{Tenant: &apiv1.Tenant{Id: "inn"}})
	for _, op := range document().operations {
		if op.example == nil {
			continue
		}
		if err := fits(op.body, op.example); err != nil {
			t.Errorf("%s: %v", op.ID, err)
		}
		if strings.Contains(string(op.example), "://") {
			continue // the server would call it
		}
		sample := parse[gamev1.Session](examples.TallowWeir)
		sample.Id = ""
		owner := s.open(sample)
		owner.do(`advanceRound {"to": "ADVANCE_TO_TURN"}`)
		player := owner.player("wren", "tobit", "maud")
		owner.seatID = player.seatID

		forPlayers := slices.Contains(op.Callers, "CALLERS_PLAYERS") || slices.Contains(op.Callers, "CALLERS_SPECTATORS")
		if err := player.sendBody(op, string(op.example)); (status.Code(err) == codes.PermissionDenied) == forPlayers {
			t.Errorf("%s is for %v, and a player gets %v", op.ID, op.Callers, err)
		}
		if slices.Contains(op.Callers, "CALLERS_ADMINS") {
			owner.token = adminKey
		}
		if err := owner.sendBody(op, string(op.example)); err != nil && status.Code(err) != codes.FailedPrecondition {
			t.Errorf("%s: %v", op.ID, err)
		}
	}
}

func TestAnAnswerMayHaveWhatLaterReleasesAddAndMayNotLackWhatItHas(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		schema, answer string
		valid          bool
	}{
		{"boonbane.game.v1.Die", `"DIE_D20"`, true},
		{"boonbane.api.v1.ErrorReason", `"A_LATER_REASON"`, true},
		{"boonbane.game.v1.Event", `{"summary": "", "quiet": false, "aLaterKind": {}}`, true},
		{"boonbane.api.v1.WatchSessionResponse", `{"aLaterKind": {}}`, true},
		{"boonbane.game.v1.Change", `{"cursor": ""}`, false},
		{"google.rpc.Status", `{"code": 9}`, false},
	} {
		if err := fits(document().named(c.schema), []byte(c.answer)); (err == nil) != c.valid {
			t.Errorf("%s as %s: %v", c.answer, c.schema, err)
		}
	}
}

//go:embed testdata/released-openapi-names.txt
var releasedNames string

func TestTheDocumentKeepsItsReleasedNames(t *testing.T) {
	t.Parallel()
	var doc struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := json.Unmarshal([]byte(gen.OpenAPI), &doc); err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, op := range document().operations {
		names[op.ID+" "+op.method+" "+op.path] = true
	}
	for name := range strings.Lines(releasedNames) {
		if name = strings.TrimSpace(name); !names[name] && doc.Components.Schemas[name] == nil {
			t.Errorf("%s is gone", name)
		}
	}
}
