package engine

import (
	"fmt"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// addedNames applies stricter rules to the names that a request adds than to those already stored:
// each must be visible, and must not look like another in a list of unique names.
func (f *faults) addedNames(path string, c, old *gamev1.Character) {
	if len(f.violations) > 0 {
		return // A blank or repeated name would be reported twice.
	}
	had, _ := invisibleNames(old)
	names, paths := invisibleNames(c)
	for i, name := range names {
		f.invalidIf(!slices.Contains(had, name), path+paths[i], notBlank)
	}

	f.addedLookalikes(path+"skillSets", namesOf(c.SkillSets), namesOf(old.GetSkillSets()))
	f.addedLookalikes(path+"conditions", namesOf(c.Conditions), namesOf(old.GetConditions()))
	f.addedLookalikes(path+"resources", namesOf(c.Resources), namesOf(old.GetResources()))
	boosts, oldBoosts := namesOf(c.Boosts), namesOf(old.GetBoosts())
	f.addedLookalikes(path+"boosts", boosts, oldBoosts)
	for i, from := range predecessors(oldBoosts, boosts) {
		var oldBenefits []string
		if from >= 0 {
			oldBenefits = namesOf(old.Boosts[from].Benefits)
		}
		f.addedLookalikes(item(path+"boosts", i)+".benefits", namesOf(c.Boosts[i].Benefits), oldBenefits)
	}
}

// addedLookalikes allows two names to look alike only if the list had both.
func (f *faults) addedLookalikes(field string, names, old []string) {
	unmatched := map[string]int{} // A stored sheet may have two skill sets with one spelling.
	for _, name := range old {
		unmatched[spelling(name)]++
	}
	first, added := positions(mapped(names, nameKey)), make([]bool, len(names))
	for i, name := range names {
		unmatched[spelling(name)]--
		added[i] = unmatched[spelling(name)] < 0
		if at := first[nameKey(name)]; at != i && (added[i] || added[at]) {
			f.add(InvalidRequest, item(field, i)+".name", namedTwice, fact.Quoted("name", name))
		}
	}
}

// invisibleNames lists the names on a sheet that cannot be seen, and the path of each.
func invisibleNames(c *gamev1.Character) (names, paths []string) {
	note := func(subfield string, list []string, field string, indexes ...any) {
		for i, name := range list {
			if name != "" && invisible(name) {
				names, paths = append(names, name), append(paths, item(fmt.Sprintf(field, indexes...), i)+subfield)
			}
		}
	}
	note(".name", namesOf(c.GetSkillSets()), "skillSets")
	for i, skillSet := range c.GetSkillSets() {
		note("", skillSet.SignatureSkills, "skillSets[%d].signatureSkills", i)
		note(".name", namesOf(skillSet.Specializations), "skillSets[%d].specializations", i)
	}
	note(".name", namesOf(c.GetBoosts()), "boosts")
	note(".resource", mapped(c.GetBoosts(), (*gamev1.Boost).GetResource), "boosts")
	for i, boost := range c.GetBoosts() {
		note(".name", namesOf(boost.Benefits), "boosts[%d].benefits", i)
	}
	note("", c.GetBackstoryHooks(), "backstoryHooks")
	note("", c.GetTraumas(), "traumas")
	note(".name", namesOf(c.GetResources()), "resources")
	note(".name", namesOf(c.GetConditions()), "conditions")
	return names, paths
}
