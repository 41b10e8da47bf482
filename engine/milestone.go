package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

const (
	minorMilestone = gamev1.Milestone_MILESTONE_MINOR
	majorMilestone = gamev1.Milestone_MILESTONE_MAJOR
)

// awardMilestone gives a milestone to each of the characters, atomically (M1).
func (g *game) awardMilestone(request *gamev1.AwardMilestone) error {
	var f faults
	f.characterIDs("characterIds", request.CharacterIds, existsIn(g.characters))
	if err := f.err(); err != nil {
		return err
	}
	for _, id := range request.CharacterIds {
		c := g.find(id)
		if err := c.checkHasMilestones(); err != nil {
			return err
		}
		if err := c.gainMilestones(request.Kind, 1); err != nil {
			return err
		}
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_MilestoneAwarded{MilestoneAwarded: &gamev1.MilestoneAwarded{Kind: request.Kind}}})
	}
	return nil
}

func (c *character) checkHasMilestones() error {
	if c.isCommon() {
		return refuse(CommonAdversary, "refusal.commonHasNoMilestones", c.fact(), c.sideFact())
	}
	return nil
}

func (c *character) milestones(kind gamev1.Milestone) *int32 {
	if kind == majorMilestone {
		return &c.MajorMilestones
	}
	return &c.MinorMilestones
}

func (c *character) gainMilestones(kind gamev1.Milestone, n int32) error {
	if *c.milestones(kind) += n; *c.milestones(kind) > maxNumber {
		return refuse(LimitExceeded, "limit.milestones", c.fact(), limit(maxNumber))
	}
	return nil
}

// spendMilestone trades a milestone for an addition to the sheet. It does not count as an edit, so
// it ends no reroll (M2, D4).
func (g *game) spendMilestone(request *gamev1.SpendMilestone) error {
	if err := checkMilestoneChoice(request); err != nil {
		return err
	}
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if err := c.checkHasMilestones(); err != nil {
		return err
	}
	if g.scene.Conflict {
		return refuse(InConflict, "refusal.milestoneInConflict")
	}
	kind := majorMilestone
	switch request.Choice.(type) {
	case *gamev1.SpendMilestone_AddBoost, *gamev1.SpendMilestone_AddSignatureSkill, *gamev1.SpendMilestone_RaiseSkillSet:
		kind = minorMilestone
	}
	if *c.milestones(kind) == 0 {
		return refuse(CannotAfford, "refusal.noMilestone", termFact("milestone", kind.String()), c.fact())
	}

	*c.milestones(kind)--
	old := shallowCharacter(c.Character)
	if err := c.grow(request); err != nil {
		return err
	}
	if err := checkSheet(c.Character, old); err != nil {
		return err
	}
	var bought alterations
	bought.character(old, c.Character)
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_MilestoneSpent{MilestoneSpent: &gamev1.MilestoneSpent{Kind: kind}}, Alterations: bought.all()})
	return nil
}

func checkMilestoneChoice(request *gamev1.SpendMilestone) error {
	var f faults
	name := func(field, name string) { f.invalidIf(invisible(name), field, notBlank) }
	switch choice := request.Choice.(type) {
	case *gamev1.SpendMilestone_AddBoost:
		name("addBoost.name", choice.AddBoost.GetName())
		f.boost("addBoost", choice.AddBoost)
	case *gamev1.SpendMilestone_AddSignatureSkill:
		name("addSignatureSkill.skillSet", choice.AddSignatureSkill.GetSkillSet())
		name("addSignatureSkill.name", choice.AddSignatureSkill.GetName())
	case *gamev1.SpendMilestone_RaiseSkillSet:
		name("raiseSkillSet", choice.RaiseSkillSet)
	case *gamev1.SpendMilestone_Split:
		f.invalidIf(!choice.Split, "split", "must be true; to buy something else, leave it out")
	case *gamev1.SpendMilestone_AddSkillSet:
		name("addSkillSet.name", choice.AddSkillSet.GetName())
		f.signatureSkills("addSkillSet.signatureSkills", choice.AddSkillSet.GetSignatureSkills())
	case *gamev1.SpendMilestone_AddSpecialization:
		name("addSpecialization.skillSet", choice.AddSpecialization.GetSkillSet())
		name("addSpecialization.name", choice.AddSpecialization.GetName())
	case *gamev1.SpendMilestone_RaiseSpecialization:
		name("raiseSpecialization", choice.RaiseSpecialization)
	}
	return f.err()
}

// grow puts what a milestone buys on the sheet, last in its list.
func (c *character) grow(request *gamev1.SpendMilestone) error {
	switch choice := request.Choice.(type) {
	case *gamev1.SpendMilestone_AddBoost:
		return c.addBoost(choice.AddBoost)
	case *gamev1.SpendMilestone_AddSignatureSkill:
		return c.addSignatureSkill(choice.AddSignatureSkill)
	case *gamev1.SpendMilestone_RaiseSkillSet:
		return c.raiseSkillSet(choice.RaiseSkillSet)
	case *gamev1.SpendMilestone_AddSkillSet:
		return c.addSkillSet(choice.AddSkillSet)
	case *gamev1.SpendMilestone_AddSpecialization:
		return c.addSpecialization(choice.AddSpecialization)
	case *gamev1.SpendMilestone_RaiseSpecialization:
		return c.raiseSpecialization(choice.RaiseSpecialization)
	default:
		return c.gainMilestones(minorMilestone, 2)
	}
}

