package handlers

import (
	"cmp"
	"context"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/permit"
)

// GetOdds implements EngineService.
func (a *API) GetOdds(_ context.Context, r *apiv1.GetOddsRequest) (*apiv1.GetOddsResponse, error) {
	pool := engine.Shift(r.GetAbilityDie(), r.GetDifficulty(), r.GetPosition(), r.GetShifts(), r.GetHouseRules())
	return &apiv1.GetOddsResponse{Odds: engine.OddsOf(pool, r.GetEffectBonus(), r.GetHouseRules())}, nil
}

// PreviewAction implements RulesService.
func (a *API) PreviewAction(ctx context.Context, r *apiv1.PreviewActionRequest) (*apiv1.PreviewActionResponse, error) {
	switch {
	case r.GetDefence() == nil && r.GetAction() == nil:
		return nil, fault.RefuseField(engine.InvalidRequest, "action", "is required, unless there is a defence")
	case r.GetDefence() != nil && (r.GetAction() != nil || r.GetBoost() != nil):
		return nil, fault.RefuseField(engine.InvalidRequest, "defence", "takes the place of action and boost; a defence has its boost inside it")
	case r.GetDefence() != nil && r.GetAfterRunup():
		return nil, fault.RefuseField(engine.InvalidRequest, "afterRunup", "goes only with an action")
	}
	c, now, err := a.read(ctx, r)
	if err != nil {
		return nil, err
	}
	pool, odds, err := c.preview(now.State, r)
	if err != nil {
		return nil, err
	}
	failure := 1 - odds.GetSuccessProbability()
	return &apiv1.PreviewActionResponse{
		AbilityDie:        pool.GetAbilityDie(),
		DifficultyDie:     pool.GetDifficultyDie(),
		Position:          pool.GetPosition(),
		Shifts:            pool.GetShifts(),
		ShiftsLost:        pool.GetShiftsLost(),
		Odds:              odds,
		SuccessWithReroll: 1 - failure*failure,
	}, nil
}

func (c call) preview(state *gamev1.State, r *apiv1.PreviewActionRequest) (*gamev1.Pool, *gamev1.Odds, error) {
	if defence := r.GetDefence(); defence != nil {
		if err := permit.MayApply(c.Caller, state, engine.NewMove(&gamev1.Command{Verb: &gamev1.Command_Defend{Defend: defence}})); err != nil {
			return nil, nil, err
		}
		return engine.PreviewDefence(state, defence)
	}
	if r.GetBoost() != nil {
		step, err := c.try(state, &gamev1.Command{Verb: &gamev1.Command_InvokeBoost{InvokeBoost: r.GetBoost()}})
		if err != nil {
			return nil, nil, err
		}
		state = step.State
	}
	if r.GetAfterRunup() {
		state = engine.AfterRunup(state, r.GetAction().GetCharacterId())
	}
	if err := permit.MayApply(c.Caller, state, engine.NewMove(&gamev1.Command{Verb: &gamev1.Command_ResolveAction{ResolveAction: r.GetAction()}})); err != nil {
		return nil, nil, err
	}
	return engine.Preview(state, r.GetAction())
}

// ListOptions implements RulesService.
func (a *API) ListOptions(ctx context.Context, r *apiv1.ListOptionsRequest) (*apiv1.ListOptionsResponse, error) {
	c, now, err := a.read(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := permit.MayActFor(c.Caller, now.State, r.GetCharacterId()); err != nil {
		return nil, err
	}
	try := func(command *gamev1.Command) error {
		if command.GetUndo() != nil {
			return cmp.Or(permit.MayApply(c.Caller, now.State, engine.NewMove(command)), now.CanUndo())
		}
		_, err := c.try(now.State, command)
		return err
	}
	response := &apiv1.ListOptionsResponse{}
	err = c.Run(costOfOptions(now.State, r.GetCharacterId()), func() (err error) {
		response.Options, err = engine.OptionsIn(locale.From(ctx), now.State, r.GetCharacterId(), try)
		return err
	})
	return response, err
}

// costOfOptions counts an eighth of the commands tried, since most are refused early or touch one character.
func costOfOptions(state *gamev1.State, characterID string) int {
	tries := len(verbs.All)
	character, _ := engine.CharacterOf(state, characterID)
	for _, boost := range character.GetBoosts() {
		tries += 2 * len(boost.GetBenefits())
	}
	return admission.CommandCost(tries/8, len(state.GetCharacters()))
}

// try applies a command as the caller, and stores nothing. Its dice are fixed, so the result reveals
// nothing of the session's real ones.
func (c call) try(state *gamev1.State, command *gamev1.Command) (*engine.Step, error) {
	move := engine.NewMove(command)
	if err := permit.MayApply(c.Caller, state, move); err != nil {
		return nil, err
	}
	return move.Apply(state, blankDice{})
}

type blankDice struct{}

func (blankDice) Roll(int32) int32 { return 1 }
func (blankDice) NewID() string    { return ids.New() }
