package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service"
)

const (
	inesAttacked   = `attack {"targetIds": ["ines"], "difficulty": "DIE_D6"}`
	attackDropped  = `cancelCall {"characterId": "ines", "defence": true}`
	playersEndTurn = `updateSession {"session": {"houseRules": {"playersEndTurns": true}}}`
)

func waitWords(characterID string, reason apiv1.Waiting) string {
	return strings.TrimSpace(characterID + " " + strings.TrimPrefix(reason.String(), "WAITING_"))
}

// waitedFor returns the waits in the first of each person's games.
func waitedFor(people ...caller) string {
	var waits []string
	for _, person := range people {
		for _, wait := range person.games()[0].GetWaiting() {
			waits = append(waits, waitWords(wait.GetCharacterId(), wait.GetReason()))
		}
	}
	return strings.Join(waits, ", ")
}

func TestASeatIsWaitedOnOnlyForWhatItCanAnswer(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	const (
		begin     = `beginTurns {"turnOrder": ["ines", "reeve", "bram"]}`
		outOfTurn = d6 + `, "outOfTurn": true`
	)
	// listed is the waits in the two people's games after the line, and told is its webhook events.
	type step struct{ line, listed, told string }
	opening := []step{{begin, "DIRECTOR", "DIRECTOR"}, {nextTurn, "ines TURN", "ines TURN"}}
	for name, steps := range map[string][]step{
		"an action ends the wait": append(opening,
			step{inesRoll, "DIRECTOR", "DIRECTOR"}, step{`undo`, "ines TURN", "ines TURN"},
			step{nextTurn, "DIRECTOR", "DIRECTOR"}, step{nextTurn, "DIRECTOR", ""}, step{`endTurns`, "", ""}),
		"a turn that must be ended": append(opening,
			step{inesRoll, "DIRECTOR", "DIRECTOR"}, step{playersEndTurn, "ines TURN", "ines TURN"},
			step{`attack {"targetIds": ["reeve"], "difficulty": "DIE_D6"}`, "DIRECTOR", "DIRECTOR"},
			step{`cancelCall {"characterId": "reeve", "defence": true}`, "ines TURN", "ines TURN"}),
		"taken out": append(opening,
			step{`concede ` + ines, "DIRECTOR", "DIRECTOR"}, step{callInes(outOfTurn), "DIRECTOR", ""},
			step{`bringBack ` + ines, "ines TURN, ines CALL", "ines CALL, ines TURN"}),
		"a runup": append(opening,
			step{`invokeBoost {"characterId": "ines", "boost": "Steady", "benefits": [{"benefit": "Aim", "cost": "COST_RUNUP"}]}`, "DIRECTOR", "DIRECTOR"},
			step{callInes(d6), "DIRECTOR", ""}, step{callInes(outOfTurn), "ines CALL", "ines CALL"}),
		"a held action": append(opening,
			step{`holdAction {"characterId": "ines", "trigger": "A shout"}`, "DIRECTOR", "DIRECTOR"}, step{nextTurn, "DIRECTOR", ""},
			step{callInes(d6), "ines CALL", "ines CALL"}),
		"a call before its turn": {
			opening[0], {callInes(d6 + `, "waitsForTurn": true`), "DIRECTOR", ""}, {nextTurn, "ines TURN, ines CALL", "ines CALL, ines TURN"},
		},
		"a call whose target is gone": {
			{callInes(`"targetIds": ["gate"]`), "ines CALL", "ines CALL"}, {`overcome {"obstacleId": "gate"}`, "DIRECTOR", "DIRECTOR"},
		},
		"replacements": {
			{callInes(d6), "ines CALL", "ines CALL"}, {callInes(d8), "ines CALL", "ines CALL"}, {`undo`, "ines CALL", "ines CALL"},
			{batch(`cancelCall `+ines, callInes(d6)), "ines CALL", "ines CALL"}, {`cancelCall ` + ines, "", ""},
			{inesAttacked, "ines DEFENCE", "ines DEFENCE"}, {batch(attackDropped, inesAttacked), "ines DEFENCE", "ines DEFENCE"},
			{`assistAction {"characterId": "bram", "actorId": "ines", "ability": "Whip", "defence": true, ` + d6 + `}`, "ines DEFENCE", ""},
			{`undo`, "ines DEFENCE", ""},
		},
		"an ally, and a character in no seat": {
			{`callForRoll {"characterId": "reeve", ` + d6 + `}`, "DIRECTOR", "DIRECTOR"}, {reeveJoins, "reeve CALL", "reeve CALL"},
			{hideReeve, "DIRECTOR", "DIRECTOR"}, {`cancelCall {"characterId": "reeve"}`, "", ""}, {callBram(d6), "DIRECTOR", "DIRECTOR"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := s.newClub()
			hook, owner := b.owner.newWebhook(), b.owner.begin().under(t)
			player, director := owner.seating(b.person("noor"), asPlayer, "ines", "reeve"), owner.seating(b.person("dara"), asDirector)
			owner.seat(asSpectator, "bram")
			for _, step := range steps {
				owner.do(step.line)
				equal(t, "the waits after "+step.line, waitedFor(player, director), step.listed)
			}
			last := changeIn(owner.do(`narrate {"text": "The end"}`)).GetRevision()
			told := map[int32][]string{}
			for _, d := range hook.Await(owner.session, fmt.Sprint("session.changed ", last)) {
				if data := d.GetData(); d.GetType() == "seat.waiting" {
					told[data.GetRevision()] = append(told[data.GetRevision()], waitWords(data.GetCharacterId(), data.GetReason()))
					equal(t, "whose it is", data.GetUserId(), map[bool]string{true: "dara", false: "noor"}[data.CharacterId == nil])
				}
			}
			for i, step := range steps {
				equal(t, "the events of "+step.line, strings.Join(told[int32(i+2)], ", "), step.told)
			}
		})
	}
}

