package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fairdice"
)

const (
	inesWhispers = `narrate {"characterId": "ines", "text": "Psst", "whisper": {"characterIds": ["bram"]}}`
	secretRoll   = `resolveQuickAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6", "secret": true}`
	openRoll     = `resolveQuickAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6"}`
)

func whisperLine(speaker, text string, to ...string) string {
	ids := strings.ReplaceAll(fmt.Sprintf("%q", to), " ", ",")
	return fmt.Sprintf(`narrate {"characterId": %q, "text": %q, "whisper": {"characterIds": %s}}`, speaker, text, ids)
}

// isEmpty fails unless a change says only that a revision was made.
func isEmpty(t testing.TB, what string, change *gamev1.Change) {
	t.Helper()
	same(t, what, change, &gamev1.Change{Revision: change.GetRevision(), Cursor: change.GetCursor(), Time: change.GetTime()})
}

func (c caller) latest() *gamev1.Change {
	c.t.Helper()
	return must[*apiv1.ListChangesResponse](c, &apiv1.ListChangesRequest{NewestFirst: true, PageSize: 1}).GetChanges()[0]
}

// reseat replaces a seat's role and characters.
func (c caller) reseat(seat caller, role apiv1.Role, characterIDs ...string) {
	c.t.Helper()
	request := parse[apiv1.UpdateSeatRequest](`{"updateMask": "role,characterIds"}`)
	request.SeatId, request.Seat = seat.seatID, &apiv1.Seat{Role: role, CharacterIds: characterIDs}
	must[*apiv1.UpdateSeatResponse](c, request)
}

func TestAWhisperReachesOnlyItsListeners(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		seats := map[string]caller{
			"director": owner.director(), "ines": owner.player("ines"), "ines too": owner.player("ines"), "bram": owner.player("bram"),
			"adversaries": owner.player("reeve", "lurker"), "nobody": owner.player(), "spectator": owner.seat(apiv1.Role_ROLE_SPECTATOR, "ines", "bram"),
		}
		news := map[string]func() *apiv1.WatchSessionResponse{}
		for name, seat := range seats {
			news[name] = seat.on(second).watching().news
		}
		for i, c := range []struct {
			sender  caller
			line    string
			hearers []string
		}{
			{seats["ines"], inesWhispers, []string{"ines", "ines too", "bram"}},
			{seats["ines"], whisperLine("ines", "Psst"), []string{"ines", "ines too"}},
			{seats["director"], whisperLine("", "Psst", "bram", "reeve", "lurker"), []string{"bram"}},
			{owner, whisperLine("", "Psst"), nil},
			{owner, whisperLine("lurker", "Psst", "bram"), []string{"bram"}},
			{owner, whisperLine("reeve", "Psst"), nil},
			{seats["nobody"], `narrate {"aside": true, "text": "Psst", "whisper": {}}`, []string{"nobody"}},
			{seats["nobody"], `narrate {"aside": true, "text": "Psst", "whisper": {"characterIds": ["bram"]}}`, []string{"nobody", "bram"}},
			{seats["director"], batch(whisperLine("", "Psst", "bram"), `tickCounter {"counterId": "doom"}`, secretRoll), []string{"bram"}},
		} {
			id := fmt.Sprint("request ", i)
			answer := c.sender.do(c.line, requestID(id))
			has(t, "the sender's response", heard(answer, nil), "Psst")
			same(t, "the sender's replay", c.sender.on(second).do(c.line, requestID(id)), answer)
			for name, seat := range seats {
				what, change := fmt.Sprint(name, "'s change of ", c.line), news[name]().GetChange()
				same(t, what+" in the log", seat.latest(), change)
				if name != "director" && !slices.Contains(c.hearers, name) {
					isEmpty(t, what, change)
					continue
				}
				has(t, what, summaries(change)[0], "Psst")
				equal(t, "the ids of "+what, []string{change.GetSeatId(), change.GetRequestId()}, []string{c.sender.seatID, id})
				if name != "director" {
					lacks(t, what, heard(change, nil), "lurker", "Lurker", "doom", "Sling")
				}
			}
		}
	})
}

func TestAHiddenSpeakersWhisperLooksLikeTheDirectors(t *testing.T) {
	t.Parallel()
	owner := overREST.onFile(t).open(mill())
	bram := owner.player("bram")
	plain := owner.toldOf(bram, whisperLine("", "Psst", "bram", "reeve")).GetEvents()
	equal(t, "the list", plain[0].GetNarrated().GetWhisper().GetCharacterIds(), []string{"bram", "reeve"})
	equal(t, "the events", owner.toldOf(bram, whisperLine("lurker", "Psst", "bram", "lurker", "reeve")).GetEvents(), plain)

	// A later command of the batch hides the speaker, who is also listed.
	hidden := owner.toldOf(bram, batch(whisperLine("reeve", "Psst", "bram", "reeve"), hideReeve)).GetEvents()
	equal(t, "the summary", hidden[0].GetSummary(), "Director, whispering to Bram: Psst.")
	lacks(t, "the event", heard(hidden[0], nil), "reeve")
}

