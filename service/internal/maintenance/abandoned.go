package maintenance

import (
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

// abandonedSweepInterval is the longest wait between sweeps for abandoned sessions.
const abandonedSweepInterval = time.Hour

// AddAbandoned has the janitor delete a person's session when the token of its last seat expires,
// or [ledger.AbandonGrace] ends. The ledger itself deletes one whose last person leaves or is forgotten.
func (j *Janitor) AddAbandoned(l *ledger.Ledger) {
	enqueue := j.Add(Job{
		Name:   "abandoned",
		Within: abandonedSweepInterval,
		Find:   findByHead(func(_ store.Listing, head *storagev1.Head) bool { return ledger.IsAbandoned(head) }),
		Run:    l.DeleteIfAbandoned,
	})
	l.OnWrite(func(written ledger.Written) {
		// Only a short wait gets a timer, so that timers cannot pile up.
		if at := written.AbandonTime(); at != nil && written.From() == written.To() && time.Until(at.AsTime()) < time.Minute {
			key := written.Key()
			time.AfterFunc(time.Until(at.AsTime()), func() { enqueue(key) })
		}
	})
}
