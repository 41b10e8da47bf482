package permit

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/fieldmask"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const (
	// maxOwnCharacters is how many characters a seat may have before it can create no more (M3).
	maxOwnCharacters = 5
	// maxSeatCharacters is as many as the API lets a seat list.
	maxSeatCharacters = 500
)

// mayCreate checks the fields in which a player's new character differs from a default one.
func mayCreate(state *gamev1.State, sheet *gamev1.Character) error {
	if sheet == nil {
		return nil
	}
	if sheet.GetId() != "" {
		// A chosen id could probe for a hidden character, or be one that another seat still holds.
		return fault.RefuseField(engine.InvalidRequest, "id", "is the server's to pick for a player's character; leave it out")
	}
	blank, err := engine.New(&gamev1.Session{HouseRules: state.GetSettings().GetHouseRules(), Characters: []*gamev1.Character{{Id: "blank"}}}, nil)
	if err != nil {
		return err
	}
	return mayUse(grantedAnywhere, changedFields(blank.State.GetCharacters()[0].GetCharacter(), sheet, nil)...)
}

// mayEdit checks an edit of a character that is the seat's own.
func mayEdit(state *gamev1.State, edit *gamev1.UpdateCharacter) error {
	if edit == nil {
		return nil
	}
	old, _ := engine.CharacterOf(state, edit.GetCharacterId())
	if old.GetAlly() {
		return access.Denied("denied.allySheet", nameOf("character", old))
	}
	if err := mayUse(grantedAnywhere, changedFields(old, edit.GetCharacter(), edit.GetUpdateMask().GetPaths())...); err != nil {
		return err
	}
	if state.GetScene().GetConflict() {
		return fault.Refuse(engine.InConflict, "refusal.editInConflict", nameOf("character", old))
	}
	return nil
}

// changedFields returns those that an edit gives another value, so that a sheet which
// was read can be sent back. With no paths, an edit gives the fields that it has.
func changedFields(old, edit *gamev1.Character, paths []string) []protoreflect.FieldDescriptor {
	was, now := old.ProtoReflect(), edit.ProtoReflect()
	var changed []protoreflect.FieldDescriptor
	for i, fields := 0, was.Descriptor().Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		differs := fieldmask.Touches(edit, paths, field.Name()) && !was.Get(field).Equal(now.Get(field))
		if field.Name() == notesField {
			differs = now.Has(field) // Comparing them would let a player test a guess.
		}
		if differs {
			changed = append(changed, field)
		}
	}
	return changed
}

const notesField = "notes"

// KeepNotes removes notes from the update mask of a player's edit (O4). Players read notes as empty,
// so a sheet that is sent back as it was read would otherwise erase them.
func KeepNotes(c access.Caller, move engine.Move) engine.Move {
	masksNotes := func(command *gamev1.Command) bool {
		return slices.Contains(command.GetUpdateCharacter().GetUpdateMask().GetPaths(), notesField)
	}
	if c.IsDirector() || !slices.ContainsFunc(verbs.Each(move.Command()), masksNotes) {
		return move
	}
	command := move.Command().CloneVT()
	for _, each := range verbs.Each(command) {
		if edit := each.GetUpdateCharacter(); masksNotes(each) {
			edit.UpdateMask.Paths = slices.DeleteFunc(edit.UpdateMask.Paths, func(path string) bool { return path == notesField })
			if len(edit.UpdateMask.Paths) == 0 { // An empty mask would select every field that is set.
				edit.Character = &gamev1.Character{Notes: edit.GetCharacter().GetNotes()}
			}
		}
	}
	return engine.NewMove(command)
}

// mayMake checks that the seat has room for new characters, beside those of its own that exist.
func mayMake(c access.Caller, state *gamev1.State, made int) error {
	own := made
	for _, id := range c.Seat.GetCharacterIds() {
		if exists(state, id) {
			own++
		}
	}
	if own > maxOwnCharacters {
		return fault.Refuse(engine.LimitExceeded, "limit.ownCharacters", fact.Number("limit", maxOwnCharacters))
	}
	return nil
}

// SeatAfter returns a player's seat with the characters that its own step created, or
// nil if the step leaves the seat as it is.
func SeatAfter(c access.Caller, step *engine.Step) (seat *storagev1.Seat) {
	for _, event := range step.Events {
		if event.GetCharacterCreated() == nil || c.IsDirector() {
			continue
		}
		seat = cmp.Or(seat, c.Seat.CloneVT())
		// A seat keeps the ids of deleted characters, for an undo, until they would overfill it.
		if len(seat.CharacterIds) >= maxSeatCharacters {
			seat.CharacterIds = slices.DeleteFunc(seat.CharacterIds, func(id string) bool { return !exists(step.State, id) })
		}
		seat.CharacterIds = append(seat.CharacterIds, event.GetSubject().GetId())
	}
	return seat
}

func exists(state *gamev1.State, id string) bool {
	_, ok := engine.CharacterOf(state, id)
	return ok
}
