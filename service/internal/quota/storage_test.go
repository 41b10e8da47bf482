package quota

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/boonbane/boonbane/service/internal/fault"
)

// A slowGauge is a store of 100 MiB whose memory is read twice a second.
type slowGauge struct {
	actual, reading int64
	readAt          time.Time
}

func (g *slowGauge) Usage() (used, limit int64) {
	if time.Since(g.readAt) >= 500*time.Millisecond {
		g.reading, g.readAt = g.actual, time.Now()
	}
	return g.reading, 100 << 20
}

func TestAFloodBetweenTwoReadingsStopsAtFourFifths(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gauge := &slowGauge{}
		storage := NewStorage(gauge, func(tenant string) bool { return tenant == "rooms" })
		if err := storage.Admit(t.Context(), "rooms", 90<<20); err == nil {
			t.Error("one write was let past the limit")
		}
		var err error
		for err == nil {
			if err = storage.Admit(t.Context(), "rooms", 16<<10); err == nil {
				gauge.actual += 24 << 10
			}
		}
		if reason := fault.ReasonOf(fault.Status(err)); reason != fault.QuotaExceeded || gauge.actual>>20 < 79 || gauge.actual>>20 > 81 {
			t.Errorf("got %v at %d MiB", err, gauge.actual>>20)
		}
		if err := storage.Admit(t.Context(), "guild", 16<<10); err != nil {
			t.Errorf("a tenant with no guests got %v", err)
		}
	})
}
