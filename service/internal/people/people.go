// Package people keeps two indexes for each person: the sessions in which they have a seat, and
// those that they created. It lists a person's games, and forgets a person.
//
// An index and a session are separate records, so they cannot change in one transaction. A link
// is therefore added before the commit that makes it true, and removed after the commit that
// makes it false. An index can hold stale links, and a reader checks each against its session.
package people

import (
	"context"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

// A Store keeps the indexes, and lists every session for Relink.
type Store interface {
	store.UserIndex
	store.Lister
}

// A Directory is the indexes of all people. It is safe for concurrent use.
type Directory struct {
	store  Store
	ledger *ledger.Ledger
}

// New returns a directory that follows a ledger's writes. Call it before the ledger is used.
func New(indexes Store, sessions *ledger.Ledger) *Directory {
	d := &Directory{store: indexes, ledger: sessions}
	sessions.SetIndexHook(d.updateLinks)
	return d
}

// NewHost returns what a session records of the person who creates it.
func NewHost(tenant, userID string) *ledger.Host {
	return &ledger.Host{
		Seat:    &storagev1.Seat{Id: ids.New(), Role: int32(apiv1.Role_ROLE_DIRECTOR), UserId: userID, LinkStamp: newStamp()},
		Creator: &storagev1.Creator{Person: personHash(tenant, userID), LinkStamp: newStamp()},
	}
}

// PutSeat is [ledger.Ledger.PutSeat], and gives a seat that becomes a person's the stamp of its link.
func (d *Directory) PutSeat(ctx context.Context, key store.Key, decide func(*ledger.Snapshot) (*storagev1.Seat, error)) (*storagev1.Seat, *ledger.Snapshot, error) {
	return d.ledger.PutSeat(ctx, key, func(now *ledger.Snapshot) (*storagev1.Seat, error) {
		seat, err := decide(now)
		if seat.GetUserId() != "" && seat.GetLinkStamp() == "" {
			seat.LinkStamp = newStamp()
		}
		return seat, err
	})
}
