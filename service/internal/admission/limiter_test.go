package admission

import (
	"testing"
	"testing/synctest"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
)

func TestASeatGetsABurstOf100AndThen50ASecond(t *testing.T) {
	limiter := newRateLimiter(50, 0)
	seat := access.Caller{Kind: access.Seat, Tenant: "t", Session: "s", Seat: &storagev1.Seat{Role: int32(apiv1.Role_ROLE_DIRECTOR)}}
	synctest.Test(t, func(t *testing.T) {
		for _, step := range []struct {
			wait time.Duration
			want int
		}{{0, 100}, {0, 0}, {20 * time.Millisecond, 1}, {time.Second, 50}, {time.Hour, 100}} {
			time.Sleep(step.wait)
			got := 0
			for got < 1000 && limiter.allowCall(seat) == nil {
				got++
			}
			if got != step.want {
				t.Errorf("after %v, %d calls passed, want %d", step.wait, got, step.want)
			}
		}
	})
}
