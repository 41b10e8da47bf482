package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A renaming maps a reference to an item of a list to the item's name after an edit (E3).
type renaming func(name string) string

// renamingOf returns nil if an edit left the names of a list as they were.
func renamingOf[T named](old, edited []T) renaming {
	was, is := namesOf(old), namesOf(edited)
	if slices.Equal(was, is) {
		return nil
	}
	oldAt, comesFrom := indexNames(was), predecessors(was, is)
	return func(name string) string {
		from, ok := oldAt.find(name)
		if to := slices.Index(comesFrom, from); ok && to >= 0 && !sameSpelling(is[to], was[from]) {
			return is[to]
		}
		return name
	}
}

// followResources updates the boosts of an edited sheet that name a resource which the edit renamed.
func followResources(edited, old *gamev1.Character) {
	rename := renamingOf(old.GetResources(), edited.Resources)
	if rename == nil {
		return
	}
	edited.Boosts = mapped(edited.Boosts, func(boost *gamev1.Boost) *gamev1.Boost {
		if boost = boost.CloneVT(); boost.Resource != "" {
			boost.Resource = rename(boost.Resource)
		}
		return boost
	})
}

// followRenames updates the play state for the boosts, benefits and conditions that an edit renames.
// Call it before the edited sheet replaces the character's.
func (c *character) followRenames(edited *gamev1.Character) {
	play := c.Play
	if waiting := play.WaitingBoost; waiting != nil {
		play.WaitingBoost = followWaitingBoost(waiting, c.Boosts, edited.Boosts)
	}
	if rename := renamingOf(c.Boosts, edited.Boosts); rename != nil {
		play.Cooldowns = mapped(play.Cooldowns, func(cooldown *gamev1.Cooldown) *gamev1.Cooldown {
			cooldown = cooldown.CloneVT()
			cooldown.Boost = rename(cooldown.Boost)
			return cooldown
		})
	}
	if rename := renamingOf(c.Conditions, edited.Conditions); rename != nil && play.CalledRoll != nil {
		play.CalledRoll = play.CalledRoll.CloneVT()
		play.CalledRoll.HinderingConditions = mapped(play.CalledRoll.HinderingConditions, rename)
	}
}

func followWaitingBoost(waiting *gamev1.WaitingBoost, old, edited []*gamev1.Boost) *gamev1.WaitingBoost {
	waiting = waiting.CloneVT()
	from := indexNamed(old, waiting.Boost)
	if rename := renamingOf(old, edited); rename != nil {
		waiting.Boost = rename(waiting.Boost)
	}
	if to := indexNamed(edited, waiting.Boost); from >= 0 && to >= 0 {
		if rename := renamingOf(old[from].Benefits, edited[to].Benefits); rename != nil {
			waiting.Benefits, waiting.NarrativeBenefits = mapped(waiting.Benefits, rename), mapped(waiting.NarrativeBenefits, rename)
		}
	}
	return waiting
}
