package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// No refusal may depend on the dice, or a caller could try again until it liked them.
// So limits are checked before each roll, against its worst possible outcome (N).

// slackBytes is an upper bound on what a roll adds to one encoded character in numbers, flags and
// length prefixes.
const slackBytes = 96

// checkOutcomes refuses an action roll that would exceed a limit at its largest winning or losing
// margin.
func (g *game) checkOutcomes(actor *character, r actionRoll) error {
	var growth int
	remember := func(bytes int) {
		if !r.action.Reroll {
			growth += bytes
		}
	}
	risk := func(victim *character, stake *gamev1.Stake, margin int32) error {
		harm := harmOf(stake, raise(effectOf(margin, g.rules()), r.bonusOn(outcomeOf(margin, g.rules()))))
		remember(len(victim.Id) + victim.unharmed().SizeVT())
		growth += slackBytes
		if harm.condition == "" || victim.isCommon() {
			return nil
		}
		worse, _, err := victim.worsened(harm.condition, harm.severity)
		growth += 4 * len(worse.condition) // A condition and a trauma, each on the sheet and in the soak state.
		return err
	}

	remember(r.action.SizeVT() + r.boost.SizeVT() + slackBytes)
	growth += (1 + len(r.action.Helpers)) * slackBytes
	stakes := r.action.Terms.Stakes
	for _, target := range r.action.Terms.Targets {
		if stakes.GetOnSuccess() != nil && isCharacter(target) {
			if err := risk(g.find(target.Id), stakes.OnSuccess, int32(r.pool.AbilityDie)-1); err != nil {
				return err
			}
		}
	}
	if stakes.GetOnFailure() != nil {
		if err := risk(actor, stakes.OnFailure, 1-int32(r.pool.DifficultyDie)); err != nil {
			return err
		}
	}
	return g.checkRoom(growth)
}

// checkChances refuses the Events phase if a limit would be exceeded when every d100 fires its
// world event. Call it after the counters have moved.
func (g *game) checkChances() error {
	byChance := func(event *gamev1.WorldEvent) bool {
		_, rolls := event.Trigger.(*gamev1.WorldEvent_ChancePercent)
		return rolls && !event.Fired
	}
	if g.chancesChecked || !slices.ContainsFunc(g.scene.WorldEvents, byChance) {
		return nil
	}
	g.chancesChecked = true

	// If nobody can take a turn, a jump continues into the next round's Events phase, unless a world
	// event adds a character. So check that phase too.
	runsOn := !g.scene.FreePlay && !slices.ContainsFunc(g.scene.TurnOrder, func(id string) bool { return canTakeTurn(g.peek(id)) })
	if runsOn && g.scene.Round+1 >= maxRound {
		return tooManyRounds()
	}
	obstacles := setOf(idsOf(g.scene.Obstacles))
	growth := slackBytes + 8*(len(g.characters)+len(g.scene.Counters))
	for _, event := range g.scene.WorldEvents {
		mayFire := cmp.Or(event.GetChancePercent() > 0, g.isDue(event), runsOn && event.Trigger != nil)
		if mayFire && !event.Fired {
			growth += event.SizeVT() + 4
			for _, obstacle := range event.Obstacles {
				obstacles.add(obstacle.Id)
			}
		}
	}
	if len(obstacles) > maxObstacles {
		return tooManyObstacles()
	}
	return g.checkRoom(growth)
}

// checkRoom refuses to go on unless the game, as it stands, can grow by so many bytes.
func (g *game) checkRoom(growth int) error {
	size := cachedSize(g.start) - cachedSize(g.start.Scene) + g.scene.SizeVT()
	for _, c := range g.touched {
		size += c.state.SizeVT() - cachedSize(c.was) + 1 // Its length prefix may grow by a byte.
	}
	if size+growth > maxSessionBytesInPlay {
		return tooLarge()
	}
	return nil
}
