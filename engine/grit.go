package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// earn gives a character grit, and returns how much it really gained (A4, I).
func (g *game) earn(c *character, grit int32) int32 {
	if c.isCommon() {
		return 0
	}
	had := c.Grit
	c.Grit = g.gritAfterEarning(had, grit)
	return c.Grit - had
}

// gritAfterEarning caps what is earned, but never reduces grit that is already above the cap.
func (g *game) gritAfterEarning(held, earned int32) int32 {
	return max(held, min(held+earned, cmp.Or(g.rules().GetMaxGrit(), maxNumber)))
}

// awardGrit gives 1 grit for a backstory hook or for inspiration (D3).
func (g *game) awardGrit(request *gamev1.AwardGrit) error {
	forBackstory := request.Reason == gamev1.GritReason_GRIT_REASON_BACKSTORY
	var f faults
	f.invalidIf(forBackstory && invisible(request.Hook), "hook", "name the hook or trauma that was pointed out")
	f.invalidIf(!forBackstory && request.Hook != "", "hook", "goes only with GRIT_REASON_BACKSTORY")
	f.invalidIf(!forBackstory && request.HookCharacterId != "", "hookCharacterId", "goes only with GRIT_REASON_BACKSTORY")
	if err := f.err(); err != nil {
		return err
	}
	earner, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if earner.isCommon() {
		return refuse(CommonAdversary, "refusal.commonHasNoGrit", earner.fact(), earner.sideFact())
	}
	award := &gamev1.GritAwarded{Reason: request.Reason}
	if forBackstory {
		if award.HookOwner, award.Hook, err = g.findHook(earner, request); err != nil {
			return err
		}
	}

	award.Grit, earner.awarded = g.earn(earner, 1), true
	g.log(earner.ref(), &gamev1.Event{Detail: &gamev1.Event_GritAwarded{GritAwarded: award}})
	return nil
}

func (g *game) findHook(earner *character, request *gamev1.AwardGrit) (*gamev1.Ref, string, error) {
	owner, err := g.character("hookCharacterId", cmp.Or(request.HookCharacterId, earner.Id))
	if err != nil {
		return nil, "", err
	}
	hooks := slices.Concat(owner.BackstoryHooks, owner.Traumas)
	if i := indexName(hooks, request.Hook); i >= 0 {
		return owner.ref(), hooks[i], nil
	}
	if owner != earner {
		return nil, "", refuseField(NotFound, "hook", "missing.onSheet", owner.fact(), kindFact("item.hookOrTrauma"), fact.Quoted("name", request.Hook))
	}
	return nil, "", notOnSheet("hook", owner.fact(), "item.hookOrTrauma", request.Hook, hooks)
}
