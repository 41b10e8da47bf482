package engine

import (
	"cmp"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/marks"
)

const (
	playerKind  = gamev1.CharacterKind_CHARACTER_KIND_PLAYER
	complexKind = gamev1.CharacterKind_CHARACTER_KIND_COMPLEX
	commonKind  = gamev1.CharacterKind_CHARACTER_KIND_COMMON

	defaultMaxStress = 10
)

// fillSheet gives a sheet its defaults (A6, I), and a blank play state in place of
// any that came with it.
func (g *game) fillSheet(sheet *gamev1.Character) {
	sheet.Kind = cmp.Or(sheet.Kind, playerKind)
	sheet.MaxStress = cmp.Or(sheet.MaxStress, g.rules().GetMaxStress(), defaultMaxStress)
	sheet.Play = &gamev1.PlayState{}
	sheet.TakenOut = isOut(sheet)
}

// prepareSheet fills in and checks a sheet that is the body of a request.
func (g *game) prepareSheet(sheet *gamev1.Character) error {
	g.fillSheet(sheet)
	return checkSheet(sheet, g.peek(sheet.Id))
}

// checkSheet validates a sheet that replaces old, which is nil for a new character.
func checkSheet(sheet, old *gamev1.Character) error {
	var f faults
	if f.constraints(sheet) {
		f.sheet("", sheet)
		f.addedNames("", sheet, old)
	}
	return f.err()
}

// prepareSession sets the game's settings from a session, and returns a copy of the session whose
// sheets have their defaults and are validated.
func (g *game) prepareSession(request *gamev1.Session) (*gamev1.Session, error) {
	if len(request.GetCharacters()) > maxCharacters {
		return nil, refuseField(LimitExceeded, "characters", "is past the limit of %s entries", limit(maxCharacters))
	}
	session := copyInput(request)
	session.Scene = cmp.Or(session.Scene, &gamev1.Scene{})
	marks.ClearOutputOnly(session.ProtoReflect())
	var f faults
	if !f.constraints(session) {
		return nil, f.err()
	}

	g.takeSettings(session)
	for i, sheet := range session.Characters {
		g.fillID(&sheet.Id)
		g.fillSheet(sheet)
		path := item("characters", i) + "."
		f.sheet(path, sheet)
		if !g.resuming {
			f.addedNames(path, sheet, g.peek(sheet.Id))
		}
	}
	f.uniqueIDs("characters", ".id", idsOf(session.Characters))
	return session, f.err()
}

func (g *game) takeSettings(session *gamev1.Session) {
	g.settings = &gamev1.Settings{
		Name:           session.Name,
		HouseRules:     cmp.Or(session.HouseRules, &gamev1.HouseRules{}),
		Metadata:       session.Metadata,
		Notes:          session.Notes,
		DiceCommitment: g.settings.GetDiceCommitment(),
	}
	inheritUnknown(g.settings, g.start.GetSettings())
}

// sheet checks the rules that the proto's constraints cannot express (A2, A4, A6).
func (f *faults) sheet(path string, c *gamev1.Character) {
	f.skillSets(path+"skillSets", c.SkillSets)
	f.uniqueNames(path+"boosts", ".name", namesOf(c.Boosts))
	for i, boost := range c.Boosts {
		f.boost(item(path+"boosts", i), boost)
	}
	f.storedNames(path+"backstoryHooks", c.BackstoryHooks)
	f.uniqueNames(path+"resources", ".name", namesOf(c.Resources))
	f.vitals(path, c)

	f.invalidIf(c.Members > 0 && c.Kind != commonKind, path+"members", "only a common character can be a mob")
	f.invalidIf(c.Members == 1, path+"members", "a mob has more than one; leave it out for a single character")
	switch c.Kind {
	case playerKind:
		f.invalidIf(c.Hidden, path+"hidden", playersAreSeen)
		f.invalidIf(c.Ally, path+"ally", "only a common or complex character can be an ally")
	case commonKind:
		f.invalidIf(len(c.SkillSets) != 1, path+"skillSets", "a common adversary has exactly one")
		f.invalidIf(len(c.BackstoryHooks) > 0, path+"backstoryHooks", noneIfCommon)
		f.invalidIf(c.MinorMilestones > 0, path+"minorMilestones", noneIfCommon)
		f.invalidIf(c.MajorMilestones > 0, path+"majorMilestones", noneIfCommon)
	}
}

func (f *faults) boost(field string, boost *gamev1.Boost) {
	f.invalidIf(boost.GetResource() != "" && blank(boost.Resource), field+".resource", notBlank)
	f.uniqueNames(field+".benefits", ".name", namesOf(boost.GetBenefits()))
}

const (
	noneIfCommon   = "a common adversary has none"
	playersAreSeen = "a player character cannot be hidden"
)

// vitals checks the parts of a sheet that a roll can change: stress, grit, conditions, traumas
// and the fallen.
func (f *faults) vitals(path string, c *gamev1.Character) {
	f.storedNames(path+"traumas", c.Traumas)
	f.uniqueNames(path+"conditions", ".name", namesOf(c.Conditions))
	if c.Stress > c.MaxStress {
		f.add(InvalidRequest, path+"stress", "must be at most maxStress, %s", fact.Number("most", c.MaxStress))
	}
	fallen := c.Play.GetFallen()
	f.invalidIf(fallen > c.Members || fallen > 0 && fallen == c.Members && !c.Play.Defeated, path+"play.fallen", "does not fit the number of members")
	if c.Kind == commonKind {
		f.invalidIf(c.Stress > 0, path+"stress", noneIfCommon)
		f.invalidIf(c.Grit > 0, path+"grit", noneIfCommon)
		f.invalidIf(len(c.Conditions) > 0, path+"conditions", noneIfCommon)
		f.invalidIf(len(c.Traumas) > 0, path+"traumas", noneIfCommon)
	}
}

func (f *faults) skillSets(field string, skillSets []*gamev1.SkillSet) {
	specializations := 0
	for i, skillSet := range skillSets {
		at := item(field, i)
		f.invalidIf(blank(skillSet.Name), at+".name", notBlank)
		f.signatureSkills(at+".signatureSkills", skillSet.SignatureSkills)
		for j, specialization := range skillSet.Specializations {
			if blank(specialization.Name) {
				f.add(InvalidRequest, item(at+".specializations", j)+".name", notBlank)
			}
		}
		specializations += len(skillSet.Specializations)
	}
	if specializations > maxSpecializations {
		f.add(LimitExceeded, field, "is past the limit of %s specializations in all", limit(maxSpecializations))
	}
}

func (f *faults) signatureSkills(field string, skills []string) {
	f.signatureSkillCount(field, len(skills))
	f.storedNames(field, skills)
}

func (f *faults) signatureSkillCount(field string, n int) {
	const least, most = 3, 5
	if n != 0 && (n < least || n > most) {
		f.add(InvalidRequest, field, "a skill set has %s to %s, or none yet", fact.Number("least", least), fact.Number("most", most))
	}
}
