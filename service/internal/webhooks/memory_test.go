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

// JSON takes six bytes for a control character, which is the most that it expands any text.
func TestAFullSessionFitsTheBodySizeThatTheManualGives(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(accept)
		full := &gamev1.Session{}
		for range 500 {
			full.Characters = append(full.Characters, &gamev1.Character{Description: strings.Repeat("\x01", 4000)})
		}
		_, err := r.config.Ledger.Create(w.Context(), ledger.Opening{Key: store.Key{Tenant: guild, Session: "game"}}, full)
		w.must(err)
		pass(time.Second)
		if size := len(h.Accepted("game")[0].Body); size < 11<<20 || size > 16<<20 {
			w.Errorf("the body has %d bytes, want 11 to 16 MiB", size)
		}
	})
}
