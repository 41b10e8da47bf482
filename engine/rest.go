package engine

import (
	"cmp"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

const (
	momentaryRest = gamev1.RestKind_REST_KIND_MOMENTARY
	extendedRest  = gamev1.RestKind_REST_KIND_EXTENDED
	downtime      = gamev1.RestKind_REST_KIND_DOWNTIME

	stressPerHour = 2
)

// applyRest rests the characters, atomically (H).
func (g *game) applyRest(request *gamev1.ApplyRest) error {
	if err := checkRestFields(request); err != nil {
		return err
	}
	if request.Kind != momentaryRest && g.scene.Conflict { // H2, H3
		return refuse(UnsafeToRest, "refusal.unsafeToRest")
	}
	supplies := map[*character]*nameIndex{}
	for i, plan := range request.Characters {
		path := item("characters", i) + "."
		c, err := g.character(path+"characterId", plan.CharacterId)
		if err != nil {
			return err
		}
		if c.isCommon() { // A4
			return refuse(CommonAdversary, "refusal.commonDoesNotRest", c.fact(), c.sideFact())
		}
		if err := c.checkOwesNoDefence(); err != nil { // J6
			return err
		}
		r := rest{game: g, resting: c, plan: plan, path: path, supplies: supplies, report: &gamev1.Rested{Kind: request.Kind, Hours: request.Hours}}
		if err := r.take(); err != nil {
			return err
		}
	}
	return nil
}

// checkRestFields refuses fields that belong to another kind of rest.
func checkRestFields(request *gamev1.ApplyRest) error {
	const onlyExtended, onlyDowntime = "goes only with an extended rest", "goes only with downtime"
	var f faults
	kind := request.Kind
	f.invalidIf(kind == extendedRest && request.Hours == 0, "hours", "is required for an extended rest")
	f.invalidIf(kind != extendedRest && request.Hours != 0, "hours", onlyExtended)
	ids := make([]string, len(request.Characters))
	for i, plan := range request.Characters {
		ids[i] = plan.CharacterId
		at := item("characters", i)
		f.invalidIf(kind == downtime && len(plan.Treatments) > 0, at+".treatments", "downtime clears every condition that is not kept")
		f.invalidIf(kind == momentaryRest && len(plan.Treatments) > 1, at+".treatments", "a momentary rest clears only one condition")
		f.invalidIf(kind != downtime && len(plan.KeptConditions) > 0, at+".keptConditions", onlyDowntime)
		f.invalidIf(kind != downtime && len(plan.TreatedTraumas) > 0, at+".treatedTraumas", onlyDowntime)
		f.invalidIf(kind != downtime && len(plan.Projects) > 0, at+".projects", onlyDowntime)
		f.names(at+".keptConditions", plan.KeptConditions)
		f.names(at+".treatedTraumas", plan.TreatedTraumas)

		conditions := make([]string, len(plan.Treatments))
		for j, treatment := range plan.Treatments {
			conditions[j] = treatment.Condition
			at := item(at+".treatments", j)
			f.optionalName(at+".condition", strings.TrimSpace(treatment.Condition))
			f.optionalName(at+".resource", treatment.Resource)
			f.invalidIf(kind != extendedRest && treatment.Resource != "", at+".resource", onlyExtended)
			f.invalidIf(treatment.ProviderId != "" && treatment.Resource == "", at+".providerId", "goes only with a resource")
		}
		f.uniqueNames(at+".treatments", ".condition", conditions)
	}
	f.uniqueIDs("characters", ".characterId", ids)
	return f.err()
}

// A rest is one character's part in an ApplyRest.
type rest struct {
	*game
	resting *character
	plan    *gamev1.RestingCharacter
	// path is the plan's JSON path in the request.
	path string
	// supplies indexes each provider's resources, for the whole command.
	supplies map[*character]*nameIndex
	report   *gamev1.Rested
}

func (r rest) take() error {
	c := r.resting
	var err error
	switch r.report.Kind {
	case momentaryRest:
		err = r.momentary()
	case extendedRest: // H2
		r.relieve(stressPerHour * r.report.Hours)
		err = r.treat()
	default:
		err = r.downtime()
	}
	if err != nil {
		return err
	}
	c.endSoak() // D5
	r.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_Rested{Rested: r.report}})
	if r.report.Kind != momentaryRest { // H4
		c.Play.Cooldowns = nil
		r.dropPreparations(c)
	}
	return nil
}

