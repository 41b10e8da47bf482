package backupfile

import (
	"fmt"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A Summary counts what a backup holds.
type Summary struct {
	Sessions, Tenants int
	// Damage has a line for each session or tenant that was damaged in the source.
	Damage []string
}

// Add counts a record.
func (s *Summary) Add(record *storagev1.BackupRecord) {
	switch damage := record.GetDamage(); {
	case record.GetSession() != nil:
		s.Sessions++
	case record.GetTenant() != nil:
		s.Tenants++
	case damage != nil:
		subject, outcome := fmt.Sprintf("tenant %q", damage.GetTenant()), "was copied with its damage"
		if damage.GetSession() != "" {
			subject = fmt.Sprintf("session %q of %s", damage.GetSession(), subject)
		}
		if damage.GetOmitted() {
			outcome = "was left out"
		}
		s.Damage = append(s.Damage, fmt.Sprintf("%s %s: %s", subject, outcome, damage.GetCause()))
	}
}