func TestADirectorIsNotToldOfAWaitThatItBegan(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	hook, owner := s.as(key).newWebhook(), s.open(inTurns("ines", "reeve"))
	first, second, player := owner.director(), owner.director(), owner.player("ines")
	first.do(nextTurn)
	player.do(inesRoll)
	first.do(`undo`)
	first.do(nextTurn)
	owner.chatter(1)
	told := map[string][]int32{}
	for _, d := range hook.Await(owner.session, "session.changed 6") {
		if data := d.GetData(); data.GetReason() == apiv1.Waiting_WAITING_DIRECTOR {
			told[data.GetSeatId()] = append(told[data.GetSeatId()], data.GetRevision())
			equal(t, "the summary", data.GetSummary(), "The game is waiting for the director.")
		}
	}
	equal(t, "the revisions that each is told of", told, map[string][]int32{first.seatID: {3}, second.seatID: {3, 5}})
}

// roster returns each member's characters, by seat id.
func (c caller) roster() map[string]string {
	c.t.Helper()
	members, characters := must[*apiv1.GetRosterResponse](c, &apiv1.GetRosterRequest{}).GetMembers(), map[string]string{}
	for _, member := range members {
		characters[member.GetSeatId()] = strings.Join(member.GetCharacterIds(), " ")
	}
	if !slices.IsSortedFunc(members, func(a, b *apiv1.Member) int { return strings.Compare(a.GetSeatId(), b.GetSeatId()) }) {
		c.t.Errorf("the roster is out of order: %v", members)
	}
	return characters
}

func TestTheRosterShowsOnlyWhatTheCallerCanSee(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		noor := owner.add(&apiv1.Seat{
			Name: "Noor", Role: asPlayer, CharacterIds: []string{"ines", "lurker", "bram"}, UserId: "noor@example.com", Metadata: map[string]string{"phone": "555"},
		}).GetSeat().GetId()
		director, spectator := owner.seat(asDirector, "lurker", "reeve"), owner.spectator()
		owner.invitation("ines")
		owner.do(`deleteCharacter {"characterId": "bram"}`)
		equal(t, "a spectator's roster", spectator.roster(), map[string]string{noor: "ines", director.seatID: "reeve", spectator.seatID: ""})
		equal(t, "the director's", director.roster(), map[string]string{noor: "ines lurker", director.seatID: "lurker reeve", spectator.seatID: ""})
		members := must[*apiv1.GetRosterResponse](spectator, &apiv1.GetRosterRequest{}).GetMembers()
		same(t, "a member", members[slices.IndexFunc(members, func(m *apiv1.Member) bool { return m.GetSeatId() == noor })],
			&apiv1.Member{SeatId: noor, Name: "Noor", Role: asPlayer, CharacterIds: []string{"ines"}})
	})
}