func TestASeatHearsTheWhispersOfWhoItPlaysWhenItReads(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		seat := owner.player("ines")
		seat.do(whisperLine("ines", "Sent"))
		owner.do(whisperLine("", "ToInes", "ines"))
		owner.do(whisperLine("", "ToReeve", "reeve"))
		owner.do(whisperLine("bram", "ByBram"))
		hears := func(c caller, want string) {
			t.Helper()
			var words string
			for _, change := range c.log() {
				words += whispered(change)
			}
			equal(t, "the whispers in the log", strings.Fields(words), strings.Fields(want))
		}
		hears(seat, "Sent ToInes")
		watch := seat.watching()
		owner.reseat(seat, apiv1.Role_ROLE_PLAYER, "bram", "reeve")
		hears(seat, "Sent ByBram")
		owner.do(whisperLine("", "Later", "ines"))
		isEmpty(t, "an open stream's change", watch.news().GetChange())

		owner.do(reeveJoins)
		hears(seat, "Sent ToReeve ByBram")
		owner.do(hideReeve)
		hears(seat, "Sent ByBram")
		owner.reseat(seat, apiv1.Role_ROLE_SPECTATOR, "bram")
		hears(seat, "Sent")

		moved := owner.in("moved")
		moved.restore(owner.export())
		hears(moved.player("ines"), "Sent ToInes Later")
		hears(moved.spectator(), "")
		owner.do(`copySession {"copy": {"id": "copied"}}`)
		hears(owner.in("copied"), "")
	})
}

func TestWhatAPlayerMayWhisper(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		hidden, unknown := player.refused(notFound, whisperLine("ines", "Psst", "lurker")), player.refused(notFound, whisperLine("ines", "Psst", "nobody"))
		equal(t, "the refusal of a hidden id", strings.ReplaceAll(hidden.Message(), "lurker", "nobody"), unknown.Message())
		player.refused(notFound, whisperLine("ines", "Psst", "gate"))
		player.refused(denied, whisperLine("", "Psst", "bram"))
		player.refused(denied, whisperLine("bram", "Psst"))
		player.refused(denied, `narrate {"characterId": "bram", "aside": true, "text": "Psst"}`)
		player.refused(invalid, `narrate {"characterId": "ines", "aside": true, "text": "Psst"}`)
		player.refused(denied, secretRoll)
		player.refused(denied, batch(inesWhispers, secretRoll))
		player.do(whisperLine("ines", "Psst", "reeve"))

		const aside = `narrate {"aside": true, "text": "Pizza?"}`
		spectator := owner.spectator()
		spectator.refused(denied, aside)
		change := player.toldOf(spectator, aside)
		equal(t, "an aside", []string{summaries(change)[0], change.GetSeatId()}, []string{"Out of character: Pizza?", player.seatID})
	})
}

func TestRepeatingARequestIDConfirmsNoGuessAtAWhisper(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		sender, guesser, listener := owner.player(), owner.player(), owner.player("bram")
		const aside = `narrate {"aside": true, "text": "Yes", "whisper": {"characterIds": ["bram", "reeve"]}}`
		lines := []string{aside, batch(`narrate {"aside": true, "text": "Well"}`, aside)}
		for _, line := range lines {
			sender.do(line, requestID(fmt.Sprint(len(line))))
			same(t, "a listener's replay", changeIn(listener.do(line, requestID(fmt.Sprint(len(line))))), listener.latest())
		}
		for _, want := range []string{"REQUEST_ID_REUSED", notFound} {
			for _, line := range lines {
				id := requestID(fmt.Sprint(len(line)))
				right, wrong := guesser.refused(want, line, id), guesser.refused(want, strings.Replace(line, "Yes", "No", 1), id)
				same(t, "the refusal of a right guess", right.Proto(), wrong.Proto())
			}
			owner.do(hideReeve)
		}
	})
}

func TestABatchShowsNoTraceOfItsWhispers(t *testing.T) {
	t.Parallel()
	owner := overREST.onFile(t).open(mill())
	spectator, bram := owner.spectator(), owner.player("bram")
	const rain, wind = `narrate {"text": "Rain"}`, `narrate {"text": "Wind"}`
	for mixed, plain := range map[string]string{
		batch(inesWhispers, rain):                     rain,
		batch(rain, inesWhispers, wind, secretRoll):   batch(rain, wind),
		batch(inesWhispers, rain, inesWhispers, wind): batch(rain, wind),
	} {
		equal(t, "the events of "+mixed, owner.toldOf(spectator, mixed).GetEvents(), owner.toldOf(spectator, plain).GetEvents())
	}

	// Each of two streams gets its own whisper of one change.
	bramWatch, inesWatch := bram.watching(), owner.player("ines").watching()
	owner.do(batch(whisperLine("", "Left", "ines"), whisperLine("", "Right", "bram"), inesHurt))
	equal(t, "the whispers", whispered(inesWatch.news().GetChange())+whispered(bramWatch.news().GetChange()), "Left\nRight\n")
	lacks(t, "its undo", heard(owner.toldOf(spectator, `undo`), nil), "Left", "Right", "whisper")
}

