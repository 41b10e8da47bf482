package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A generated message may not be copied by assignment, so the shallow copies list
// their fields. TestAShallowCopyHasEveryField fails if one is missing.

func shallowCharacter(c *gamev1.Character) *gamev1.Character {
	return keepUnknown(&gamev1.Character{
		Id: c.Id, Name: c.Name, Kind: c.Kind, Difficulty: c.Difficulty, Hidden: c.Hidden,
		SkillSets: c.SkillSets, Boosts: c.Boosts, BackstoryHooks: c.BackstoryHooks, Traumas: c.Traumas,
		Resources: c.Resources, Stress: c.Stress, MaxStress: c.MaxStress, Grit: c.Grit,
		Conditions: c.Conditions, Metadata: c.Metadata, TakenOut: c.TakenOut, Play: shallowPlay(c.Play),
		Description: c.Description, MinorMilestones: c.MinorMilestones, MajorMilestones: c.MajorMilestones,
		Ally: c.Ally, Members: c.Members, Notes: c.Notes,
	}, c)
}

func shallowPlay(p *gamev1.PlayState) *gamev1.PlayState {
	return keepUnknown(&gamev1.PlayState{
		HadTurn: p.HadTurn, TurnForfeited: p.TurnForfeited, ActivitiesUsed: p.ActivitiesUsed,
		ActionUsed: p.ActionUsed, BoostUsed: p.BoostUsed, Rested: p.Rested, Intention: p.Intention,
		CalledRoll: p.CalledRoll, WaitingBoost: p.WaitingBoost, HeldAction: p.HeldAction,
		Assists: p.Assists, Cooldowns: p.Cooldowns, Conceded: p.Conceded, Defeated: p.Defeated, Defence: p.Defence,
		Fallen: p.Fallen,
	}, p)
}

func shallowScene(s *gamev1.Scene) *gamev1.Scene {
	if s == nil {
		return &gamev1.Scene{}
	}
	return keepUnknown(&gamev1.Scene{
		Name: s.Name, Conflict: s.Conflict, TurnOrder: s.TurnOrder, Obstacles: s.Obstacles,
		Counters: s.Counters, WorldEvents: s.WorldEvents, FreePlay: s.FreePlay, Round: s.Round,
		Phase: s.Phase, ActiveCharacterId: s.ActiveCharacterId, Description: s.Description, Metadata: s.Metadata,
		Notes: s.Notes,
	}, s)
}

func shallowAction(a *gamev1.ActionResolved) *gamev1.ActionResolved {
	return keepUnknown(&gamev1.ActionResolved{
		Ability: a.Ability, Intention: a.Intention, Automatic: a.Automatic, Held: a.Held, Called: a.Called,
		Reroll: a.Reroll, Terms: a.Terms, Boost: a.Boost, Helpers: a.Helpers, Roll: a.Roll, GritPaid: a.GritPaid, Defence: a.Defence,
		FailedHelpers: a.FailedHelpers,
	}, a)
}

func withSeverity(condition *gamev1.Condition, severity int32) *gamev1.Condition {
	condition = condition.CloneVT()
	condition.Severity = severity
	return condition
}

// appended, replaced and without are copy-on-write: they never modify list, which an older state
// shares.

func appended[T any](list []T, items ...T) []T { return append(slices.Clip(list), items...) }

func replaced[T any](list []T, i int, item T) []T {
	list = slices.Clone(list)
	list[i] = item
	return list
}

func without[T any](list []T, unwanted func(T) bool) []T {
	if !slices.ContainsFunc(list, unwanted) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

func sameList[T interface{ EqualVT(T) bool }](a, b []T) bool {
	return slices.EqualFunc(a, b, T.EqualVT)
}