func TestTheRosterAndTheWaitsOfAParkedSession(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	s := overGRPC.start(t, service.Config{RedisURL: redis.URL, ColdStoreURL: "file://" + t.TempDir(), ParkAfter: 50 * time.Millisecond})
	b := s.newClub()
	owner := b.owner.begin()
	director, player := owner.seating(b.person("dara"), asDirector), owner.player("ines", "lurker")
	owner.do(callInes(d6))
	key := "boonbane:{" + must[*apiv1.GetMeResponse](owner, &apiv1.GetMeRequest{}).GetTenant() + ":" + owner.session + "}:state"
	isParked := func() bool { return redis.Do("HEXISTS", key, "parked") == int64(1) }
	process.Await(t, "the session to be parked", isParked)

	equal(t, "the roster", player.roster(), map[string]string{director.seatID: "", player.seatID: "ines"})
	equal(t, "the director's waits", waitedFor(director), "")
	equal(t, "whether it is still parked", isParked(), true)
	owner.reseat(player, asSpectator, "ines")
	equal(t, "the director's waits with no player", waitedFor(director), "DIRECTOR")
}

func TestARollIsMadeOnTheTermsThatWereSeen(t *testing.T) {
	const harder = `"difficulty": "DIE_D12", "stakes": {"onFailure": {"condition": "Cut"}}`
	answer, otherAttack := sling(asCalled), strings.Replace(inesAttacked, "D6", "D12", 1)
	help := `assistAction {"characterId": "bram", "actorId": "ines", "ability": "Whip", "defence": true, ` + d6 + `}`
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		for name, test := range map[string]struct {
			before, since []string
			line, want    string
		}{
			"a call is replaced":      {[]string{callInes(d6)}, []string{callInes(harder), inesHurt}, answer, movedOn},
			"in a batch":              {[]string{callInes(d6)}, []string{callInes(harder)}, batch(inesAims, answer), movedOn},
			"a call is new":           {nil, []string{callInes(d6)}, answer, movedOn},
			"a replacement is undone": {[]string{callInes(harder), callInes(d6)}, []string{`undo`}, answer, movedOn},
			"a call comes back":       {[]string{callInes(d6), `cancelCall ` + ines}, []string{`undo`}, answer, movedOn},
			"an attack is replaced":   {[]string{inesAttacked}, []string{attackDropped, otherAttack}, inesDefends, movedOn},
			"and in one batch":        {[]string{inesAttacked}, []string{batch(attackDropped, otherAttack)}, inesDefends, movedOn},
			"and that is undone":      {[]string{otherAttack, batch(attackDropped, inesAttacked)}, []string{`undo`}, inesDefends, movedOn},
			"chatter":                 {[]string{callInes(d6)}, []string{inesWhispers, inesHurt, `undo`, callBram(d8)}, answer, accepted},
			"help comes and goes":     {[]string{inesAttacked}, []string{help, `undo`, help}, inesDefends, accepted},
			"no action or defence":    {nil, []string{callInes(d6)}, openRoll, accepted},
		} {
			t.Run(name, func(t *testing.T) {
				owner := s.open(mill()).under(t)
				for _, line := range test.before {
					owner.do(line)
				}
				seen := owner.get().GetRevision()
				for _, line := range test.since {
					owner.do(line)
				}
				moved := owner.in(owner.session + "-moved")
				moved.restore(owner.export())
				for _, c := range []caller{owner, moved} {
					player := c.player("ines")
					if player.refused(test.want, test.line, having(seen)); test.want != accepted {
						player.do(test.line, having(c.get().GetRevision()))
					}
				}
			})
		}
	})
}

func TestTheTermsOfAHiddenCharacterAreNotChecked(t *testing.T) {
	t.Parallel()
	owner := overGRPC.onFile(t).open(mill())
	owner.do(`callForRoll {"characterId": "lurker", ` + d6 + `}`)
	owner.player("ines", "lurker").refused(notFound, batch(`resolveAction {"characterId": "lurker", "ability": "Strangler", "called": true}`), having(1))
}

func TestTermsAreCheckedOnlySoFarBack(t *testing.T) {
	t.Parallel()
	owner := overGRPC.start(t, service.Config{RedisURL: redistest.Start(t).URL}).open(mill())
	seen := having(changeIn(owner.do(callInes(d6))).GetRevision())
	owner.chatter(1000)
	owner.do(sling(asCalled), seen)
	owner.do(inesRoll, seen)
	owner.do(callInes(d8))
	owner.refused(movedOn, sling(asCalled), seen)
}
