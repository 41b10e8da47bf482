package randomgame

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func (t turn) narrate() proto.Message {
	c := t.anyone()
	said := pick(t.Generator, &gamev1.Narrate{Text: t.narration()}, &gamev1.Narrate{CharacterId: c.Id, Text: t.words(c)},
		&gamev1.Narrate{Aside: true, Text: t.narration()})
	if t.percent(50) {
		said.Text, said.Whisper = t.unique("Whisper", false), &gamev1.Whisper{CharacterIds: some(t.Generator, 30, idsOf(t.session.Characters))}
	}
	return said
}

func (t turn) endTurn() proto.Message {
	return &gamev1.EndTurn{CharacterId: t.likely(func(c *gamev1.Character) bool { return c.Id == t.session.Scene.ActiveCharacterId }).Id}
}

// showable picks a character, an obstacle or a counter that is not secret, and so may be revealed.
func (t turn) showable() *gamev1.Reveal {
	one := func(ids []string) string { return pick(t.Generator, slices.DeleteFunc(ids, t.isSecret)...) }
	character := &gamev1.Reveal{CharacterId: one(idsOf(t.session.Characters))}
	return pick(t.Generator, character, character,
		&gamev1.Reveal{ObstacleId: one(idsOf(t.session.Scene.Obstacles))}, &gamev1.Reveal{CounterId: one(idsOf(t.session.Scene.Counters))})
}

func (t turn) reveal() proto.Message { return t.showable() }

func (t turn) hide() proto.Message {
	thing := t.showable()
	return &gamev1.Hide{CharacterId: thing.CharacterId, ObstacleId: thing.ObstacleId, CounterId: thing.CounterId}
}

func (t turn) overcome() proto.Message {
	return &gamev1.Overcome{ObstacleId: cmp.Or(pick(t.Generator, idsOf(t.session.Scene.Obstacles)...), "nothing")}
}

func (t turn) awardMilestone() proto.Message {
	return &gamev1.AwardMilestone{Kind: gamev1.Milestone(t.between(1, 2)), CharacterIds: some(t.Generator, 40, idsOf(t.session.Characters))}
}

func (t turn) spendMilestone() proto.Message {
	c := t.likely(func(c *gamev1.Character) bool { return c.MinorMilestones+c.MajorMilestones > 0 })
	word := func(stem string) string { return t.unique(stem, isAdversary(c)) }
	skillSet := pick(t.Generator, c.SkillSets...)
	skill := &gamev1.NewSkill{SkillSet: skillSet.GetName(), Name: word("Skill")}
	spend := pick(t.Generator, []*gamev1.SpendMilestone{
		{Choice: &gamev1.SpendMilestone_AddBoost{AddBoost: t.boost(word, "")}},
		{Choice: &gamev1.SpendMilestone_AddSignatureSkill{AddSignatureSkill: skill}},
		{Choice: &gamev1.SpendMilestone_RaiseSkillSet{RaiseSkillSet: skill.SkillSet}},
		{Choice: &gamev1.SpendMilestone_Split{Split: true}},
		{Choice: &gamev1.SpendMilestone_AddSkillSet{AddSkillSet: &gamev1.NewSkillSet{Name: word("Trade")}}},
		{Choice: &gamev1.SpendMilestone_AddSpecialization{AddSpecialization: skill}},
		{Choice: &gamev1.SpendMilestone_RaiseSpecialization{RaiseSpecialization: pick(t.Generator, namesOf(skillSet.GetSpecializations())...)}},
	}...)
	spend.CharacterId = c.Id
	return spend
}