func TestASecretRollLeavesNoTraceAndSpoilsNoAudit(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		director, player := owner.director(), owner.player("ines")
		before := heard(player.do(`listOptions `+ines), nil)
		has(t, "the response", heard(director.do(secretRoll, requestID("secret")), nil), "Ines makes a secret roll with Sling")
		isEmpty(t, "the player's change", player.latest())
		equal(t, "the options", heard(player.do(`listOptions `+ines), nil), before)
		player.refused(denied, secretRoll, requestID("secret"))
		player.refused("REQUEST_ID_REUSED", openRoll, requestID("secret"))
		lacks(t, "its undo", heard(director.toldOf(player, `undo`), nil), "Ines", "Sling", "roll")

		// The open roll's dice depend on the request id, which must stay although the whisper goes.
		director.do(batch(whisperLine("", "Psst"), openRoll), requestID("mixed"))
		director.do(batch(inesHurt, secretRoll), requestID("hurt"))
		director.do(`revealDice`)
		for matched, reader := range map[int]caller{1: player, 3: director} {
			audit := fairdice.NewAudit()
			for _, change := range reader.log() {
				audit.Add(change)
			}
			equal(t, "the audit", audit.Report(), fairdice.Report{Matched: matched})
		}
	})
}

// mayHear implements P1 for a player's seat, independently of the server's code.
func mayHear(now *gamev1.Session, seatID string, holds []string, change *gamev1.Change, event *gamev1.Event) bool {
	party := append([]string{event.GetSubject().GetId()}, event.GetNarrated().GetWhisper().GetCharacterIds()...)
	return change.GetSeatId() == seatID || slices.ContainsFunc(now.GetCharacters(), func(c *gamev1.Character) bool {
		return slices.Contains(party, c.GetId()) && slices.Contains(holds, c.GetId()) && !c.GetHidden() &&
			(c.GetAlly() || c.GetKind() == gamev1.CharacterKind_CHARACTER_KIND_PLAYER)
	})
}

func TestEachSeatOfARandomGameHearsItsOwnWhispers(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		var told, kept int
		playGames(t, over.onFile(t), 2, func(t *testing.T, g *randomGame) {
			anyID := func() string { return pick(g, g.now.GetCharacters()).GetId() }
			seats, holds := []caller{g.owner.player(), g.owner.player(), g.owner.player()}, make([][]string, 3)
			var news []func() *apiv1.WatchSessionResponse
			for _, seat := range seats {
				news = append(news, seat.watching().news)
			}
			check := func(i int, whole, got *gamev1.Change) {
				t.Helper()
				var want string
				for _, event := range whole.GetEvents() {
					switch said := event.GetNarrated(); {
					case said.GetWhisper() == nil:
					case mayHear(g.now, seats[i].seatID, holds[i], whole, event):
						want, told = want+said.GetText()+"\n", told+1
					default:
						lacks(t, "a change", heard(got, nil), said.GetText())
						kept++
					}
				}
				equal(t, "the whispers heard", whispered(got), want)
			}
			for turn := range 60 {
				i, text := g.rand.IntN(len(seats)), fmt.Sprintf("Hush-%dx", turn)
				if turn%4 == 0 {
					holds[i] = []string{anyID(), anyID()}
					g.owner.reseat(seats[i], apiv1.Role_ROLE_PLAYER, holds[i]...)
				}
				sender, request := g.owner, requestFor(pick(g, []*gamev1.Command{g.command(), g.visibilityChange()}))
				switch turn % 3 {
				case 1:
					request = requestOf(batch(whisperLine(anyID(), text, anyID()), whisperLine("", "Also"+fmt.Sprint(turn, "x"), anyID())))
				case 2:
					sender, request = seats[i], requestOf(fmt.Sprintf(`narrate {"aside": true, "text": %q, "whisper": {"characterIds": [%q]}}`, text, anyID()))
				}
				if _, err := sender.call(request); err != nil {
					continue
				}
				g.refresh()
				whole := g.owner.latest()
				for i := range seats {
					check(i, whole, news[i]().GetChange())
				}
			}
			whole := g.owner.log()
			for i, seat := range seats {
				for j, change := range seat.log() {
					check(i, whole[j], change)
				}
			}
		})
		if told < 30 || kept < 30 {
			t.Errorf("%d whispers were heard and %d withheld, which proves too little", told, kept)
		}
	})
}
