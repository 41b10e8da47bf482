package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

const (
	// maxNumber is the API's limit on a number that a caller gives.
	maxNumber = 10_000
	// fullBarWidth is the number of columns in a bar of 100%.
	fullBarWidth = 40
)

var allDice = []gamev1.Die{gamev1.Die_DIE_D4, gamev1.Die_DIE_D6, gamev1.Die_DIE_D8, gamev1.Die_DIE_D10, gamev1.Die_DIE_D12}

type oddsCommand struct {
	Ability    choice[gamev1.Die] `arg:"" optional:"" help:"The ability die, such as d8."`
	Difficulty choice[gamev1.Die] `arg:"" optional:"" help:"The difficulty die, such as d6."`

	Position    choice[gamev1.Position] `placeholder:"POSITION" help:"neutral (the default), advantage or disadvantage."`
	Shifts      int32                   `placeholder:"N" help:"Net shifts for the actor; negative for shifts against."`
	EffectBonus int32                   `placeholder:"N" help:"Levels of effect added to a success."`

	TiesFail   bool                      `group:"House rules" help:"A margin of 0 is a failure."`
	ShiftRule  choice[gamev1.ShiftRule]  `group:"House rules" placeholder:"RULE" help:"difficulty-first (the default) or ability-first."`
	EffectRule choice[gamev1.EffectRule] `group:"House rules" placeholder:"RULE" help:"equal-bands (the default) or round-up."`
}

// Run prints the odds of one roll, or the chance of success of every pair of dice.
func (c *oddsCommand) Run() error {
	switch {
	case c.Shifts < -maxNumber || c.Shifts > maxNumber:
		return fmt.Errorf("--shifts must be %d to %d", -maxNumber, maxNumber)
	case c.EffectBonus < 0 || c.EffectBonus > maxNumber:
		return fmt.Errorf("--effect-bonus must be 0 to %d", maxNumber)
	case c.Ability.value == gamev1.Die_DIE_UNSPECIFIED:
		c.printTable()
	case c.Difficulty.value == gamev1.Die_DIE_UNSPECIFIED:
		return errors.New("give the difficulty die too, as in `boonbane odds d8 d6`, or no dice for the whole table")
	default:
		c.printChart()
	}
	return nil
}

func (c *oddsCommand) odds(ability, difficulty gamev1.Die) (*gamev1.Pool, *gamev1.Odds) {
	rules := &gamev1.HouseRules{TiesFail: c.TiesFail, ShiftRule: c.ShiftRule.value, EffectRule: c.EffectRule.value}
	pool := engine.Shift(ability, difficulty, c.Position.value, c.Shifts, rules)
	return pool, engine.OddsOf(pool, c.EffectBonus, rules)
}

func (c *oddsCommand) printChart() {
	pool, odds := c.odds(c.Ability.value, c.Difficulty.value)
	fmt.Printf("%s against %s%s", shortName(c.Ability.value), shortName(c.Difficulty.value), c.titleSuffix())
	if c.Shifts != 0 {
		fmt.Printf(" to %s against %s", shortName(pool.GetAbilityDie()), shortName(pool.GetDifficultyDie()))
	}
	if lost := pool.GetShiftsLost(); lost > 0 {
		fmt.Printf(" (%d lost)", lost)
	}
	fmt.Printf(": %s to succeed (%d of %d rolls)\n\n", percent(odds.GetSuccessProbability()), odds.GetSuccesses(), odds.GetTotal())
	for _, band := range slices.Backward(odds.GetBands()) {
		// Round up, so that every possible outcome has a visible bar.
		bar := strings.Repeat("█", int(math.Ceil(float64(fullBarWidth*band.GetCount())/float64(odds.GetTotal()))))
		row := fmt.Sprintf("%s %s %6s  %s", shortName(band.GetEffect()), shortName(band.GetOutcome()), percent(band.GetProbability()), bar)
		fmt.Println(strings.TrimRight(row, " "))
	}
}

func (c *oddsCommand) printTable() {
	fmt.Printf("Chance to succeed%s: ability down, difficulty across\n\n   ", c.titleSuffix())
	for _, difficulty := range allDice {
		fmt.Printf("%8s", shortName(difficulty))
	}
	fmt.Println()
	for _, ability := range allDice {
		fmt.Printf("%3s", shortName(ability))
		for _, difficulty := range allDice {
			_, odds := c.odds(ability, difficulty)
			fmt.Printf("%8s", percent(odds.GetSuccessProbability()))
		}
		fmt.Println()
	}
}

// titleSuffix describes the position and the shifts, as in ", with advantage".
func (c *oddsCommand) titleSuffix() (text string) {
	if position := c.Position.value; position == gamev1.Position_POSITION_ADVANTAGE || position == gamev1.Position_POSITION_DISADVANTAGE {
		text += ", with " + shortName(position)
	}
	if c.Shifts != 0 {
		text += fmt.Sprintf(", shifted %+d", c.Shifts)
	}
	return text
}

// percent rounds halves up. fmt rounds them to even, and would print 1/16 as 6.2%.
func percent(probability float64) string {
	return fmt.Sprintf("%.1f%%", math.Round(1000*probability)/10)
}
