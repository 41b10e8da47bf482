package webhooks

import (
	"strconv"
	"strings"
	"testing"
	"time"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

func TestASlowReceiverHoldsOnlyItsShareOfMemory(t *testing.T) {
	inWorld(t, func(w *world) {
		const sessions = 20
		r := w.start()
		slow, prompt := r.newHook(after(10*time.Second, accept)), r.newHook(accept)
		large := &gamev1.Session{}
		for range 50 {
			large.Characters = append(large.Characters, &gamev1.Character{Description: strings.Repeat("a", 4000)})
		}
		for i := range sessions {
			_, err := r.config.Ledger.Create(w.Context(), ledger.Opening{Key: store.Key{Tenant: guild, Session: strconv.Itoa(i)}}, large)
			w.must(err)
		}
		r.create("small")
		pass(5 * time.Second)
		if waiting := len(slow.Heard("")); waiting == 0 || waiting > sessions/2 {
			w.Errorf("%d large deliveries wait on the receiver at once", waiting)
		}
		w.want("what the other webhook has had of a small session", len(prompt.Accepted("small")), 1)
		pass(10 * time.Minute)
		w.want("what each has had in the end, and the bytes still held",
			[]int{len(slow.Heard("")), len(prompt.Heard("")), r.config.Budget.Held()}, []int{sessions + 1, sessions + 1, 0})
	})
}
