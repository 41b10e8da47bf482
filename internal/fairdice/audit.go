package fairdice

import (
	"encoding/hex"
	"fmt"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A Report counts a log's rolls. Each is in exactly one of the counts.
type Report struct {
	// Matched rolls equal the rolls that their revealed secret generates.
	Matched int
	// Mismatched rolls differ from those, or their secret does not match its commitment.
	Mismatched int
	// Entered rolls were made with real dice and typed in, so they cannot be verified.
	Entered int
	// Unrevealed rolls cannot be verified until the current secret is revealed.
	Unrevealed int
	// Stranded rolls can never be verified: the session was imported before their secret was revealed,
	// and an export does not include the secret.
	Stranded int
	// Faults has a sentence for each roll, secret or commitment that is wrong.
	Faults []string
}

// An Audit checks a session's log, one change at a time. It holds only the
// rolls since the last reveal.
type Audit struct {
	report     Report
	revision   int32    // of the last change
	commitment string   // the current one, or empty until the log shows one
	unseen     []string // the noted commitments that the log has not shown
	unverified []rolledChange
}

// A rolledChange is the rolls that share one stream of dice, in order.
type rolledChange struct {
	revision  int32
	requestID string
	rolls     []roll
}

// NewAudit begins an audit. The log must show each noted commitment: one that a
// player wrote down at the time proves that the log was not made up later.
func NewAudit(noted ...string) *Audit {
	return &Audit{revision: 1, unseen: slices.Clone(noted)}
}

// Add checks the log's next change. An exported log starts at revision 1, and the API's list of
// changes at revision 2.
func (a *Audit) Add(change *gamev1.Change) {
	previous := a.revision
	a.revision = change.GetRevision()
	if a.revision != previous+1 && (a.revision != 1 || previous != 1) {
		a.fault(a.revision, "it follows revision %d, so the log is not whole", previous)
	}

	var rolls []roll
	for _, event := range change.GetEvents() {
		for _, r := range rollsIn(event.ProtoReflect(), event.GetSubject().GetName()) {
			if r.entered {
				a.report.Entered++
			} else {
				rolls = append(rolls, r)
			}
		}
		switch {
		case event.GetDiceRevealed() != nil:
			a.reveal(event.GetDiceRevealed())
		case event.GetSessionImported() != nil:
			a.report.Stranded += a.countUnverified()
			a.unverified = nil
			a.renew("import", event.GetSessionImported().GetNextCommitment())
		}
	}
	if len(rolls) > 0 {
		a.unverified = append(a.unverified, rolledChange{a.revision, change.GetRequestId(), rolls})
	}
	if settings := change.GetSettings(); settings != nil {
		a.Show(settings.GetDiceCommitment())
	}
}

// Show records the commitment that the session shows after the last change added. It is a fault if
// the commitment changed without a reveal or an import.
func (a *Audit) Show(commitment string) {
	if a.commitment != "" && commitment != a.commitment {
		a.fault(a.revision, "the commitment changes from %.64q to %.64q with no reveal", a.commitment, commitment)
	}
	if commitment != "" {
		a.commit(commitment)
	}
}

// Report returns what the audit has found so far.
func (a *Audit) Report() Report {
	report := a.report
	report.Unrevealed = a.countUnverified()
	report.Faults = slices.Clone(report.Faults)
	for _, commitment := range a.unseen {
		report.Faults = append(report.Faults, fmt.Sprintf("the log never shows the commitment %q", commitment))
	}
	return report
}

func (a *Audit) reveal(revealed *gamev1.DiceRevealed) {
	if a.commitment == "" {
		a.commit(revealed.GetCommitment())
	}
	secret, valid := parseSecret(revealed.GetSecret())
	if !valid || secret.Commitment() != a.commitment || revealed.GetCommitment() != a.commitment {
		a.fault(a.revision, "the secret revealed is not the one behind the commitment %.64q, so it proves none of its rolls", a.commitment)
		a.report.Mismatched += a.countUnverified()
	} else {
		for _, change := range a.unverified {
			a.check(change, secret.Dice(change.revision, change.requestID))
		}
	}
	a.unverified = nil
	a.renew("reveal", revealed.GetNextCommitment())
}

func (a *Audit) renew(by, next string) {
	if next == "" || next == a.commitment {
		a.fault(a.revision, "the %s commits to no new secret", by)
	}
	a.commit(next)
}

func (a *Audit) check(change rolledChange, dice *Dice) {
	for _, r := range change.rolls {
		if fault := r.check(dice); fault != "" {
			a.fault(change.revision, "%s", fault)
			a.report.Mismatched++
		} else {
			a.report.Matched++
		}
	}
}

func (a *Audit) commit(commitment string) {
	a.commitment = commitment
	a.unseen = slices.DeleteFunc(a.unseen, func(noted string) bool { return noted == commitment })
}

func (a *Audit) countUnverified() (rolls int) {
	for _, change := range a.unverified {
		rolls += len(change.rolls)
	}
	return rolls
}

func (a *Audit) fault(revision int32, format string, args ...any) {
	a.report.Faults = append(a.report.Faults, fmt.Sprintf("revision %d: %s", revision, fmt.Sprintf(format, args...)))
}

func parseSecret(text string) (Secret, bool) {
	decoded, err := hex.DecodeString(text)
	if err != nil || len(decoded) != len(Secret{}) {
		return Secret{}, false
	}
	return Secret(decoded), true
}
