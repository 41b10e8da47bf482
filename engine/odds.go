package engine

import (
	"cmp"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Shift returns the dice for an action once the odds have been shifted (B6).
// Positive shifts are for the actor. Rules may be nil.
func Shift(ability, difficulty gamev1.Die, position gamev1.Position, shifts int32, rules *gamev1.HouseRules) *gamev1.Pool {
	left := int64(shifts)
	// move takes a die as far as it will go; the sizes are 2 apart.
	move := func(die gamev1.Die, direction int64) gamev1.Die {
		size := min(max(int64(die)+2*direction*left, int64(gamev1.Die_DIE_D4)), int64(gamev1.Die_DIE_D12))
		left -= (size - int64(die)) / 2 * direction
		return gamev1.Die(size)
	}
	const larger, smaller = 1, -1
	if rules.GetShiftRule() == gamev1.ShiftRule_SHIFT_RULE_ABILITY_FIRST {
		ability = move(ability, larger)
		difficulty = move(difficulty, smaller)
	} else {
		difficulty = move(difficulty, smaller)
		ability = move(ability, larger)
	}
	return &gamev1.Pool{
		AbilityDie:    ability,
		DifficultyDie: difficulty,
		Position:      cmp.Or(position, gamev1.Position_POSITION_NEUTRAL),
		Shifts:        shifts,
		ShiftsLost:    int32(max(left, -left)),
	}
}

// OddsOf counts every way in which a pool can fall. The bonus is the number of
// levels added to a success. It returns nil for a pool that lacks a die.
func OddsOf(pool *gamev1.Pool, effectBonus int32, rules *gamev1.HouseRules) *gamev1.Odds {
	return oddsOf(pool, effectBonus, 0, rules)
}

func oddsOf(pool *gamev1.Pool, successBonus, failureBonus int32, rules *gamev1.HouseRules) *gamev1.Odds {
	if !isDie(pool.GetAbilityDie()) || !isDie(pool.GetDifficultyDie()) {
		return nil
	}
	odds := &gamev1.Odds{}
	for effect := critical; effect >= marginal; effect-- {
		odds.Bands = append(odds.Bands, &gamev1.Band{Outcome: failure, Effect: effect})
	}
	for effect := marginal; effect <= critical; effect++ {
		odds.Bands = append(odds.Bands, &gamev1.Band{Outcome: success, Effect: effect})
	}
	failures, successes := odds.Bands[:critical], odds.Bands[critical:]

	for face, ways := range waysToKeep(pool) {
		for against := int32(1); against <= int32(pool.DifficultyDie); against++ {
			margin := int32(face+1) - against
			odds.Total += ways
			if effect := effectOf(margin, rules); outcomeOf(margin, rules) == success {
				odds.Successes += ways
				successes[raise(effect, successBonus)-marginal].Count += ways
			} else {
				failures[critical-raise(effect, failureBonus)].Count += ways
			}
		}
	}
	odds.SuccessProbability = float64(odds.Successes) / float64(odds.Total)
	for _, band := range odds.Bands {
		band.Probability = float64(band.Count) / float64(odds.Total)
	}
	return odds
}

// waysToKeep counts, for each ability face from 1, the throws in which it is kept.
func waysToKeep(pool *gamev1.Pool) []int32 {
	sides := int32(pool.AbilityDie)
	ways := make([]int32, sides)
	for first := range sides {
		if abilityDice(pool.Position) == 1 {
			ways[first]++
			continue
		}
		for second := range sides {
			ways[keep(pool.Position, []int32{first, second})]++
		}
	}
	return ways
}

// Preview returns the dice and odds of an action, or the refusal that it would get.
// An automatic action has an empty pool and no odds.
func Preview(state *gamev1.State, action *gamev1.ResolveAction) (*gamev1.Pool, *gamev1.Odds, error) {
	return preview(state, &gamev1.Command{Verb: &gamev1.Command_ResolveAction{ResolveAction: action}}, action.GetCharacterId())
}

// PreviewDefence is [Preview] for a defence. Its failure bands include the attacker's effect bonus,
// so they give the harm taken.
func PreviewDefence(state *gamev1.State, defence *gamev1.Defend) (*gamev1.Pool, *gamev1.Odds, error) {
	return preview(state, &gamev1.Command{Verb: &gamev1.Command_Defend{Defend: defence}}, defence.GetCharacterId())
}

// AfterRunup returns a state in which a character's runup, if it is in one, is over and nothing else
// has happened. Use it to [Preview] the action that the runup leads to.
func AfterRunup(state *gamev1.State, characterID string) *gamev1.State {
	g := newGame(state, dryRun{})
	for c := g.find(characterID); c != nil && c.concentrating(); {
		g.advanceRunup(c)
	}
	return g.state()
}

func preview(state *gamev1.State, command *gamev1.Command, actorID string) (*gamev1.Pool, *gamev1.Odds, error) {
	step, err := Apply(state, command, dryRun{})
	if err != nil {
		return nil, nil, err
	}
	if command.GetResolveAction().GetAutomatic() {
		return &gamev1.Pool{}, nil, nil
	}
	i, _ := search(step.State.Characters, actorID)
	made := step.State.Characters[i].Reroll
	return made.Pool, oddsOf(made.Pool, made.Boost.GetEffectBonus(), made.Action.Defence.GetEffectBonus(), state.Settings.HouseRules), nil
}

// dryRun is a fixed Chance, for a command whose step is discarded.
type dryRun struct{}

func (dryRun) Roll(int32) int32 { return 1 }
func (dryRun) NewID() string    { return "dry-run" }
