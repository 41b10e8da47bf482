package engine

import (
	"slices"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

const (
	success = gamev1.Outcome_OUTCOME_SUCCESS
	failure = gamev1.Outcome_OUTCOME_FAILURE

	marginal = gamev1.Effect_EFFECT_MARGINAL
	critical = gamev1.Effect_EFFECT_CRITICAL

	neutral      = gamev1.Position_POSITION_NEUTRAL
	advantage    = gamev1.Position_POSITION_ADVANTAGE
	disadvantage = gamev1.Position_POSITION_DISADVANTAGE
)

// isDie reports whether a value is one of the five ratings (A1).
func isDie(die gamev1.Die) bool {
	return gamev1.Die_DIE_D4 <= die && die <= gamev1.Die_DIE_D12 && die%2 == 0
}

// An ability is what a character rolls. A bare die has no name.
type ability struct {
	name string
	die  gamev1.Die
}

// abilities yields each skill set, signature skill and specialization (A2).
func (c *character) abilities(yield func(ability) bool) {
	for _, skillSet := range c.SkillSets {
		if !yield(ability{skillSet.Name, skillSet.Die}) {
			return
		}
		for _, skill := range skillSet.SignatureSkills {
			if !yield(ability{skill, skillSet.Die}) {
				return
			}
		}
		for _, specialization := range skillSet.Specializations {
			if !yield(ability{specialization.Name, specialization.Die}) {
				return
			}
		}
	}
}

// An attempt is a request that names an ability or gives a bare die.
type attempt interface {
	GetAbility() string
	GetAbilityDie() gamev1.Die
}

// choose finds the ability for an attempt.
func (c *character) choose(request attempt) (ability, error) {
	name, bare := request.GetAbility(), request.GetAbilityDie()
	switch {
	case name != "" && bare != 0:
		return ability{}, refuseField(InvalidRequest, "abilityDie", "give an ability or an abilityDie, not both")
	case bare != 0:
		return ability{die: bare}, nil
	case invisible(name):
		return ability{}, refuseField(InvalidRequest, "ability", "name an ability, or give an abilityDie for an untrained attempt")
	}
	return c.abilityNamed(name)
}

// abilityNamed returns the ability of that name with the largest die (A3). Matches by spelling win
// over matches by nameKey.
func (c *character) abilityNamed(name string) (ability, error) {
	best := c.bestAbility(speltAs(name))
	if best.die == 0 {
		best = c.bestAbility(looksLike(name))
	}
	if best.die == 0 {
		var names []string
		for a := range c.abilities {
			names = append(names, a.name)
		}
		return ability{}, notOnSheet("ability", c.fact(), "item.ability", name, names)
	}
	return best, nil
}

func (c *character) bestAbility(matches func(name string) bool) (best ability) {
	for a := range c.abilities {
		if a.die > best.die && matches(a.name) {
			best = a
		}
	}
	return best
}

// roll throws a pool, or takes the faces that were entered, and finds the margin
// and outcome (B2, B3).
func (g *game) roll(pool *gamev1.Pool, entered *gamev1.EnteredDice) (*gamev1.Roll, error) {
	roll := &gamev1.Roll{
		AbilityDie: pool.AbilityDie, DifficultyDie: pool.DifficultyDie, Position: pool.Position,
		Shifts: pool.Shifts, ShiftsLost: pool.ShiftsLost, Entered: entered != nil,
	}
	if entered != nil {
		if err := checkFaces(pool, entered); err != nil {
			return nil, err
		}
		roll.AbilityRolls, roll.DifficultyRoll = slices.Clone(entered.Ability), entered.Difficulty
	} else {
		for range abilityDice(pool.Position) {
			roll.AbilityRolls = append(roll.AbilityRolls, g.chance.Roll(int32(pool.AbilityDie)))
		}
		roll.DifficultyRoll = g.chance.Roll(int32(pool.DifficultyDie))
	}
	roll.Margin = keep(pool.Position, roll.AbilityRolls) - roll.DifficultyRoll
	roll.Outcome = outcomeOf(roll.Margin, g.rules())
	return roll, nil
}

func checkFaces(pool *gamev1.Pool, entered *gamev1.EnteredDice) error {
	var f faults
	fit := func(field string, face int32, die gamev1.Die) {
		if face < 1 || face > int32(die) {
			f.add(InvalidRequest, field, "must be %s to %s, since the die to roll is a d%s",
				fact.Number("least", 1), fact.Number("most", die), fact.Number("die", die))
		}
	}
	if want := abilityDice(pool.Position); len(entered.Ability) != want {
		f.add(InvalidRequest, "dice.ability", "needs exactly %s, since the position is %s",
			fact.Number("count", want), fact.Worded("position", pool.Position.String(), strings.ToLower(strings.TrimPrefix(pool.Position.String(), "POSITION_"))))
	} else {
		for _, face := range entered.Ability {
			fit("dice.ability", face, pool.AbilityDie)
		}
	}
	fit("dice.difficulty", entered.Difficulty, pool.DifficultyDie)
	return f.err()
}

// abilityDice is how many ability dice a position rolls (B4).
func abilityDice(position gamev1.Position) int {
	if position == advantage || position == disadvantage {
		return 2
	}
	return 1
}

// keep picks the ability face that counts (B4).
func keep(position gamev1.Position, faces []int32) int32 {
	if position == disadvantage {
		return slices.Min(faces)
	}
	return slices.Max(faces)
}

// outcomeOf gives a tie to whoever rolls, unless the table says otherwise (B3).
func outcomeOf(margin int32, rules *gamev1.HouseRules) gamev1.Outcome {
	if margin > 0 || margin == 0 && !rules.GetTiesFail() {
		return success
	}
	return failure
}

// effectOf is the level of effect of a margin (B5).
func effectOf(margin int32, rules *gamev1.HouseRules) gamev1.Effect {
	size := max(margin, -margin)
	if rules.GetEffectRule() == gamev1.EffectRule_EFFECT_RULE_ROUND_UP {
		return max(marginal, gamev1.Effect((size+3)/4))
	}
	return marginal + gamev1.Effect(size/4)
}

// raise adds levels to an effect, never above critical (E1).
func raise(effect gamev1.Effect, levels int32) gamev1.Effect {
	return effect + min(max(gamev1.Effect(levels), 0), critical-effect)
}

// A quickAttempt is a request for a quick action roll.
type quickAttempt interface {
	attempt
	GetDifficulty() gamev1.Die
	GetDice() *gamev1.EnteredDice
}

// rollQuickly rolls the raw dice for success or failure alone (B8). It also returns
// the ability's name.
func (g *game) rollQuickly(c *character, request quickAttempt) (*gamev1.Roll, string, error) {
	chosen, err := c.choose(request)
	if err != nil {
		return nil, "", err
	}
	pool := &gamev1.Pool{AbilityDie: chosen.die, DifficultyDie: request.GetDifficulty(), Position: neutral}
	roll, err := g.roll(pool, request.GetDice())
	return roll, chosen.name, err
}

// resolveQuickAction needs no turn and changes nothing (B8, P3).
func (g *game) resolveQuickAction(request *gamev1.ResolveQuickAction) error {
	actor, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if err := actor.checkInAction(); err != nil {
		return err
	}
	roll, used, err := g.rollQuickly(actor, request)
	if err != nil {
		return err
	}
	g.log(actor.ref(), &gamev1.Event{Detail: &gamev1.Event_QuickActionResolved{
		QuickActionResolved: &gamev1.QuickActionResolved{Ability: used, Roll: roll, Secret: request.Secret},
	}})
	return nil
}
