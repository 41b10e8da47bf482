package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

const rerollCost = 1

// rerollAction takes back all that the actor's latest roll caused and, for 1 grit,
// rolls it again (D4).
func (g *game) rerollAction(request *gamev1.RerollAction) error {
	actor, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	first := actor.state.Reroll
	if first == nil {
		return refuse(NothingToReroll, "refusal.nothingToReroll", actor.fact())
	}
	var takenBack alterations
	for _, standing := range first.Before {
		c := g.find(standing.CharacterId)
		c.restore(standing)
		takenBack.restored(c.was.Character, c.Character)
	}
	if actor.Grit < rerollCost {
		return refuse(CannotAfford, "refusal.noGritToReroll", fact.Number("cost", rerollCost), actor.fact())
	}

	actor.Grit -= rerollCost
	actor.state.Reroll = nil
	again := actionRoll{action: first.Action.CloneVT(), pool: first.Pool, boost: first.Boost, dice: request.Dice}
	again.action.Reroll, again.action.GritPaid = true, rerollCost
	g.refresh(again.action.Terms.Targets)
	g.refresh(again.action.Helpers)
	g.refresh(again.action.FailedHelpers)
	if blow := again.action.Defence; blow != nil {
		blow.Attacker = g.refTo(blow.Attacker.GetId())
	}
	if !actor.Hidden {
		again.takenBack = takenBack.all()
	} else if len(takenBack) > 0 {
		g.log(nil, &gamev1.Event{Detail: &gamev1.Event_RollTakenBack{RollTakenBack: &gamev1.RollTakenBack{}}, Alterations: takenBack.all()})
	}
	_, err = g.rollAction(actor, again)
	return err
}

// refresh updates refs to what has been revealed, hidden or renamed since.
func (g *game) refresh(refs []*gamev1.Ref) {
	for i, ref := range refs {
		if now, _ := g.challenge(ref.Id); now.GetKind() == ref.Kind {
			refs[i] = now
		}
	}
}

// standings records characters' values just before a roll changes them, for a reroll to restore.
type standings []notedStanding

type notedStanding struct {
	of       *character
	grit     int32
	unharmed *gamev1.Unharmed
}

func (s *standings) noteGrit(c *character) *notedStanding {
	i := slices.IndexFunc(*s, func(noted notedStanding) bool { return noted.of == c })
	if i < 0 {
		i, *s = len(*s), append(*s, notedStanding{of: c, grit: c.Grit})
	}
	return &(*s)[i]
}

func (s *standings) noteHarm(c *character) { s.noteGrit(c).unharmed = c.unharmed() }

// changed keeps only what the roll did change.
func (s *standings) changed() []*gamev1.Standing {
	var changed []*gamev1.Standing
	for _, noted := range *s {
		if noted.unharmed != nil && noted.unharmed.EqualVT(noted.of.unharmed()) {
			noted.unharmed = nil
		}
		if noted.unharmed != nil || noted.grit != noted.of.Grit {
			changed = append(changed, &gamev1.Standing{CharacterId: noted.of.Id, Grit: noted.grit, Unharmed: noted.unharmed})
		}
	}
	return changed
}

func (c *character) unharmed() *gamev1.Unharmed {
	return &gamev1.Unharmed{
		Stress: c.Stress, Conditions: c.Conditions, Traumas: c.Traumas, Soak: c.state.Soak, Defeated: c.Play.Defeated, Fallen: c.Play.Fallen,
		WaitingBoost: c.Play.WaitingBoost, HeldAction: c.Play.HeldAction, Assists: c.Play.Assists,
	}
}

func (c *character) restore(standing *gamev1.Standing) {
	c.Grit = standing.Grit
	if u := standing.Unharmed; u != nil {
		c.Stress, c.Conditions, c.Traumas, c.state.Soak, c.Play.Defeated = u.Stress, u.Conditions, u.Traumas, u.Soak, u.Defeated
		c.Play.WaitingBoost, c.Play.HeldAction, c.Play.Assists = u.WaitingBoost, u.HeldAction, u.Assists
		c.Play.Fallen = u.Fallen
	}
}

// invalidatesRerolls reports whether the command changed the character in a way that ends the
// chance to reroll any roll that it took part in (D4).
func (c *character) invalidatesRerolls() bool {
	if c.was == nil || c.awarded {
		return false
	}
	was := c.was.Character
	return c.edited || c.removed ||
		c.Stress != was.Stress || c.Grit != was.Grit || c.TakenOut != was.TakenOut || c.Play.Fallen != was.Play.Fallen ||
		!sameList(c.Conditions, was.Conditions) || !slices.EqualFunc(c.Play.Assists, was.Play.Assists, sameAssist) ||
		!c.Play.WaitingBoost.EqualVT(was.Play.WaitingBoost) || !c.Play.HeldAction.EqualVT(was.Play.HeldAction)
}

// settleRerolls ends the reroll chances that the command invalidated, and updates the saved values
// of the others.
func (g *game) settleRerolls() {
	var changedIDs []string // sorted, as g.touched is
	amend := false
	for _, c := range g.touched {
		if c.invalidatesRerolls() {
			changedIDs = append(changedIDs, c.Id)
		} else if c.awarded || c.soakEnded || c.leftOrder {
			amend = true
		}
	}
	if len(changedIDs) > 0 {
		for c := range g.everyone(func(c *gamev1.CharacterState) bool { return c.Reroll != nil && involves(c, changedIDs) }) {
			if !c.rolled {
				c.state.Reroll = nil
			}
		}
	}
	if amend {
		for c := range g.everyone(func(c *gamev1.CharacterState) bool { return slices.ContainsFunc(c.Reroll.GetBefore(), g.outdated) }) {
			if !c.rolled {
				c.state.Reroll = c.state.Reroll.CloneVT()
				g.amend(c.state.Reroll.Before)
			}
		}
	}
}

// involves reports whether one of the sorted ids took part, in any role, in
// a roll that can be rerolled.
func involves(actor *gamev1.CharacterState, ids []string) bool {
	among := func(id string) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}
	involved := func(ref *gamev1.Ref) bool { return isCharacter(ref) && among(ref.Id) }
	action := actor.Reroll.Action
	return among(actor.Character.Id) ||
		slices.ContainsFunc(action.Helpers, involved) || slices.ContainsFunc(action.Terms.Targets, involved)
}

// outdated reports whether the command changed a saved value in a way that a reroll must keep.
func (g *game) outdated(standing *gamev1.Standing) bool {
	i, ok := g.searchTouched(standing.CharacterId)
	return ok && (g.touched[i].awarded || g.touched[i].soakEnded || g.touched[i].leftOrder)
}

func (g *game) amend(before []*gamev1.Standing) {
	for _, standing := range before {
		if !g.outdated(standing) {
			continue
		}
		c, unharmed := g.find(standing.CharacterId), standing.Unharmed
		if c.awarded { // D4: it counts as held before the roll
			standing.Grit = g.gritAfterEarning(standing.Grit, 1)
		}
		if c.soakEnded && unharmed != nil { // D5: earlier harm is not soakable again
			unharmed.Soak = nil
		}
		if c.leftOrder && unharmed != nil { // G4: a reroll does not give these back
			unharmed.WaitingBoost, unharmed.HeldAction, unharmed.Assists = nil, nil, nil
		}
	}
}
