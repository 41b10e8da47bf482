package handlers

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fieldmask"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/view"
)

// ListLanguages implements EngineService.
func (a *API) ListLanguages(context.Context, *apiv1.ListLanguagesRequest) (*apiv1.ListLanguagesResponse, error) {
	response := &apiv1.ListLanguagesResponse{}
	for _, language := range a.languages.Languages() {
		response.Languages = append(response.Languages, &apiv1.Language{Tag: language.Tag(), Name: language.Name()})
	}
	return response, nil
}

// wording returns the caller's wording of some entries of a session's log. It is usable even with
// an error, and then leaves in English what an undo quotes.
func (c call) wording(log *ledger.Log, sees view.View, key store.Key, entries ...*storagev1.Entry) (render.Wording, error) {
	wording := render.Wording{Language: locale.From(c.Context())}
	err := wording.LoadUndone(sees, entries, func(revision int32) (*storagev1.Entry, error) {
		defer c.Mark()()
		return log.EntryAt(c.Context(), key, revision)
	})
	return wording, err
}

// setOwnLanguage is UpdateSeat for a player or a spectator, who may change only their own seat's
// language. The edit may repeat the seat's other fields as they were read.
func (a *API) setOwnLanguage(c call, r *apiv1.UpdateSeatRequest) (*apiv1.Seat, error) {
	edit, paths := orEmpty(r.GetSeat()), r.GetUpdateMask().GetPaths()
	if r.GetSeatId() != c.Seat.GetId() || !fieldmask.Touches(edit, paths, "language") {
		return nil, c.DeniedByRole()
	}
	now, err := c.Peek(r.GetSessionId())
	if err != nil {
		return nil, err
	}
	// The edit is compared with the seat as the caller sees it, so that it cannot probe for a hidden character.
	seat, err := a.ownSeat(c, now)
	if err != nil {
		return nil, err
	}
	edited := proto.CloneOf(seat)
	if err := applyMask(edited, edit, paths); err != nil {
		return nil, err
	}
	if seat.Language = edited.GetLanguage(); !proto.Equal(seat, edited) {
		return nil, c.DeniedByRole()
	}
	if err := cmp.Or(engine.Validate(seat), checkLanguage(seat)); err != nil {
		return nil, err
	}
	_, err = a.putSeat(c.Context(), r, func(now *ledger.Snapshot) (*storagev1.Seat, error) {
		stored := now.Seats[seat.GetId()].CloneVT()
		if stored == nil {
			return nil, noSeat(seat.GetId())
		}
		stored.Language = seat.GetLanguage()
		return stored, nil
	})
	return seat, err
}

func checkLanguage(seat *apiv1.Seat) error {
	if !locale.WellFormed(seat.GetLanguage()) {
		return fault.RefuseField(engine.InvalidRequest, "language", "must be a language's tag, such as de or pt-BR")
	}
	return nil
}
