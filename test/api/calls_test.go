package api

import (
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

func TestAPlayerCannotRollOnOtherTermsThanACalls(t *testing.T) {
	const rollCalled = "ROLL_CALLED"
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		owner.do(callInes(`"difficulty": "DIE_D12"`))

		player.refused(rollCalled, inesRoll)
		player.refused(rollCalled, batch(inesAims, inesRoll))
		_, err := player.call(&apiv1.PreviewActionRequest{Action: requestOf(inesRoll).(*apiv1.ResolveActionRequest).GetCommand()})
		equal(t, "the preview's refusal", reasonOf(err), rollCalled)
		player.refused(denied, sling(d4+`, "targetIds": ["gate"]`))
		player.refused("REVISION_MISMATCH", inesRoll, expecting(1))
		player.do(`resolveQuickAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D4"}`)
		owner.do(inesRoll)

		// A call that can no longer be answered holds nobody up.
		owner.do(callInes(`"targetIds": ["gate"]`))
		owner.do(`overcome {"obstacleId": "gate"}`)
		player.do(inesRoll)

		owner.do(callInes(d4))
		owner.do(`cancelCall ` + ines)
		player.do(inesRoll)
	})
}
