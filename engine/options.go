package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/locale"
)

// Options lists the verbs, the boosts and their costs, and whether some
// request with it would be accepted for a character now. A boost with a condition
// has no costs. Each boost is listed for invokeBoost, and again for defend.
//
// It holds no rules itself: it calls try with a few commands that together represent every possible
// request. A caller with its own permissions checks them in try, and then calls [Apply] with
// throw-away dice. A nil try only calls Apply. An error from try that is not a [*Refusal] is
// returned.
func Options(state *gamev1.State, characterID string, try func(*gamev1.Command) error) ([]*gamev1.Option, error) {
	return OptionsIn(locale.English(), state, characterID, try)
}

// OptionsIn is [Options] with its messages in another language.
func OptionsIn(language *locale.Language, state *gamev1.State, characterID string, try func(*gamev1.Command) error) ([]*gamev1.Option, error) {
	c, ok := CharacterOf(state, characterID)
	if !ok {
		return nil, noCharacter("characterId", characterID)
	}
	if try == nil {
		try = func(command *gamev1.Command) error {
			_, err := Apply(state, command, dryRun{})
			return err
		}
	}
	p := &prober{language: language, try: try}
	var options, boostOptions []*gamev1.Option

	anyBoost := p.ask(invokeBoostCommand(c, unknown, &gamev1.BenefitChoice{Benefit: unknown}))
	for _, boost := range c.Boosts {
		verdict, listed := p.askBoost(c, boost, invokeBoostVerb, invokeBoostCommand)
		anyBoost, boostOptions = better(anyBoost, verdict), append(boostOptions, listed...)
	}
	for _, boost := range c.Boosts {
		_, listed := p.askBoost(c, boost, defendVerb, defendWithBoostCommand)
		boostOptions = append(boostOptions, listed...)
	}
	special := candidates(state, c)
	for _, verb := range verbs.All {
		if verb.Result == nil || verb.Traits.GetEdit() {
			continue // Edits and verbs without a result are not listed.
		}
		tried, ok := special[verb.Name]
		if !ok {
			tried = candidatesOf(verb.Samples(c.Id)...)
		}
		verdict := anyBoost
		if verb.Name != invokeBoostVerb {
			verdict = p.ask(tried.commands(verb)...)
		}
		if verdict != nil && tried.messages[verdict.Reason] != "" {
			wording, facts := tried.messages[verdict.Reason].Fill()
			verdict = &Refusal{Reason: verdict.Reason, Wording: wording, Facts: facts}
		}
		options = append(options, p.optionFor(verb.Name, verdict))
	}
	if p.failure != nil {
		return nil, p.failure
	}
	return append(options, boostOptions...), nil
}

// A prober tries commands. A verdict is the refusal, or nil if the command was accepted. failure is
// the first error from try that was not a refusal.
type prober struct {
	language *locale.Language
	try      func(*gamev1.Command) error
	failure  error
}

// ask returns nil if any command is accepted, and otherwise the most informative refusal.
func (p *prober) ask(commands ...*gamev1.Command) *Refusal {
	var verdict *Refusal
	for i, command := range commands {
		err := p.try(command)
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused {
			p.failure = cmp.Or(p.failure, err)
			return nil
		}
		if i == 0 {
			verdict = refusal
		}
		verdict = better(verdict, refusal)
	}
	return verdict
}

// askBoost returns the verdict on a boost, and the options for it and its costs.
// More benefits only cost more, so one is enough to ask for.
func (p *prober) askBoost(c *gamev1.Character, boost *gamev1.Boost, verb string, build boostCommand) (*Refusal, []*gamev1.Option) {
	option := func(cost gamev1.Cost, verdict *Refusal) *gamev1.Option {
		option := p.optionFor(verb, verdict)
		option.Boost, option.Cost = boost.Name, cost
		return option
	}
	benefit := boost.Benefits[0].Name
	if isConditional(boost) {
		verdict := p.ask(build(c, boost.Name, &gamev1.BenefitChoice{Benefit: benefit}))
		return verdict, []*gamev1.Option{option(0, verdict)}
	}

	var overall *Refusal
	var costs []*gamev1.Option
	for cost := gamev1.Cost_COST_STRESS; cost <= gamev1.Cost_COST_RUNUP; cost++ {
		commands := []*gamev1.Command{build(c, boost.Name, &gamev1.BenefitChoice{Benefit: benefit, Cost: cost})}
		if cost == gamev1.Cost_COST_DRAWBACK && len(c.Conditions) > 0 {
			// A sheet with no room for a new condition can still add to an old one.
			mildest := slices.MinFunc(c.Conditions, func(a, b *gamev1.Condition) int { return cmp.Compare(a.Severity, b.Severity) })
			commands = append(commands, build(c, boost.Name, &gamev1.BenefitChoice{Benefit: benefit, Cost: cost, Drawback: mildest.Name}))
		}
		verdict := p.ask(commands...)
		if len(costs) == 0 {
			overall = verdict
		}
		overall, costs = better(overall, verdict), append(costs, option(cost, verdict))
	}
	return overall, append([]*gamev1.Option{option(0, overall)}, costs...)
}

// vagueReasons say little about the state of play. The least informative is last.
var vagueReasons = []Reason{"PERMISSION_DENIED", NotFound, InvalidRequest}

// better picks between two verdicts: acceptance, then the more informative refusal, then the
// earlier.
func better(earlier, later *Refusal) *Refusal {
	switch {
	case earlier == nil || later == nil:
		return nil
	case slices.Index(vagueReasons, later.Reason) < slices.Index(vagueReasons, earlier.Reason):
		return later
	default:
		return earlier
	}
}

func (p *prober) optionFor(verb string, verdict *Refusal) *gamev1.Option {
	if verdict == nil {
		return &gamev1.Option{Verb: verb, Open: true}
	}
	metadata := maps.Clone(verdict.Facts)
	delete(metadata, fact.MessageID)
	return &gamev1.Option{
		Verb: verb, Reason: string(verdict.Reason), Message: verdict.In(p.language).Message,
		MessageId: verdict.Facts[fact.MessageID], Metadata: metadata,
	}
}
