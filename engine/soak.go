package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

const soakCost = 1

// soakHarm spends 1 grit to take off 1 stress and 1 severity that harm added in
// this turn (D5).
func (g *game) soakHarm(request *gamev1.SoakHarm) error {
	if request.Condition != "" && invisible(request.Condition) {
		return refuseField(InvalidRequest, "condition", notBlank)
	}
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	left := c.state.Soak.CloneVT()
	if left.GetStress() == 0 && len(left.GetConditions()) == 0 {
		return refuse(NothingToSoak, "refusal.nothingToSoak", c.fact())
	}
	latest := len(left.Conditions) - 1
	if request.Condition != "" {
		latest = -1
		if i := indexNamed(c.Conditions, request.Condition); i >= 0 {
			latest = indexSpelt(left.Conditions, c.Conditions[i].Name)
		}
		if latest < 0 {
			return refuse(NothingToSoak, "refusal.noConditionToSoak", c.fact(), fact.Quoted("condition", request.Condition))
		}
	}
	if c.Grit < soakCost {
		return refuse(CannotAfford, "refusal.noGritToSoak", fact.Number("cost", soakCost), c.fact())
	}

	c.Grit -= soakCost
	soaked := &gamev1.HarmSoaked{Stress: min(left.Stress, 1), GritPaid: soakCost}
	c.Stress -= soaked.Stress
	left.Stress -= soaked.Stress
	if latest >= 0 {
		soaked.Condition = left.Conditions[latest].Name
		left.Conditions = lessened(left.Conditions, latest)
		i, itsName := indexSpelt(c.Conditions, soaked.Condition), speltAs(soaked.Condition)
		if c.Conditions[i].Severity == traumatic && slices.ContainsFunc(left.Traumas, itsName) {
			c.Traumas, left.Traumas = without(c.Traumas, itsName), without(left.Traumas, itsName)
			soaked.TraumaLifted = true
		}
		c.Conditions = lessened(c.Conditions, i)
	}
	c.state.Soak = left
	if left.Stress == 0 && len(left.Conditions) == 0 {
		c.state.Soak = nil
	}
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_HarmSoaked{HarmSoaked: soaked}})
	return nil
}

// openSoak records the harm that was actually added, as the most that can be soaked.
func (c *character) openSoak(stress int32, added worsening) {
	if stress == 0 && added.severity == 0 {
		return
	}
	earlier := c.state.Soak
	left := keepUnknown(&gamev1.SoakChance{Stress: earlier.GetStress() + stress, Conditions: earlier.GetConditions(), Traumas: earlier.GetTraumas()}, earlier)
	if added.severity > 0 {
		latest := &gamev1.Condition{Name: added.condition, Severity: added.severity}
		if i := indexSpelt(left.Conditions, added.condition); i >= 0 {
			latest = withSeverity(left.Conditions[i], left.Conditions[i].Severity+added.severity)
			left.Conditions = slices.Concat(left.Conditions[:i], left.Conditions[i+1:])
		}
		left.Conditions = appended(left.Conditions, latest)
	}
	if added.trauma && !slices.ContainsFunc(left.Traumas, speltAs(added.condition)) {
		left.Traumas = appended(left.Traumas, added.condition)
	}
	c.state.Soak = left
}

func (c *character) endSoak() { c.state.Soak, c.soakEnded = nil, true }