// momentary takes the whole turn, for 1 stress and one mild condition (H1).
func (r rest) momentary() error {
	c, play := r.resting, r.resting.Play
	if mayRestWhileOut := r.scene.FreePlay && !r.scene.Conflict; !c.TakenOut || !mayRestWhileOut {
		if err := c.checkFree(); err != nil {
			return err
		}
	}
	if err := r.checkOwnTurn(c); err != nil {
		return err
	}
	if play.Rested { // G8
		return refuse(TurnAlreadyStarted, "refusal.restedThisRound", c.fact())
	}
	if play.ActionUsed || play.BoostUsed || len(play.ActivitiesUsed) > 0 {
		return refuse(TurnAlreadyStarted, "refusal.restNeedsWholeTurn", c.fact())
	}

	play.Rested = true
	if !r.scene.FreePlay {
		play.ActionUsed, play.BoostUsed = true, true
		play.ActivitiesUsed = []gamev1.Activity{
			gamev1.Activity_ACTIVITY_MOVEMENT, gamev1.Activity_ACTIVITY_OBJECT, gamev1.Activity_ACTIVITY_SOCIAL,
		}
	}
	r.relieve(1)
	return r.treat()
}

// downtime clears all stress, each condition not kept and each trauma treated (H3).
func (r rest) downtime() error {
	c := r.resting
	keptNames, err := c.conditionsNamed(r.path+"keptConditions", r.plan.KeptConditions)
	if err != nil {
		return err
	}
	if r.report.TreatedTraumas, err = c.pick(r.path+"treatedTraumas", "item.traumas", r.plan.TreatedTraumas, c.Traumas); err != nil {
		return err
	}

	r.relieve(c.Stress)
	kept, treated := setOf(keptNames), setOf(mapped(r.report.TreatedTraumas, spelling))
	r.report.ClearedConditions = without(namesOf(c.Conditions), func(name string) bool { return kept[name] })
	c.Conditions = without(c.Conditions, func(condition *gamev1.Condition) bool { return !kept[condition.Name] })
	c.Traumas = without(c.Traumas, func(trauma string) bool { return treated[spelling(trauma)] })
	r.report.Projects = append(r.report.Projects, r.plan.Projects...)
	return nil
}

func (r rest) relieve(stress int32) {
	r.report.Stress = min(stress, r.resting.Stress)
	r.resting.Stress -= r.report.Stress
}

// treat takes 1 off each treated condition, however long the rest (H1, H2).
func (r rest) treat() error {
	c := r.resting
	names := namesOf(c.Conditions)
	index, treated := indexNames(names), set{}
	for i, treatment := range r.plan.Treatments {
		path := item(r.path+"treatments", i) + "."
		at, ok := index.find(treatment.Condition)
		if !ok {
			return notOnSheet(path+"condition", c.fact(), "item.conditions", treatment.Condition, names)
		}
		was := c.Conditions[at]
		if !treated.add(was.Name) {
			return refuseField(InvalidRequest, path+"condition", namedTwice, fact.Quoted("name", treatment.Condition))
		}
		if r.report.Kind == momentaryRest && was.Severity > mild {
			return refuse(ConditionNotMild, "refusal.conditionNotMild", fact.Quoted("condition", was.Name), fact.Number("severity", was.Severity))
		}
		given := &gamev1.TreatmentGiven{Condition: was.Name, Severity: 1}
		if treatment.Resource != "" {
			if err := r.supply(path, treatment, given); err != nil {
				return err
			}
		}
		c.Conditions = replaced(c.Conditions, at, withSeverity(was, was.Severity-1))
		r.report.Treatments = append(r.report.Treatments, given)
		if was.Severity == mild {
			r.report.ClearedConditions = append(r.report.ClearedConditions, was.Name)
		}
	}
	c.Conditions = without(c.Conditions, func(condition *gamev1.Condition) bool { return condition.Severity == 0 })
	return nil
}

// supply uses a unit of a treatment's resource: the patient's, unless another provides it (H2).
func (r rest) supply(path string, treatment *gamev1.Treatment, given *gamev1.TreatmentGiven) error {
	provider, err := r.character(path+"providerId", cmp.Or(treatment.ProviderId, r.resting.Id))
	if err != nil {
		return err
	}
	if r.supplies[provider] == nil {
		r.supplies[provider] = indexNames(namesOf(provider.Resources))
	}
	i, ok := r.supplies[provider].find(treatment.Resource)
	switch {
	case !ok && provider == r.resting:
		return notOnSheet(path+"resource", provider.fact(), "item.resources", treatment.Resource, namesOf(provider.Resources))
	case !ok:
		return refuseField(NotFound, path+"resource", "missing.onSheet", provider.fact(), kindFact("item.resources"), fact.Quoted("name", treatment.Resource))
	case provider.Resources[i].Units == 0:
		return refuse(CannotAfford, "refusal.tooLittleToTreat", provider.fact(), fact.Quoted("resource", treatment.Resource))
	}
	provider.addUnits(i, -1)
	given.Resource, given.Units, given.Provider = provider.Resources[i].Name, 1, provider.ref()
	return nil
}
