package api

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/randomgame"
)

var moreGames = flag.Uint64("games", 1, "play this many times as many random games")

var undo = &gamev1.Command{Verb: &gamev1.Command_Undo{Undo: &gamev1.Undo{}}}

// A randomGame is a stored session, and a seeded source of commands for it.
type randomGame struct {
	owner     caller
	now       *gamev1.Session // as the owner last read it
	generator *randomgame.Generator
	rand      *rand.Rand
	seat      caller
	seatUses  int
}

// playGames runs a subtest for each of several seeds, which differ by transport. The server rolls
// most dice and all chances, so a seed does not repeat a game exactly.
func playGames(t *testing.T, s *server, games uint64, play func(*testing.T, *randomGame)) {
	playGamesWith(t, s, games**moreGames, randomgame.Options{}, play)
}

// playDeterministicGames is like playGames with every die entered, so that a game can be replayed.
func playDeterministicGames(t *testing.T, s *server, games uint64, play func(*testing.T, *randomGame)) {
	playGamesWith(t, s, games**moreGames, randomgame.Options{EnteredDice: true}, play)
}

func playGamesWith(t *testing.T, s *server, games uint64, options randomgame.Options, play func(*testing.T, *randomGame)) {
	for i := range games {
		seed := 2*i + map[transport]uint64{overREST: 1}[s.transport]
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := &randomGame{generator: randomgame.New(seed, options), rand: rand.New(rand.NewPCG(seed, 1))}
			g.owner = s.open(g.generator.Session()).under(t)
			g.refresh()
			play(t, g)
		})
	}
}

func (g *randomGame) refresh()                 { g.now = g.owner.get() }
func (g *randomGame) command() *gamev1.Command { return g.generator.Command(g.now) }

// play gives a command as the owner.
func (g *randomGame) play(command *gamev1.Command) (proto.Message, error) {
	reply, err := g.owner.call(requestFor(command))
	if err == nil {
		g.refresh()
	}
	return reply, err
}

// player returns a player's seat, and replaces it after ten uses to stay under the rate limit. It
// has every character, so it can act for whichever are player characters.
func (g *randomGame) player() caller {
	if g.seatUses%10 == 0 {
		g.seat = g.owner.player(idsOf(g.now.GetCharacters())...)
	}
	g.seatUses++
	return g.seat
}

// anyone returns either the owner or a new player's seat with every character. The seat's rate
// limit allows a burst of 100 calls.
func (g *randomGame) anyone() caller {
	if g.rand.IntN(2) == 0 {
		return g.owner.player(idsOf(g.now.GetCharacters())...)
	}
	return g.owner
}

func pick[T any](g *randomGame, choices []T) T { return choices[g.rand.IntN(len(choices))] }

// actorOf returns the one character that a command is for, if it has one.
func actorOf(command *gamev1.Command) string {
	if resting := command.GetApplyRest().GetCharacters(); len(resting) > 0 {
		return resting[0].GetCharacterId()
	}
	if body, ok := command.ProtoReflect().Get(verbOf(command)).Message().Interface().(interface{ GetCharacterId() string }); ok {
		return body.GetCharacterId()
	}
	return ""
}