func (c *character) addBoost(boost *gamev1.Boost) error {
	if err := checkNewName("addBoost.name", boost.GetName(), namesOf(c.Boosts)); err != nil {
		return err
	}
	c.Boosts = appended(c.Boosts, copyInput(boost))
	return nil
}

func (c *character) addSignatureSkill(skill *gamev1.NewSkill) error {
	skillSet, err := c.skillSetToChange("addSignatureSkill.skillSet", skill.SkillSet)
	if err != nil {
		return err
	}
	if err := checkNewName("addSignatureSkill.name", skill.Name, c.signatureSkills()); err != nil {
		return err
	}
	skillSet.SignatureSkills = append(skillSet.SignatureSkills, skill.Name)
	var f faults
	f.signatureSkillCount("addSignatureSkill.skillSet", len(skillSet.SignatureSkills))
	return f.err()
}

func (c *character) raiseSkillSet(name string) error {
	skillSet, err := c.skillSetToChange("raiseSkillSet", name)
	if err != nil {
		return err
	}
	return raiseDie(skillSet.Name, &skillSet.Die, gamev1.Die_DIE_D6)
}

func (c *character) addSkillSet(added *gamev1.NewSkillSet) error {
	if err := checkNewName("addSkillSet.name", added.Name, namesOf(c.SkillSets)); err != nil {
		return err
	}
	for i, skill := range added.SignatureSkills {
		if err := checkNewName(item("addSkillSet.signatureSkills", i), skill, append(c.signatureSkills(), added.SignatureSkills[:i]...)); err != nil {
			return err
		}
	}
	c.SkillSets = appended(c.SkillSets, &gamev1.SkillSet{Name: added.Name, Die: gamev1.Die_DIE_D4, SignatureSkills: slices.Clone(added.SignatureSkills)})
	return nil
}

func (c *character) addSpecialization(skill *gamev1.NewSkill) error {
	skillSet, err := c.skillSetToChange("addSpecialization.skillSet", skill.SkillSet)
	if err != nil {
		return err
	}
	if err := checkNewName("addSpecialization.name", skill.Name, namesOf(c.specializations())); err != nil {
		return err
	}
	skillSet.Specializations = append(skillSet.Specializations, &gamev1.Specialization{Name: skill.Name, Die: gamev1.Die_DIE_D8})
	return nil
}

func (c *character) raiseSpecialization(name string) error {
	c.SkillSets = mapped(c.SkillSets, (*gamev1.SkillSet).CloneVT)
	all := c.specializations()
	i := indexRolled(all, name)
	if i < 0 {
		return notOnSheet("raiseSpecialization", c.fact(), "item.specializations", name, namesOf(all))
	}
	return raiseDie(all[i].Name, &all[i].Die, gamev1.Die_DIE_D12)
}

// skillSetToChange replaces the named skill set with a copy that is safe to modify, and returns the
// copy.
func (c *character) skillSetToChange(field, name string) (*gamev1.SkillSet, error) {
	i := indexRolled(c.SkillSets, name)
	if i < 0 {
		return nil, notOnSheet(field, c.fact(), "item.skillSets", name, namesOf(c.SkillSets))
	}
	c.SkillSets = replaced(c.SkillSets, i, c.SkillSets[i].CloneVT())
	return c.SkillSets[i], nil
}

// indexRolled is indexNamed for abilities. Of several with one name it picks the one that
// abilityNamed rolls, which has the best die (A3).
func indexRolled[T interface {
	named
	GetDie() gamev1.Die
}](abilities []T, name string) int {
	for _, matches := range []func(string) bool{speltAs(name), looksLike(name)} {
		best := -1
		for i, a := range abilities {
			if matches(a.GetName()) && (best < 0 || a.GetDie() > abilities[best].GetDie()) {
				best = i
			}
		}
		if best >= 0 {
			return best
		}
	}
	return -1
}

func (c *character) signatureSkills() []string {
	return slices.Concat(mapped(c.SkillSets, (*gamev1.SkillSet).GetSignatureSkills)...)
}

func (c *character) specializations() []*gamev1.Specialization {
	return slices.Concat(mapped(c.SkillSets, (*gamev1.SkillSet).GetSpecializations)...)
}

func checkNewName(field, name string, ofItsKind []string) error {
	if indexName(ofItsKind, name) >= 0 {
		return refuseField(InvalidRequest, field, "%s would be on the sheet twice", fact.Quoted("name", name))
	}
	return nil
}

func raiseDie(ability string, die *gamev1.Die, best gamev1.Die) error {
	if *die >= best {
		return refuse(AlreadyAtBest, "refusal.alreadyAtBest", fact.Quoted("ability", ability), fact.Number("die", best))
	}
	*die += 2 // The sizes are 2 apart.
	return nil
}
