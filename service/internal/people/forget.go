package people

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

// Forget removes a person's seats, and the record that they created a session. The ledger deletes a
// person's session that this leaves with no usable seat. A session that cannot be read fails the call
// after the others are done. Calling again finishes any work that is left.
func (d *Directory) Forget(ctx context.Context, tenant, userID string) error {
	var failure error
	for _, name := range []string{seatsIndex, createdIndex} {
		for found, err := range d.entries(ctx, indexOf(tenant, userID, name), "") {
			key := store.Key{Tenant: tenant, Session: found.Link.Session}
			switch {
			case err != nil:
				return err
			case found.damaged:
				err = store.ErrDamaged
			case name == seatsIndex:
				// A seat never passes from one person to another, so there is nothing to check.
				err = d.ledger.RemoveSeat(ctx, key, found.seat.GetId(), 0, func(*ledger.Snapshot) error { return nil })
			default:
				err = d.ledger.RemoveCreator(ctx, key, personHash(tenant, userID))
			}
			switch {
			case errors.Is(err, fault.ErrOverloaded): // OVERLOADED would tell the caller that nothing was done.
				return fmt.Errorf("%w: there is no room to finish", store.ErrUnavailable)
			case ledger.IsOutcomeUnknown(err):
				return err
			case !errors.Is(err, store.ErrNotFound):
				failure = cmp.Or(failure, err)
			}
		}
	}
	return failure
}
