package randomgame

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

const (
	player  = gamev1.CharacterKind_CHARACTER_KIND_PLAYER
	villain = gamev1.CharacterKind_CHARACTER_KIND_COMPLEX
	minion  = gamev1.CharacterKind_CHARACTER_KIND_COMMON
)

// There are few names, so that conditions often stack. Each has two spellings, which the engine
// must treat as equal.
var conditionNames = []string{"Cut", "cut ", "Brûlé", "BRU\u0302LE\u0301", "Widow's kiss", "widow\u2019s kiss\u200b"}

// Session makes up a valid session with no id. It has at least two player characters.
func (g *Generator) Session() *gamev1.Session {
	session := &gamev1.Session{Name: g.unique("Session", false), HouseRules: g.houseRules(), Notes: g.notes()}
	session.Characters = []*gamev1.Character{g.character(player), g.character(player)}
	for range g.between(1, 4) {
		session.Characters = append(session.Characters, g.character(pick(g, player, villain, villain, minion)))
	}
	session.Scene = g.scene(session.Characters)
	session.Prepared = some(g, 70, []*gamev1.Prepared{g.prepared(session.Characters), g.prepared(session.Characters)})
	return session
}

func (g *Generator) houseRules() *gamev1.HouseRules {
	return &gamev1.HouseRules{
		MaxStress:           pick[int32](g, 0, 0, 5, 14),
		MaxGrit:             pick[int32](g, 0, 0, 2, 4),
		MaxHelpers:          pick[int32](g, 0, 2, 3),
		ShiftRule:           gamev1.ShiftRule(g.between(0, 2)),
		EffectRule:          gamev1.EffectRule(g.between(0, 2)),
		TiesFail:            g.percent(25),
		NoGritAfterSpending: g.percent(25),
		PlayersEnterDice:    g.options.EnteredDice || g.percent(50),
		DirectorSetsTerms:   g.percent(20),
		PlayersEndTurns:     g.percent(50),
	}
}

func (g *Generator) notes() string { return g.unique("Notes", true) }

func (g *Generator) die() gamev1.Die { return gamev1.Die(2 * g.between(2, 6)) }

// visibility chooses whether a thing starts hidden, and whether it is secret: hidden and never
// revealed.
func (g *Generator) visibility() (hidden, secret bool) {
	hidden = g.percent(40)
	return hidden, hidden && g.percent(50)
}

func (g *Generator) character(kind gamev1.CharacterKind) *gamev1.Character {
	ally := kind != player && g.percent(25)
	adversary := kind != player && !ally
	var hidden, secret bool
	if kind != player {
		hidden, secret = g.visibility()
	}
	word := func(stem string) string { return g.unique(stem, adversary || secret) }
	c := &gamev1.Character{
		Id: g.unique("c", secret), Name: g.unique("Name", secret), Kind: kind, Hidden: hidden, Ally: ally,
		SkillSets: []*gamev1.SkillSet{{
			Name:            word("Trade"),
			Die:             pick(g, gamev1.Die_DIE_D4, gamev1.Die_DIE_D6),
			SignatureSkills: []string{word("Skill"), word("Skill"), word("Skill")},
			Specializations: []*gamev1.Specialization{{Name: word("Knack"), Die: gamev1.Die(2 * g.between(4, 6))}},
		}},
		Resources:   []*gamev1.Resource{{Name: word("Supply"), Description: word("Looks"), Units: g.between(0, 4)}, {Name: g.unique("Loot", false), Units: g.between(0, 4)}},
		Metadata:    map[string]string{"note": word("Note")},
		Description: word("Looks"),
		Notes:       g.notes(),
	}
	for range g.between(0, 2) {
		c.Boosts = append(c.Boosts, g.boost(word, c.Resources[0].Name))
	}
	if kind != player {
		c.Difficulty = g.die()
	}
	if kind == minion && g.percent(60) {
		c.Members = g.between(2, 8)
	}
	if kind != minion {
		c.BackstoryHooks, c.Traumas = []string{word("Hook")}, some(g, 30, []string{word("Trauma")})
		c.Grit, c.Stress, c.MaxStress = g.between(0, 4), g.between(0, 3), pick[int32](g, 0, 0, 6)
		c.MinorMilestones, c.MajorMilestones = g.between(0, 1), g.between(0, 1)
	}
	return c
}

func isAdversary(c *gamev1.Character) bool { return c.Kind != player && !c.Ally }

func (g *Generator) boost(word func(string) string, resource string) *gamev1.Boost {
	boost := &gamev1.Boost{Name: word("Boost"), Resource: pick(g, "", resource), CooldownRounds: g.between(0, 2)}
	if g.percent(25) {
		boost.Condition = word("When")
	}
	for range g.between(1, 3) {
		boost.Benefits = append(boost.Benefits, &gamev1.Benefit{
			Name: word("Benefit"), Description: word("Looks"), Kind: gamev1.BenefitKind(g.between(1, 3)),
		})
	}
	return boost
}

func (g *Generator) scene(characters []*gamev1.Character) *gamev1.Scene {
	scene := &gamev1.Scene{Name: g.unique("Scene", false), Description: g.unique("Place", false), Notes: g.notes(), Conflict: g.percent(40)}
	if g.percent(70) {
		scene.TurnOrder = some(g, 80, idsOf(characters))
	}
	for range g.between(0, 2) {
		scene.Obstacles = append(scene.Obstacles, g.obstacle(g.visibility()))
	}
	for range g.between(0, 2) {
		hidden, secret := g.visibility()
		scene.Counters = append(scene.Counters, &gamev1.Counter{
			Id: g.unique("k", secret), Name: g.unique("Counter", secret), Size: g.between(1, 4), Automatic: g.percent(60), Hidden: hidden,
			Lasting: g.percent(20),
		})
	}
	for range g.between(0, 3) {
		scene.WorldEvents = append(scene.WorldEvents, g.worldEvent(scene, characters))
	}
	return scene
}

func (g *Generator) obstacle(hidden, secret bool) *gamev1.Obstacle {
	return &gamev1.Obstacle{
		Id: g.unique("o", secret), Name: g.unique("Obstacle", secret), Difficulty: g.die(), Hidden: hidden,
		Description: g.unique("Looks", secret), Notes: g.notes(),
	}
}

func (g *Generator) worldEvent(scene *gamev1.Scene, characters []*gamev1.Character) *gamev1.WorldEvent {
	secret := g.percent(25)
	event := &gamev1.WorldEvent{Id: g.unique("e", secret), Text: g.unique("Event", secret)}
	if secret {
		event.Obstacles, event.CharacterIds = []*gamev1.Obstacle{g.obstacle(false, true)}, some(g, 30, idsOf(characters))
		if !g.options.EnteredDice {
			event.Trigger = &gamev1.WorldEvent_ChancePercent{}
		}
		return event
	}
	event.Obstacles = some(g, 50, []*gamev1.Obstacle{g.obstacle(g.visibility())})
	event.CharacterIds = some(g, 30, slices.DeleteFunc(idsOf(characters), g.isSecret))
	switch trigger := g.between(1, 4); {
	case trigger == 1 && len(scene.Counters) > 0:
		event.Trigger = &gamev1.WorldEvent_CounterId{CounterId: pick(g, scene.Counters...).Id}
	case trigger == 2:
		event.Trigger = &gamev1.WorldEvent_Round{Round: g.between(1, 3)}
	case trigger == 3 && !g.options.EnteredDice:
		event.Trigger = &gamev1.WorldEvent_ChancePercent{ChancePercent: g.between(20, 80)}
	}
	return event
}
