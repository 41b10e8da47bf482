package api

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func TestAPreviewAgreesWithTheCommandsThatFollow(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		var rolls, boosted, refusals int
		playDeterministicGames(t, over.onFile(t), 7, func(t *testing.T, g *randomGame) {
			for range 120 {
				command := g.command()
				ask := &apiv1.PreviewActionRequest{Action: command.GetResolveAction(), Boost: command.GetInvokeBoost()}
				for tries := 0; ask.Boost != nil && ask.Action.GetCharacterId() != ask.Boost.GetCharacterId() && tries < 200; tries++ {
					ask.Action = g.command().GetResolveAction()
				}
				if ask.Action == nil {
					_, _ = g.play(command)
					continue
				}
				who := g.anyone()
				reply, previewErr := who.call(ask)
				equal(t, "the revision after a preview", g.owner.get().GetRevision(), g.now.GetRevision())

				var answer proto.Message
				var err error
				if ask.Boost != nil {
					_, err = who.call(&apiv1.InvokeBoostRequest{Command: ask.Boost})
				}
				if err == nil {
					answer, err = who.call(&apiv1.ResolveActionRequest{Command: ask.Action})
				}
				g.refresh()
				if reasonOf(previewErr) != reasonOf(err) {
					t.Fatalf("%v: the preview gave %v, and the commands %v", ask, previewErr, err)
				}
				if err != nil {
					refusals++
					continue
				}
				checkPreview(t, reply.(*apiv1.PreviewActionResponse), rollIn(answer))
				if rolls++; ask.Boost != nil {
					boosted++
				}
			}
		})
		if rolls < 30 || boosted < 3 || refusals < 10 {
			t.Errorf("%d rolls, %d boosted, and %d refusals prove too little", rolls, boosted, refusals)
		}
	})
}

func checkPreview(t *testing.T, preview *apiv1.PreviewActionResponse, roll *gamev1.Roll) {
	t.Helper()
	same(t, "the dice", &apiv1.PreviewActionResponse{
		AbilityDie: roll.GetAbilityDie(), DifficultyDie: roll.GetDifficultyDie(), Position: roll.GetPosition(),
		Shifts: roll.GetShifts(), ShiftsLost: roll.GetShiftsLost(), Odds: preview.GetOdds(), SuccessWithReroll: preview.GetSuccessWithReroll(),
	}, preview)
	if len(roll.GetAbilityRolls()) == 0 {
		equal(t, "an automatic action's odds", preview.GetOdds(), nil)
		return
	}
	odds := preview.GetOdds()
	ways := math.Pow(float64(roll.GetAbilityDie()), float64(len(roll.GetAbilityRolls()))) * float64(roll.GetDifficultyDie())
	equal(t, "equally likely rolls", odds.GetTotal(), int32(ways))
	if want := 1 - math.Pow(1-odds.GetSuccessProbability(), 2); math.Abs(preview.GetSuccessWithReroll()-want) > 1e-12 {
		t.Errorf("success with a reroll is %v, want %v", preview.GetSuccessWithReroll(), want)
	}
	if !slices.ContainsFunc(odds.GetBands(), func(band *gamev1.Band) bool {
		return band.GetOutcome() == roll.GetOutcome() && band.GetEffect() == roll.GetEffect() && band.GetCount() > 0
	}) {
		t.Errorf("%v was rolled, which %v calls impossible", roll, odds)
	}
}

func TestAPreviewAfterARunupAgreesWithTheActionOnceTheBoostIsReady(t *testing.T) {
	const (
		runup  = `{"characterId": "ines", "boost": "Steady", "benefits": [{"benefit": "Aim", "cost": "COST_RUNUP"}]}`
		action = `{"characterId": "ines", "ability": "Sling", ` + d8 + `}`
	)
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(inesTakesTurns)
		owner.do(nextTurn)
		player := owner.player("ines")
		player.refused("CONCENTRATING", `previewAction {"action": `+action+`, "boost": `+runup+`}`)
		player.refused(notFound, `previewAction {"afterRunup": true, "action": `+strings.Replace(action, "ines", "lurker", 1)+`}`)
		before := player.do(`previewAction {"afterRunup": true, "action": ` + action + `, "boost": ` + runup + `}`).(*apiv1.PreviewActionResponse)
		equal(t, "the shifts", before.GetShifts(), 1)

		player.do(`invokeBoost ` + runup)
		same(t, "a preview during the runup", player.do(`previewAction {"afterRunup": true, "action": `+action+`}`), before)
		player.refused("CONCENTRATING", `resolveAction `+action)

		for owner.character("ines").GetPlay().GetWaitingBoost().GetRunupTurns() > 0 {
			owner.do(nextTurn)
		}
		checkPreview(t, before, rollIn(player.do(`resolveAction `+action)))
	})
}

