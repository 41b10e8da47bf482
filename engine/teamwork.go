package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// assistAction gives up the helper's next turn for a quick roll, which on a success
// is one shift for the actor's next action (F), or for its defence (J5).
func (g *game) assistAction(request *gamev1.AssistAction) error {
	if request.ActorId == request.CharacterId {
		return refuseField(InvalidRequest, "actorId", "a character cannot be its own helper")
	}
	helper, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	actor, err := g.character("actorId", request.ActorId)
	if err != nil {
		return err
	}
	findAssists := g.assistsForAction
	if request.Defence {
		findAssists = g.assistsForDefence
	}
	assists, err := findAssists(helper, actor)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(*assists, func(a *gamev1.Assist) bool { return a.HelperId == helper.Id }) {
		return refuse(TooManyHelpers, "refusal.alreadyHelped", helper.fact())
	}
	if most := cmp.Or(g.rules().GetMaxHelpers(), 1); len(*assists) >= int(most) {
		return refuse(TooManyHelpers, "refusal.tooManyHelpers",
			actor.fact(), limit(int(most)))
	}
	if err := g.checkRoom(len(helper.Id) + slackBytes); err != nil {
		return err
	}
	roll, used, err := g.rollQuickly(helper, request)
	if err != nil {
		return err
	}

	helper.Play.TurnForfeited = !g.scene.FreePlay // G8
	*assists = appended(*assists, &gamev1.Assist{HelperId: helper.Id, Succeeded: roll.Outcome == success})
	g.log(helper.ref(), &gamev1.Event{Detail: &gamev1.Event_ActionAssisted{
		ActionAssisted: &gamev1.ActionAssisted{Actor: actor.ref(), Ability: used, Roll: roll, Defence: request.Defence},
	}})
	return nil
}

// assistsForAction returns the list that the helper may join, if the actor has an action to make (F2).
func (g *game) assistsForAction(helper, actor *character) (*[]*gamev1.Assist, error) {
	if err := g.checkMayHelp(helper); err != nil {
		return nil, err
	}
	if actor.concentrating() { // The message gives no cause, since an adversary's boost is secret.
		return nil, refuse(Concentrating, "refusal.cannotBeHelped", actor.fact())
	}
	return &actor.Play.Assists, g.checkMayAct(actor, actor.Play.HeldAction != nil, false)
}

// assistsForDefence is the same for the defence that the actor owes (J5).
func (g *game) assistsForDefence(helper, actor *character) (*[]*gamev1.Assist, error) {
	if err := actor.checkOwesDefence(); err != nil {
		return nil, err
	}
	if actor.Play.Defence.AttackerId == helper.Id {
		return nil, refuseField(InvalidRequest, "characterId", "the attacker cannot help with the defence")
	}
	actor.Play.Defence = actor.Play.Defence.CloneVT()
	return &actor.Play.Defence.Assists, g.checkMayHelp(helper)
}

// checkMayHelp refuses a helper that has no turn to give up (F2).
func (g *game) checkMayHelp(helper *character) error {
	if err := helper.checkFree(); err != nil || g.scene.FreePlay {
		return err
	}
	if err := g.checkInOrder(helper); err != nil {
		return err
	}
	return helper.checkNotForfeited()
}

// help is what some assists add up to.
type help struct {
	// helpers are those who are still in the game, and failed are those of them whose try failed.
	helpers, failed []*gamev1.Ref
	// shifts counts the successful tries, whatever became of the helpers (F2).
	shifts int32
}

func (g *game) helpFrom(assists []*gamev1.Assist) (h help) {
	for _, assist := range assists {
		if assist.Succeeded {
			h.shifts++
		}
		if helper := g.refTo(assist.HelperId); helper != nil {
			if h.helpers = append(h.helpers, helper); !assist.Succeeded {
				h.failed = append(h.failed, helper)
			}
		}
	}
	return h
}

// rewardHelpers gives each helper of a successful action 1 grit, even one whose try failed (D2).
func (g *game) rewardHelpers(action *gamev1.ActionResolved, before *standings) {
	for _, ref := range action.Helpers {
		if helper := g.find(ref.Id); !helper.isCommon() {
			before.noteGrit(helper)
			reward := &gamev1.HelpRewarded{Grit: g.earn(helper, 1), Failed: indexID(action.FailedHelpers, ref.Id) >= 0}
			g.log(ref, &gamev1.Event{Detail: &gamev1.Event_HelpRewarded{HelpRewarded: reward}})
		}
	}
}

// clearHelperID blanks id in pending assists when a new character reuses a deleted one's id. The
// assists still count, but the new character earns nothing from them (D2).
func (g *game) clearHelperID(id string) {
	byID := func(assist *gamev1.Assist) bool { return assist.HelperId == id }
	helped := func(c *gamev1.CharacterState) bool {
		return slices.ContainsFunc(assistLists(c), func(assists *[]*gamev1.Assist) bool { return slices.ContainsFunc(*assists, byID) })
	}
	for c := range g.everyone(helped) {
		c.state.Reroll, c.Play.Defence = c.state.Reroll.CloneVT(), c.Play.Defence.CloneVT()
		for _, assists := range assistLists(c.state) {
			if i := slices.IndexFunc(*assists, byID); i >= 0 {
				nameless := (*assists)[i].CloneVT()
				nameless.HelperId = ""
				*assists = replaced(*assists, i, nameless)
			}
		}
	}
}

// assistLists returns pointers to a character's assist lists, including those that a reroll would
// restore.
func assistLists(c *gamev1.CharacterState) []*[]*gamev1.Assist {
	lists := []*[]*gamev1.Assist{&c.Character.Play.Assists}
	if defence := c.Character.Play.Defence; defence != nil {
		lists = append(lists, &defence.Assists)
	}
	for _, standing := range c.Reroll.GetBefore() {
		if standing.Unharmed != nil {
			lists = append(lists, &standing.Unharmed.Assists)
		}
	}
	return lists
}

// sameAssist compares assists, ignoring a helper id that clearHelperID has blanked.
func sameAssist(now, was *gamev1.Assist) bool {
	return now.Succeeded == was.Succeeded && (now.HelperId == was.HelperId || now.HelperId == "")
}
