package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// gamesListed is how many sessions the person has a seat in.
const gamesListed = 20

// myGames measures what the tenant's other sessions, and the size of a person's own, add
// to the cost of listing theirs. Each case has a Redis of its own.
func (b *bench) myGames(ctx context.Context, h *harness) error {
	cases := []struct{ sessions, characters int }{{100, partySize}, {100_000, partySize}, {100, 500}}
	services := make([]*server, len(cases))
	for i, c := range cases {
		services[i], _ = h.startOnRedis()
		if err := services[i].seatAmong(ctx, c.sessions, c.characters); err != nil {
			return err
		}
	}
	delays := make([][]float64, len(cases))
	for range b.rounds {
		// The cases take turns call by call, so that they share whatever else the machine does.
		took := make([][]time.Duration, len(cases))
		for end := time.Now().Add(b.length); time.Now().Before(end); {
			for i, service := range services {
				began := time.Now()
				if err := service.listGames(ctx); err != nil {
					return err
				}
				took[i] = append(took[i], time.Since(began))
			}
		}
		for i := range cases {
			delays[i] = append(delays[i], milliseconds(quantile(took[i], 0.5)))
		}
	}
	b.figures.add("myGamesP50Ms", "ms", delays[0]...)
	b.figures.add("myGamesAmong100000", "times that among 100", ratios(delays[1], delays[0])...)
	b.figures.add("myGamesWith500Characters", "times that with 6", ratios(delays[2], delays[0])...)
	return nil
}

// seatAmong creates sessions that each have one user. The sessions of the user "lister"
// are spread evenly among them, and have the given number of characters.
func (s *server) seatAmong(ctx context.Context, sessions, characters int) error {
	return inParallel(ctx, callers, func(ctx context.Context, caller int) error {
		for i := caller; i < sessions; i += callers {
			user, size := "user-"+strconv.Itoa(i), 1
			if i%(sessions/gamesListed) == 0 {
				user, size = "lister", characters
			}
			session := newSession("game-"+strconv.Itoa(i), size)
			if _, err := s.sessions.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: session}); err != nil {
				return err
			}
			seat := &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, UserId: user, CharacterIds: []string{session.GetCharacters()[0].GetId()}}
			if _, err := s.sessions.CreateSeat(ctx, &apiv1.CreateSeatRequest{SessionId: session.GetId(), Seat: seat}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *server) listGames(ctx context.Context) error {
	list, err := s.sessions.ListSessions(ctx, &apiv1.ListSessionsRequest{UserId: "lister"})
	if err == nil && len(list.GetSessions()) != gamesListed {
		return fmt.Errorf("the list has %d games, not %d", len(list.GetSessions()), gamesListed)
	}
	return err
}
