package ledger

import (
	"context"
	"errors"
	"maps"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// These end a plan that has nothing to write, or must not write yet.
var (
	errUnchanged = errors.New("it is so already")
	errUnlinked  = errors.New("the seat is not in its person's index")
)

// PutSeat stores the seat that decide gives, and returns it with the session that has it.
// The head changes, so that every replica notices, but the revision does not. Whenever
// decide gives a seat to a person, it must be the same seat and person.
func (l *Ledger) PutSeat(ctx context.Context, key store.Key, decide func(*Snapshot) (*storagev1.Seat, error)) (*storagev1.Seat, *Snapshot, error) {
	var seat, linked *storagev1.Seat
	var last *Snapshot
	put := func(now *Snapshot) (_ *Snapshot, write store.Write, err error) {
		last = now
		switch seat, err = decide(now); {
		case err != nil:
			return nil, write, err
		case seat.EqualVT(now.Seats[seat.GetId()]):
			return nil, write, errUnchanged
		case seat.GetUserId() != "" && seat.GetLinkStamp() == "":
			if seat.LinkStamp = linked.GetLinkStamp(); linked == nil {
				return nil, write, errUnlinked
			}
		}
		last = now.edited()
		last.setSeat(seat.GetId(), seat, &write)
		return last, write, nil
	}

	err := l.commit(ctx, key, put)
	if errors.Is(err, errUnlinked) {
		linked, seat.LinkStamp = seat, newStamp()
		if err := l.link(ctx, seatLink(key, linked)); err != nil {
			return nil, nil, err
		}
		// The outcome alone does not say: a refusal can follow a try that landed unheard.
		err = l.commit(ctx, key, put)
		if errors.Is(err, store.ErrNotFound) || !isUnanswered(err) && last.Seats[linked.GetId()].GetLinkStamp() != linked.GetLinkStamp() {
			l.unlink(ctx, seatLink(key, linked))
		}
	}
	if err != nil && !errors.Is(err, errUnchanged) {
		return nil, nil, err
	}
	return seat, last, nil
}

// RemoveSeat removes a seat, if it is there and check allows it.
func (l *Ledger) RemoveSeat(ctx context.Context, key store.Key, id string, check func(*Snapshot) error) error {
	var removed *storagev1.Seat
	err := l.commit(ctx, key, func(now *Snapshot) (*Snapshot, store.Write, error) {
		write := store.Write{Urgent: true}
		if err := check(now); err != nil {
			return nil, write, err
		} else if now.Seats[id] == nil {
			return nil, write, errUnchanged
		}
		removed = now.Seats[id]
		next := now.edited()
		next.setSeat(id, nil, &write)
		return next, write, nil
	})
	if err != nil && !errors.Is(err, errUnchanged) {
		return err
	}
	if removed.GetUserId() != "" {
		l.unlink(ctx, seatLink(key, removed))
	}
	return nil
}

// edited returns a copy, at the same revision, for a write that adds no entry.
func (s *Snapshot) edited() *Snapshot {
	next := *s
	next.head = s.head.CloneVT()
	return &next
}

// setSeat changes or, with nil, removes a seat of a snapshot that is not yet shared, and
// adds that to its write.
func (s *Snapshot) setSeat(id string, seat *storagev1.Seat, write *store.Write) {
	s.size = max(0, s.size+seat.SizeVT()-s.Seats[id].SizeVT())
	seats := make(map[string]*storagev1.Seat, len(s.Seats)+1)
	maps.Copy(seats, s.Seats)
	s.Seats = seats
	if seat == nil {
		delete(seats, id)
		write.Remove = append(write.Remove, seatPrefix+id)
		return
	}
	seats[id] = seat
	if write.Put == nil {
		write.Put = map[string][]byte{}
	}
	write.Put[seatPrefix+id] = codec.Encode(seat)
}
