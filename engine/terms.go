package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// statedTerms are the terms as an action states them, or as a call does.
type statedTerms interface {
	GetDifficulty() gamev1.Die
	GetTargetIds() []string
	GetPosition() gamev1.Position
	GetHinderingConditions() []string
	GetStakes() *gamev1.Stakes
	GetOutOfTurn() bool
}

// terms are an action's terms, checked against the game as it stands.
type terms struct {
	*gamev1.Terms
	// rating is the highest among the targets.
	rating gamev1.Die
}

// checkTerms validates the terms, and resolves their targets and conditions.
func (g *game) checkTerms(actor *character, stated statedTerms) (terms, error) {
	var f faults
	f.uniqueIDs("targetIds", "", stated.GetTargetIds())
	f.invalidIf(slices.Contains(stated.GetTargetIds(), actor.Id), "targetIds", "the actor cannot be its own target")
	f.names("hinderingConditions", stated.GetHinderingConditions())
	f.optionalName("stakes.onSuccess.condition", stated.GetStakes().GetOnSuccess().GetCondition())
	f.optionalName("stakes.onFailure.condition", stated.GetStakes().GetOnFailure().GetCondition())
	if err := f.err(); err != nil {
		return terms{}, err
	}

	t := terms{Terms: &gamev1.Terms{
		Difficulty: stated.GetDifficulty(),
		Position:   cmp.Or(stated.GetPosition(), neutral),
		Stakes:     copyStakes(stated.GetStakes()),
		OutOfTurn:  stated.GetOutOfTurn(),
	}}
	for _, id := range stated.GetTargetIds() {
		target, rating := g.challenge(id)
		if target == nil {
			return terms{}, noTarget(stated, id)
		}
		if err := g.checkNotOvercome(target); err != nil {
			return terms{}, err
		}
		t.Targets, t.rating = append(t.Targets, target), max(t.rating, rating)
	}
	if t.Stakes.GetOnSuccess() != nil && !slices.ContainsFunc(t.Targets, isCharacter) {
		return terms{}, refuseField(InvalidRequest, "stakes.onSuccess", "needs a character among the targets to harm")
	}
	hindering := stated.GetHinderingConditions()
	if _, called := stated.(*gamev1.CalledRoll); called && len(hindering) > 0 { // B11
		has := indexNames(namesOf(actor.Conditions))
		hindering = without(hindering, func(name string) bool {
			_, still := has.find(name)
			return !still
		})
	}
	var err error
	t.HinderingConditions, err = actor.conditionsNamed("hinderingConditions", hindering)
	return t, err
}

// copyStakes is copyInput without reflection, for speed: nearly every action has stakes.
func copyStakes(stakes *gamev1.Stakes) *gamev1.Stakes {
	if stakes == nil {
		return nil
	}
	side := func(stake *gamev1.Stake) *gamev1.Stake {
		if stake == nil {
			return nil
		}
		return &gamev1.Stake{Condition: stake.Condition}
	}
	return &gamev1.Stakes{OnSuccess: side(stakes.OnSuccess), OnFailure: side(stakes.OnFailure)}
}

// checkNotOvercome refuses an obstacle that has been overcome (L5). It never names a hidden one,
// which can be the target of a player's called roll.
func (g *game) checkNotOvercome(target *gamev1.Ref) error {
	switch {
	case isCharacter(target) || !g.scene.Obstacles[indexID(g.scene.Obstacles, target.Id)].Overcome:
		return nil
	case target.Hidden:
		return refuse(AlreadyOvercome, "refusal.unseenOvercome")
	default:
		return refuse(AlreadyOvercome, "refusal.alreadyOvercome", refFact("obstacle", target))
	}
}

// noTarget refuses a missing target. For a called roll it omits the id, which may be hidden from
// the player.
func noTarget(stated statedTerms, id string) error {
	if _, called := stated.(*gamev1.CalledRoll); called {
		return refuse(NotFound, "missing.calledTarget")
	}
	return refuseField(NotFound, "targetIds", "missing.targetId", fact.Quoted("targetId", id))
}

// challenge finds a character or an obstacle, and its rating (A5).
func (g *game) challenge(id string) (*gamev1.Ref, gamev1.Die) {
	if c := g.peek(id); c != nil {
		return characterRef(c), c.Difficulty
	}
	if i := indexID(g.scene.Obstacles, id); i >= 0 {
		return obstacleRef(g.scene.Obstacles[i]), g.scene.Obstacles[i].Difficulty
	}
	return nil, 0
}

// difficulty is the one stated, or else the targets' highest (A5).
func (t terms) difficulty() (gamev1.Die, error) {
	if die := cmp.Or(t.Difficulty, t.rating); die != 0 {
		return die, nil
	}
	return 0, refuseField(InvalidRequest, "difficulty", "is required unless a target has a rating")
}

// position lets advantage and disadvantage cancel; neither stacks (B4).
func (t terms) position() gamev1.Position {
	switch {
	case len(t.HinderingConditions) == 0:
		return t.Position
	case t.Position == advantage:
		return neutral
	default:
		return disadvantage
	}
}