func TestOptionsAreOpenExactlyIfSomeRequestIsAccepted(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		tried := map[bool]int{}
		playDeterministicGames(t, over.onFile(t), 3, func(t *testing.T, g *randomGame) {
			for range 60 {
				who, command := g.anyone(), g.command()
				id := actorOf(command)
				reply, err := who.call(&apiv1.ListOptionsRequest{CharacterId: id})
				if id == "" || err != nil {
					_, _ = g.play(command)
					continue
				}
				options := reply.(*apiv1.ListOptionsResponse).GetOptions()
				for range 3 {
					option := pick(g, options)
					equal(t, fmt.Sprint("whether ", option, " has a reason"), option.GetReason() != "", !option.GetOpen())
					equal(t, fmt.Sprint("whether some form of ", option, " is accepted for ", id), g.acceptsAny(who, formsOf(option, g.now, id)), option.GetOpen())
					tried[option.GetOpen()]++
				}

				if _, err := who.call(requestFor(command)); err == nil {
					for _, option := range options {
						if !option.GetOpen() && uses(command, option) {
							t.Fatalf("%v was accepted, though %v", command, option)
						}
					}
				}
				g.refresh()
			}
		})
		if tried[true] < 50 || tried[false] < 50 {
			t.Errorf("open and closed options were tried %v times, which proves too little", tried)
		}
	})
}

func TestOptionsTellAPlayerToWaitWhereTheDirectorSetsTerms(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(directorSets)
		options := owner.player("ines").do(`listOptions ` + ines).(*apiv1.ListOptionsResponse).GetOptions()
		action := options[slices.IndexFunc(options, func(option *gamev1.Option) bool { return option.GetVerb() == "resolveAction" })]
		equal(t, "the reason", action.GetReason(), "NO_ROLL_CALLED")
		equal(t, "the message", action.GetMessageId(), "denied.terms")
	})
}

// acceptsAny tries calls until one is accepted, and undoes that one.
func (g *randomGame) acceptsAny(who caller, lines []string) bool {
	for _, line := range lines {
		if line == `undo` {
			// An undo cannot be undone, so it is tried on a copy of the session. Only the owner may undo.
			copied := g.owner.in(g.owner.session + "-copy")
			copied.restore(g.owner.export())
			defer copied.do(`deleteSession`)
			_, err := copied.try(line)
			return err == nil && who.token == g.owner.token
		}
		if reply, err := who.try(line); err == nil {
			if !slices.ContainsFunc(changeIn(reply).GetEvents(), (*gamev1.Event).GetQuiet) && !strings.Contains(line, "narrate") { // Undo skips those.
				g.owner.do(`undo`)
			}
			return true
		}
	}
	return false
}

func uses(command *gamev1.Command, option *gamev1.Option) bool {
	boost := command.GetInvokeBoost()
	if onDefence := command.GetDefend().GetBoost(); onDefence != nil {
		boost = &gamev1.InvokeBoost{Boost: onDefence.GetBoost(), Benefits: onDefence.GetBenefits()}
	}
	paysWith := func(choice *gamev1.BenefitChoice) bool { return choice.GetCost() == option.GetCost() }
	return verbOf(command).JSONName() == option.GetVerb() &&
		(option.GetBoost() == "" || strings.EqualFold(option.GetBoost(), strings.TrimSpace(boost.GetBoost()))) &&
		(option.GetCost() == 0 || slices.ContainsFunc(boost.GetBenefits(), paysWith))
}

