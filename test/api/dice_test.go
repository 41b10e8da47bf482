package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// diceOf implements the documented derivation of dice, and shares no code with the server.
func diceOf(secret []byte, change *gamev1.Change) (roll func(sides int32) int32) {
	var unread []byte
	block := 0
	return func(sides int32) int32 {
		for {
			if len(unread) == 0 {
				mac := hmac.New(sha256.New, secret)
				fmt.Fprintf(mac, "%d:%s:%d", change.GetRevision(), change.GetRequestId(), block)
				unread, block = mac.Sum(nil), block+1
			}
			b := int32(unread[0])
			if unread = unread[1:]; b < 256-256%sides {
				return b%sides + 1
			}
		}
	}
}

// checkDice checks each roll of a change against the dice that secret generates, and returns the
// number of dice.
func checkDice(t *testing.T, secret []byte, change *gamev1.Change) (dice int) {
	roll := diceOf(secret, change)
	check := func(face, sides int32) {
		equal(t, fmt.Sprintf("die %d of revision %d", dice, change.GetRevision()), face, roll(sides))
		dice++
	}
	for _, event := range change.GetEvents() {
		if chance := event.GetChanceRolled(); chance != nil {
			check(chance.GetRoll(), 100)
		}
		for _, r := range []*gamev1.Roll{event.GetActionResolved().GetRoll(), event.GetQuickActionResolved().GetRoll(), event.GetActionAssisted().GetRoll()} {
			if r == nil || r.GetEntered() {
				continue
			}
			for _, face := range r.GetAbilityRolls() {
				check(face, int32(r.GetAbilityDie()))
			}
			check(r.GetDifficultyRoll(), int32(r.GetDifficultyDie()))
		}
	}
	return dice
}

func TestEveryDieFollowsFromTheRevealedSecret(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		session := mill()
		for i := range 60 { // enough d100s in one change to need several blocks
			session.Scene.WorldEvents = append(session.Scene.WorldEvents,
				&gamev1.WorldEvent{Trigger: &gamev1.WorldEvent_ChancePercent{ChancePercent: int32(1 + i%2)}})
		}
		owner := first.open(session)
		for era := range 2 {
			start := owner.get()
			var told string
			for i, line := range []string{
				helpBram(d8), quickSling + `}`, inesRolls7, sling(d8 + `, "position": "POSITION_ADVANTAGE"`), `rerollAction ` + ines, `undo`,
				`rerollAction ` + ines, reeveAttacks, inesDefends, `advanceRound`, `updateSession {"session": {"name": "Era ` + fmt.Sprint(era) + `"}}`,
			} {
				id := []string{"", fmt.Sprint("réq:", era, ":", i)}[i%2]
				told += heard(owner.on([]*server{first, second}[i%2]).do(line, requestID(id)), nil)
			}
			told += heard(owner.try(`getSession`)) + heard(owner.try(`listChanges`)) + heard(owner.try(`watchSession`)) +
				heard(owner.try(`listSessions`)) + string(owner.export())

			revealed := owner.on(second).do(`revealDice`).(*apiv1.RevealDiceResponse)
			secret, err := hex.DecodeString(revealed.GetSecret())
			if err != nil || len(secret) != 32 || hex.EncodeToString(secret) != revealed.GetSecret() {
				t.Fatalf("the secret %q is not 32 bytes in lower-case hex", revealed.GetSecret())
			}
			equal(t, "the commitment", start.GetDiceCommitment(), fmt.Sprintf("%x", sha256.Sum256(secret)))
			lacks(t, "what was told before the reveal", told, revealed.GetSecret(), string(secret), base64.RawStdEncoding.EncodeToString(secret)[:40])

			dice := 0
			for _, change := range owner.log()[start.GetRevision()-1:] {
				dice += checkDice(t, secret, change)
			}
			if dice < 60 {
				t.Errorf("only %d dice were checked", dice)
			}
			public := owner.spectator().log()[revealed.GetChange().GetRevision()-2]
			equal(t, "a spectator's undoRevision", public.GetUndoRevision(), 0)
			public.Cursor, public.UndoRevision = revealed.GetChange().GetCursor(), revealed.GetChange().GetUndoRevision() // Each view has its own.
			same(t, "what a spectator sees of the reveal", public, revealed.GetChange())

			// Undoing an earlier edit of the settings must not bring the old commitment back.
			next := public.GetSettings().GetDiceCommitment()
			owner.do(`undo`)
			if now := owner.get().GetDiceCommitment(); now != next || next == start.GetDiceCommitment() {
				t.Errorf("the commitment went from %s to %s, and then %s", start.GetDiceCommitment(), next, now)
			}
		}
	})
}

func TestACallerCannotChooseOrCarryOverTheSecret(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		owner := s.open(mill())
		read := owner.get()
		read.Id = ""
		owner.do(`updateSession {"session": {"diceCommitment": "00"}}`)
		equal(t, "the commitment after an edit", owner.get().GetDiceCommitment(), read.GetDiceCommitment())

		copied := owner.in("copy")
		imported := copied.restore(owner.export())
		for _, commitment := range []string{s.open(read).get().GetDiceCommitment(), imported.GetDiceCommitment()} {
			if len(commitment) != 64 || commitment == read.GetDiceCommitment() {
				t.Errorf("a copy has the commitment %q, want a new one", commitment)
			}
		}
		roll := changeIn(copied.do(inesRoll))
		secret, _ := hex.DecodeString(copied.do(`revealDice`).(*apiv1.RevealDiceResponse).GetSecret())
		equal(t, "the import's commitment", imported.GetDiceCommitment(), fmt.Sprintf("%x", sha256.Sum256(secret)))
		equal(t, "dice checked", checkDice(t, secret, roll), 2)
	})
}
