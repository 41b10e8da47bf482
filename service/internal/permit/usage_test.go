package permit

import (
	"testing"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func TestAFieldWithNoMarkIsDeniedToPlayers(t *testing.T) {
	var u usage
	u.addFields((&gamev1.SoakChance{Stress: 1}).ProtoReflect()) // Nothing of a character's memory is marked.
	if mayUse(grantedAnywhere, u.reserved...) == nil {
		t.Error("a player may set it")
	}
}