// formsOf returns the ways in which a client might use an option for a character.
func formsOf(option *gamev1.Option, session *gamev1.Session, id string) (lines []string) {
	character := session.GetCharacters()[slices.Index(idsOf(session.GetCharacters()), id)]
	add := func(fields ...string) { lines = append(lines, option.GetVerb()+" {"+strings.Join(fields, ", ")+"}") }
	text := func(name, value string) string { return fmt.Sprintf("%q: %q", name, value) }
	who, ability := text("characterId", id), text("ability", character.GetSkillSets()[0].GetSpecializations()[0].GetName())
	const d12, held = `"difficulty": "DIE_D12"`, `"held": true`

	switch option.GetVerb() {
	case "resolveAction":
		for _, terms := range []string{d12, asCalled, d12 + ", " + held, asCalled + ", " + held, d12 + `, "outOfTurn": true`} {
			add(who, ability, terms)
		}
	case "resolveQuickAction":
		add(who, ability, d12)
	case "assistAction":
		for _, actor := range idsOf(session.GetCharacters()) {
			add(who, ability, d12, text("actorId", actor))
			add(who, ability, d12, text("actorId", actor), `"defence": true`)
		}
	case "invokeBoost":
		for _, boost := range boostsFor(option, character) {
			add(who, boost)
		}
	case "defend":
		if option.GetBoost() == "" {
			add(who, ability)
		}
		for _, boost := range boostsFor(option, character) {
			add(who, ability, `"boost": {`+boost+`}`)
		}
	case "applyRest":
		for _, kind := range []string{`"REST_KIND_MOMENTARY"`, `"REST_KIND_EXTENDED", "hours": 2`, `"REST_KIND_DOWNTIME"`} {
			add(`"kind": `+kind, `"characters": [{`+who+`}]`)
		}
	case "takeActivity":
		for _, activity := range []string{"ACTIVITY_MOVEMENT", "ACTIVITY_OBJECT", "ACTIVITY_SOCIAL"} {
			add(who, text("activity", activity))
		}
	case "tickCounter":
		for _, counter := range idsOf(session.GetScene().GetCounters()) {
			add(text("counterId", counter))
		}
	case "fireEvent":
		for _, event := range idsOf(session.GetScene().GetWorldEvents()) {
			add(text("eventId", event))
		}
	case "attack":
		for _, target := range idsOf(session.GetCharacters()) {
			for _, when := range []string{`"held": false`, held, `"outOfTurn": true`} {
				add(who, ability, when, fmt.Sprintf(`"targetIds": [%q]`, target))
			}
		}
	case "cancelCall":
		add(who)
		add(who, `"defence": true`)
	case "narrate":
		add(who, `"text": "Hush"`)
	case "batch":
		add(`"commands": [{"narrate": {` + who + `, "text": "Hush"}}]`)
	case "beginTurns":
		add(fmt.Sprintf(`"turnOrder": [%q]`, id))
	case "hide":
		add(who)
		for _, counter := range idsOf(session.GetScene().GetCounters()) {
			add(text("counterId", counter))
		}
		fallthrough
	case "overcome":
		for _, obstacle := range idsOf(session.GetScene().GetObstacles()) {
			add(text("obstacleId", obstacle))
		}
	case "awardMilestone":
		add(`"kind": "MILESTONE_MAJOR"`, fmt.Sprintf(`"characterIds": [%q]`, id))
	case "spendMilestone":
		add(who, `"addSkillSet": {"name": "Angler"}`)
		add(who, `"addBoost": {"name": "Luck", "benefits": [{"name": "Break", "kind": "BENEFIT_KIND_SHIFT_ODDS"}]}`)
	case "useResource":
		for _, resource := range character.GetResources() {
			add(who, text("resource", resource.GetName()))
		}
	case "giveResource":
		for _, resource := range character.GetResources() {
			for _, receiver := range idsOf(session.GetCharacters()) {
				add(who, text("resource", resource.GetName()), text("toCharacterId", receiver))
			}
		}
	case "usePrepared":
		for _, entry := range idsOf(session.GetPrepared()) {
			add(text("preparedId", entry))
		}
	case "callForRoll":
		add(who, d12)
	case "holdAction":
		add(who, `"trigger": "A shout"`)
	case "applyHarm":
		add(who, `"stress": 1`)
	case "awardGrit":
		add(who, `"reason": "GRIT_REASON_INSPIRATION"`)
	case "advanceRound", "startScene", "endScene", "endTurns":
		add()
	case "undo":
		return []string{`undo`}
	default:
		add(who)
	}
	return lines
}

// boostsFor returns the fields with which a client might ask for an option's boost and cost.
func boostsFor(option *gamev1.Option, character *gamev1.Character) (forms []string) {
	for _, boost := range character.GetBoosts() {
		benefit := boost.GetBenefits()[len(boost.GetBenefits())-1].GetName()
		for cost := range gamev1.Cost(len(gamev1.Cost_name)) {
			if cmp.Or(option.GetBoost(), boost.GetName()) == boost.GetName() && cmp.Or(option.GetCost(), cost) == cost {
				forms = append(forms, fmt.Sprintf(`"boost": %q, "conditionMet": %t, "benefits": [{"benefit": %q, "cost": %d}]`, boost.GetName(), cost == 0, benefit, cost))
			}
		}
	}
	return forms
}
