package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// A plan returns these to end a commit with no write.
var (
	errUnchanged  = errors.New("there is nothing to write")
	errNeedsState = errors.New("the write needs the state of a parked session")
)

// PutSeat stores the seat that decide returns, and returns it with the session that has it.
// The head changes, so that every replica notices, but the revision does not.
//
// decide may be given a parked session's snapshot, which has no State. If the seat that it returns
// then gains a character, or has characters and gains a person, the session is woken and decide is
// called again.
func (l *Ledger) PutSeat(ctx context.Context, key store.Key, decide func(*Snapshot) (*storagev1.Seat, error)) (seat *storagev1.Seat, last *Snapshot, err error) {
	err = l.commitSeats(ctx, key, AbandonGrace, func(now *Snapshot) (_ *Snapshot, write store.Write, err error) {
		last = now
		if seat, err = decide(now); err != nil {
			return nil, write, err
		}
		old := now.Seats[seat.GetId()]
		if seat.EqualVT(old) {
			return nil, write, errUnchanged
		} else if !now.IsWhole() && needsState(old, seat) {
			return nil, write, errNeedsState
		}
		write.Urgent = old != nil && isRestriction(old, seat)
		last = now.edited()
		last.setSeat(seat.GetId(), seat, &write)
		return last, write, nil
	})
	if err != nil {
		return nil, nil, err
	}
	return seat, last, nil
}

// needsState reports whether a seat's edit needs the session's State, because the stored summary may
// not cover its characters: it gains a character, or has characters and its person changes.
func needsState(old, seat *storagev1.Seat) bool {
	return slices.ContainsFunc(seat.GetCharacterIds(), func(id string) bool {
		return seat.GetUserId() != old.GetUserId() || !slices.Contains(old.GetCharacterIds(), id)
	})
}

// isRestriction reports whether a full store should accept an edit: it demotes the seat, or
// adds nothing but an expiry. A promotion never counts, or a seat could grow by alternating the two.
func isRestriction(old, seat *storagev1.Seat) bool {
	if seat.GetRole() != old.GetRole() {
		return access.Outranks(old, seat)
	}
	grown := seat.CloneVT()
	grown.ExpireTime = old.GetExpireTime()
	return grown.SizeVT() <= old.SizeVT()
}

// RemoveSeat removes a seat, if it is there and check allows it. It does not wake a parked session.
// A person's session that this leaves unreachable is deleted after grace, or at once if that is 0.
func (l *Ledger) RemoveSeat(ctx context.Context, key store.Key, id string, grace time.Duration, check func(*Snapshot) error) error {
	return l.commitSeats(ctx, key, grace, func(now *Snapshot) (*Snapshot, store.Write, error) {
		write := store.Write{Urgent: true}
		if err := check(now); err != nil {
			return nil, write, err
		} else if now.Seats[id] == nil {
			return nil, write, errUnchanged
		}
		next := now.edited()
		next.setSeat(id, nil, &write)
		return next, write, nil
	})
}

// RemoveCreator erases the record of who created a session, if it has that person's hash.
// It does not wake a parked session.
func (l *Ledger) RemoveCreator(ctx context.Context, key store.Key, person string) error {
	return l.commitSeats(ctx, key, 0, func(now *Snapshot) (*Snapshot, store.Write, error) {
		if now.Creator().GetPerson() != person {
			return nil, store.Write{}, errUnchanged
		}
		next := now.edited()
		next.summary = now.summary.CloneVT()
		next.summary.Creator, next.summary.CreatedByPerson = nil, true
		return next, store.Write{Urgent: true}, nil
	})
}

// commitSeats is commit for a plan that changes only the seats and the summary, which stay in
// the store while a session is parked. If the plan leaves a person's session unreachable, it is
// deleted after grace, or at once if that is 0.
func (l *Ledger) commitSeats(ctx context.Context, key store.Key, grace time.Duration, decide plan) error {
	decideOrDelete := func(now *Snapshot) (*Snapshot, store.Write, error) {
		next, write, err := decide(now)
		if err != nil {
			return nil, write, err
		}
		if next.head.AbandonTime = next.abandonTime(); IsAbandoned(next.head) {
			if grace == 0 {
				return nil, write, nil
			}
			next.head.AbandonTime = timestamppb.New(time.Now().Add(grace))
		}
		write.KeepParked = true
		return next, write, nil
	}
	err := l.commitWith(ctx, key, l.Peek, decideOrDelete)
	if errors.Is(err, errNeedsState) {
		err = l.commit(ctx, key, decideOrDelete)
	}
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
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
		write.Remove = append(write.Remove, SeatField(id))
		return
	}
	seats[id] = seat
	if write.Put == nil {
		write.Put = map[string][]byte{}
	}
	write.Put[SeatField(id)] = codec.Encode(seat)
}
