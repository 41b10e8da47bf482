package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

const (
	mild      = 1
	traumatic = 4
)

// A harmAmount is stress, severity of a named condition, or both.
type harmAmount struct {
	stress    int32
	condition string
	severity  int32
}

// harmOf is the harm of a roll: stress, and any condition, the size of its effect (C2).
func harmOf(stake *gamev1.Stake, effect gamev1.Effect) harmAmount {
	return harmAmount{stress: int32(effect), condition: stake.Condition, severity: int32(effect)}
}

// applyHarm is harm straight from the director (C2).
func (g *game) applyHarm(request *gamev1.ApplyHarm) error {
	var f faults
	f.invalidIf(request.Stress == 0 && request.Condition == nil, "stress", "give some stress, a condition, or both")
	f.optionalName("condition.name", request.Condition.GetName())
	if err := f.err(); err != nil {
		return err
	}
	victim, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	return g.harm(victim, nil, harmAmount{request.Stress, request.Condition.GetName(), request.Condition.GetSeverity()})
}

// harm applies harm to a character. source is nil unless another character's action caused it.
func (g *game) harm(victim *character, source *gamev1.Ref, h harmAmount) error {
	harmed := &gamev1.Harmed{Source: source}
	var added worsening
	switch {
	case victim.Members > 0: // Q2
		victim.fell(cmp.Or(h.stress, h.severity), harmed)
	case victim.isCommon(): // C3: any harm takes it out, and nothing is recorded
		victim.Play.Defeated = true
	default:
		harmed.Stress = min(h.stress, victim.MaxStress-victim.Stress)
		victim.Stress += harmed.Stress
		if h.condition != "" {
			var err error
			if added, err = victim.worsen(h.condition, h.severity); err != nil {
				return err
			}
			harmed.Condition, harmed.Severity = added.condition, added.severity
		}
		victim.openSoak(harmed.Stress, added)
	}
	g.log(victim.ref(), &gamev1.Event{Detail: &gamev1.Event_Harmed{Harmed: harmed}})
	g.logTrauma(victim, added)
	if victim.concentrating() { // C4
		g.endBoost(victim, gamev1.BoostEnd_BOOST_END_INTERRUPTED)
	}
	return nil
}

// A worsening is what was really added to a condition, named as the sheet has it.
type worsening struct {
	condition string
	severity  int32
	trauma    bool
}

// worsened returns the effect of adding severity to a condition, without applying it, and the
// condition's index or -1. A condition that becomes traumatic leaves a trauma (C1). Its refusals do
// not name the character, who may be hidden.
func (c *character) worsened(name string, severity int32) (worsening, int, error) {
	i, was := indexNamed(c.Conditions, name), int32(0)
	if i >= 0 {
		name, was = c.Conditions[i].Name, c.Conditions[i].Severity
	} else if len(c.Conditions) >= maxConditions {
		return worsening{}, i, refuse(LimitExceeded, "limit.conditions", limit(maxConditions))
	}
	now := min(was+severity, maxNumber)
	trauma := was < traumatic && now >= traumatic && indexName(c.Traumas, name) < 0
	if trauma && len(c.Traumas) >= maxTraumas {
		return worsening{}, i, refuse(LimitExceeded, "limit.traumas", limit(maxTraumas))
	}
	return worsening{condition: name, severity: now - was, trauma: trauma}, i, nil
}

// worsen adds to a condition.
func (c *character) worsen(name string, severity int32) (worsening, error) {
	added, i, err := c.worsened(name, severity)
	switch {
	case err != nil:
		return added, err
	case i < 0:
		c.Conditions = appended(c.Conditions, &gamev1.Condition{Name: name, Severity: added.severity})
	default:
		c.Conditions = replaced(c.Conditions, i, withSeverity(c.Conditions[i], c.Conditions[i].Severity+added.severity))
	}
	if added.trauma {
		c.Traumas = appended(c.Traumas, added.condition)
	}
	return added, nil
}

func (g *game) logTrauma(c *character, added worsening) {
	if added.trauma {
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_TraumaGained{TraumaGained: &gamev1.TraumaGained{Trauma: added.condition}}})
	}
}

// lessened takes 1 off the i-th condition. One reduced to 0 is gone (C1).
func lessened(conditions []*gamev1.Condition, i int) []*gamev1.Condition {
	was := conditions[i]
	if was.Severity == mild {
		return slices.Concat(conditions[:i], conditions[i+1:])
	}
	return replaced(conditions, i, withSeverity(was, was.Severity-1))
}

// conditionsNamed returns the conditions that a field names, once each and as the
// sheet spells them.
func (c *character) conditionsNamed(field string, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return c.pick(field, "item.conditions", names, namesOf(c.Conditions))
}

// pick returns those of the choices that are named, once each.
func (c *character) pick(field string, kind locale.ID, names, choices []string) ([]string, error) {
	var picked []string
	index, seen := indexNames(choices), set{}
	for _, name := range names {
		i, ok := index.find(name)
		if !ok {
			return nil, notOnSheet(field, c.fact(), kind, name, choices)
		}
		if seen.add(choices[i]) {
			picked = append(picked, choices[i])
		}
	}
	return picked, nil
}

// isOut reports whether a character is taken out (C3).
func isOut(c *gamev1.Character) bool {
	return c.Stress >= c.MaxStress || c.Play.Conceded || c.Play.Defeated
}

// checkInAction refuses a character that is taken out (C3).
func (c *character) checkInAction() error {
	if c.TakenOut {
		return refuse(TakenOut, "refusal.takenOut", c.fact())
	}
	return nil
}

// settleTakenOut updates TakenOut for each touched character and logs any change. A character that
// is out loses its preparations and any pending defence (C3).
func (g *game) settleTakenOut() {
	for _, c := range g.touched {
		if c.removed {
			continue
		}
		out := isOut(c.Character)
		switch {
		case out && !c.TakenOut:
			g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_TakenOut{TakenOut: &gamev1.TakenOut{Conceded: c.Play.Conceded}}})
		case !out && c.TakenOut:
			g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_Returned{Returned: &gamev1.Returned{}}})
		}
		c.TakenOut = out
		if out {
			g.dropPreparations(c)
			g.lapseDefence(c)
		}
	}
}

// concede takes a character out by its own choice (C3).
func (g *game) concede(request *gamev1.Concede) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if err := c.checkInAction(); err != nil {
		return err
	}
	c.Play.Conceded = true
	return nil
}

// bringBack ends a concession or a common adversary's defeat, and takes off no stress (C3).
func (g *game) bringBack(request *gamev1.BringBack) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if !c.Play.Conceded && !c.Play.Defeated {
		return refuse(CannotBringBack, "refusal.cannotBringBack", c.fact())
	}
	if c.Play.Defeated { // Q2: a mob that only conceded keeps its losses.
		c.Play.Fallen = 0
	}
	c.Play.Conceded, c.Play.Defeated = false, false
	c.TakenOut = isOut(c.Character)
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_Returned{Returned: &gamev1.Returned{BroughtBack: true, StillOut: c.TakenOut}}})
	return nil
}
