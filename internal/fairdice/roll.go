package fairdice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A roll is what an event says of one throw of the dice.
type roll struct {
	kind    string  // such as "action"
	name    string  // whose it is
	sides   []int32 // the dice that it calls for, in the order of rolling
	faces   []int32 // what the log shows
	entered bool
}

// kinds names an event's roll in the text of a fault. The default is "roll".
var kinds = map[protoreflect.Name]string{
	"ActionResolved": "action", "QuickActionResolved": "quick action", "ActionAssisted": "assist",
}

// rollsIn returns the rolls anywhere in a message. It finds them by reflection, so that the rolls
// of a new kind of event are checked too.
func rollsIn(message protoreflect.Message, subject string) (rolls []roll) {
	switch m := message.Interface().(type) {
	case *gamev1.ChanceRolled:
		return []roll{{kind: "chance", name: m.GetEventId(), sides: []int32{100}, faces: []int32{m.GetRoll()}}}
	case *gamev1.Roll:
		return []roll{rollOf(m, subject)}
	case *gamev1.ActionResolved:
		if m.GetAutomatic() && len(m.GetRoll().GetAbilityRolls()) == 0 && m.GetRoll().GetDifficultyRoll() == 0 {
			return nil
		}
		if m.GetRoll() == nil {
			rolls = append(rolls, rollOf(nil, subject)) // The missing roll will count as a mismatch.
		}
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Message() == nil || field.IsMap() || !message.Has(field):
		case field.IsList():
			for j, list := 0, message.Get(field).List(); j < list.Len(); j++ {
				rolls = append(rolls, rollsIn(list.Get(j).Message(), subject)...)
			}
		default:
			rolls = append(rolls, rollsIn(message.Get(field).Message(), subject)...)
		}
	}
	for i := range rolls {
		rolls[i].kind = cmp.Or(rolls[i].kind, kinds[message.Descriptor().Name()])
	}
	return rolls
}

// rollOf derives the number of dice from the position, and not from the logged faces, so that a log
// with an extra or missing face is a mismatch.
func rollOf(logged *gamev1.Roll, subject string) roll {
	ability, difficulty := int32(logged.GetAbilityDie()), int32(logged.GetDifficultyDie())
	sides := []int32{ability, difficulty}
	if position := logged.GetPosition(); position == gamev1.Position_POSITION_ADVANTAGE || position == gamev1.Position_POSITION_DISADVANTAGE {
		sides = []int32{ability, ability, difficulty}
	}
	return roll{
		name:    subject,
		sides:   sides,
		faces:   slices.Concat(logged.GetAbilityRolls(), []int32{logged.GetDifficultyRoll()}),
		entered: logged.GetEntered(),
	}
}

// check rolls the same dice again, and says what differs, if anything does.
func (r roll) check(dice *Dice) (fault string) {
	which := fmt.Sprintf("the %s of %q", cmp.Or(r.kind, "roll"), r.name)
	faces := make([]int32, len(r.sides))
	for i, sides := range r.sides {
		if sides < 1 || sides > maxSides {
			return fmt.Sprintf("%s names a die of %d sides", which, sides)
		}
		faces[i] = dice.Roll(sides)
	}
	if slices.Equal(faces, r.faces) {
		return ""
	}
	return fmt.Sprintf("%s shows %s on %s, but the secret gives %s",
		which, list("%d", r.faces), list("d%d", r.sides), list("%d", faces))
}

func list(format string, numbers []int32) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = fmt.Sprintf(format, n)
	}
	return strings.Join(words, " ")
}
