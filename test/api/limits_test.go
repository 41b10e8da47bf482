package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service"
)

// list joins n items, each with its number in place of every #.
func list(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

// A sizedValue returns a value of size n, to replace the @ in a line.
type sizedValue func(n int) string

func items(item string) sizedValue { return func(n int) string { return list(n, item) } }
func runes(n int) string           { return strings.Repeat("🎲", n) }
func digits(n int) string          { return fmt.Sprint(n) }

func sheet(fields string) string { return `createCharacter {"character": {` + fields + `}}` }
func scene(fields string) string { return `startScene {` + fields + `}` }

const benefit = `"benefits": [{"name": "B", "kind": "BENEFIT_KIND_NARRATIVE"}]`

func TestEachLimitIsAcceptedAndOneMoreIsRefusedByName(t *testing.T) {
	limits := []struct {
		name  string // what the refusal must mention, besides the figure
		limit int
		line  string
		fill  sizedValue
	}{
		{"characters", 500, `createSession {"session": {"characters": [@]}}`, items(`{}`)},
		{"obstacles", 200, scene(`"obstacles": [@]`), items(`{}`)},
		{"obstacles", 200, `updateScene {"scene": {"obstacles": [@]}}`, items(`{}`)},
		{"counters", 200, scene(`"counters": [@]`), items(`{"size": 1}`)},
		{"worldEvents", 200, scene(`"worldEvents": [@]`), items(`{}`)},
		{"skillSets", 50, sheet(`"skillSets": [@]`), items(`{"name": "S#", "die": "DIE_D4"}`)},
		{"specializations", 50, sheet(`"skillSets": [{"name": "S", "die": "DIE_D4", "specializations": [@]}]`), items(`{"name": "P#", "die": "DIE_D8"}`)},
		{"specializations", 50, sheet(`"skillSets": [@]`), func(n int) string {
			return list(2, `{"name": "S#", "die": "DIE_D4", "specializations": [`+list(n/2, `{"name": "P#", "die": "DIE_D8"}`)+`]}`) +
				`, {"name": "T", "die": "DIE_D4", "specializations": [` + list(n%2, `{"name": "Q", "die": "DIE_D8"}`) + `]}`
		}},
		{"boosts", 50, sheet(`"boosts": [@]`), items(`{"name": "B#", ` + benefit + `}`)},
		{"benefits", 10, sheet(`"boosts": [{"name": "B", "benefits": [@]}]`), items(`{"name": "B#", "kind": "BENEFIT_KIND_NARRATIVE"}`)},
		{"conditions", 100, sheet(`"conditions": [@]`), items(`{"name": "C#", "severity": 1}`)},
		{"resources", 100, sheet(`"resources": [@]`), items(`{"name": "R#"}`)},
		{"backstoryHooks", 100, sheet(`"backstoryHooks": [@]`), items(`"H#"`)},
		{"backstoryHooks", 100, `updateCharacter {"characterId": "ines", "character": {"backstoryHooks": [@]}}`, items(`"H#"`)},
		{"metadata", 20, sheet(`"metadata": {@}`), items(`"k#": ""`)},
		{"metadata", 20, `createSession {"session": {"metadata": {@}}}`, items(`"k#": ""`)},
		{"metadata", 20, `updateSession {"session": {"metadata": {@}}}`, items(`"k#": ""`)},
		{"commands", 1000, `evaluate {"commands": [@]}`, items(`{"endScene": {}}`)},

		{"name", 200, `createSession {"session": {"name": "@"}}`, runes},
		{"name", 200, `updateSession {"session": {"name": "@"}}`, runes},
		{"name", 200, `createSeat {"seat": {"role": "ROLE_PLAYER", "name": "@"}}`, runes},
		{"name", 200, sheet(`"name": "@"`), runes},
		{"name", 200, scene(`"name": "@"`), runes},
		{"condition", 200, sling(d6 + `, "stakes": {"onFailure": {"condition": "@"}}`), runes},
		{"metadata", 200, sheet(`"metadata": {"@": ""}`), runes},
		{"requestId", 200, `createSession {"requestId": "@"}`, runes},
		{"requestId", 200, `updateScene {"requestId": "@"}`, runes},
		{"metadata", 4000, sheet(`"metadata": {"k": "@"}`), runes},
		{"text", 4000, scene(`"worldEvents": [{"text": "@"}]`), runes},
		{"intention", 4000, `declareIntention {"characterId": "ines", "intention": "@"}`, runes},
		{"narration", 4000, `advanceRound {"narration": "@"}`, runes},

		{"grit", 10_000, sheet(`"grit": @`), digits},
		{"maxStress", 10_000, sheet(`"maxStress": @`), digits},
		{"units", 10_000, sheet(`"resources": [{"name": "R", "units": @}]`), digits},
		{"cooldownRounds", 10_000, sheet(`"boosts": [{"name": "B", "cooldownRounds": @, ` + benefit + `}]`), digits},
		{"size", 10_000, scene(`"counters": [{"size": @}]`), digits},
		{"round", 10_000, scene(`"worldEvents": [{"round": @}]`), digits},
		{"stress", 10_000, `applyHarm {"characterId": "ines", "stress": @}`, digits},
		{"severity", 10_000, `applyHarm {"characterId": "ines", "condition": {"name": "Cut", "severity": @}}`, digits},
		{"amount", 10_000, `tickCounter {"counterId": "dawn", "amount": -@}`, digits},
		{"shifts", 10_000, `getOdds {"abilityDie": "DIE_D8", "difficulty": "DIE_D6", "shifts": @}`, digits},
	}
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		for _, l := range limits {
			owner := s.open(mill())
			owner.refusedPast(strings.Replace(l.line, "@", l.fill(l.limit+1), 1), l.name, fmt.Sprint(l.limit))
			equal(t, "the revision after a refusal", owner.get().GetRevision(), 1)
			owner.do(strings.Replace(l.line, "@", l.fill(l.limit), 1))
		}
	})
}

// refusedPast makes a call that must fail with LIMIT_EXCEEDED, with a message that has all of the
// words.
func (c caller) refusedPast(line string, words ...string) {
	c.t.Helper()
	said := strings.ReplaceAll(c.refused(pastLimit, line).Message(), ",", "")
	for _, word := range words {
		if !strings.Contains(said, word) {
			c.t.Errorf("%.100s: %.300q does not mention %q", line, said, word)
		}
	}
}

func TestLimitsThatAreReachedStepByStep(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		owner := s.open(parse[gamev1.Session](`{"characters": [{"id": "ines", "grit": 10000, "conditions": [` +
			list(99, `{"name": "C#", "severity": 9999}`) + `]}, ` + list(498, `{}`) + `],
			"scene": {"obstacles": [` + list(199, `{}`) + `], "worldEvents": [` + list(2, `{"id": "e#", "obstacles": [{}]}`) + `]}}`))

		owner.do(sheet(``))
		owner.refusedPast(sheet(``), "500 characters")
		owner.do(`fireEvent {"eventId": "e0"}`)
		owner.refusedPast(`fireEvent {"eventId": "e1"}`, "200 obstacles")
		owner.do(`applyHarm {"characterId": "ines", "condition": {"name": "Last", "severity": 1}}`)
		owner.refusedPast(`applyHarm {"characterId": "ines", "condition": {"name": "One more", "severity": 1}}`, "100 conditions")

		owner.do(`applyHarm {"characterId": "ines", "condition": {"name": "C0", "severity": 10000}}`)
		owner.do(`awardGrit {"characterId": "ines", "reason": "GRIT_REASON_INSPIRATION"}`)
		equal(t, "severity", owner.character("ines").GetConditions()[0].GetSeverity(), 10_000)
		equal(t, "grit", owner.character("ines").GetGrit(), 10_000)

		const addSeat = `createSeat {"seat": {"role": "ROLE_SPECTATOR"}}`
		owner = s.open(mill())
		seat := owner.spectator()
		_, reasons := together(200, owner, s, s, func(_ int, c caller) (proto.Message, error) { return c.try(addSeat) })
		equal(t, "200 more seats at once", reasons, append([]string{pastLimit}, slices.Repeat([]string{accepted}, 199)...))
		owner.refusedPast(addSeat, "200 seats")
		owner.deleteSeat(seat)
		owner.do(addSeat)
	})
}

// heavy is a character of about 80 KB.
func heavy(id string) *gamev1.Character {
	return parse[gamev1.Character](`{"id": "` + id + `", "metadata": {` + list(20, `"k#": "`+strings.Repeat("x", 4000)+`"`) + `}}`)
}

func TestASessionAtItsSizeLimitIsStillPlayedTrimmedAndDeleted(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		for i := range 26 {
			must[proto.Message](owner, &apiv1.CreateCharacterRequest{Character: heavy(fmt.Sprint("heavy", i))})
		}
		// Ever smaller characters fill it to within a few bytes.
		for size := 4000; size > 0; {
			if _, err := owner.try(sheet(`"metadata": {"k": "` + strings.Repeat("x", size) + `"}`)); err != nil {
				equal(t, "the refusal", reasonOf(err), pastLimit)
				size /= 2
			}
		}
		owner.refusedPast(sheet(`"name": "`+runes(20)+`"`), "2 MiB")
		if size := owner.get().SizeVT(); size < 2<<20-1000 || size > 2<<20+1000 {
			t.Errorf("a full session has %d bytes, want 2 MiB", size)
		}

		player := owner.player("ines")
		player.do(`listOptions ` + ines)
		player.do(inesAims)
		player.do(sling(d8 + `, "targetIds": ["reeve"], "stakes": {"onSuccess": {"condition": "Cut"}, "onFailure": {"condition": "Cut"}}`))
		player.do(`rerollAction ` + ines)
		for _, line := range []string{`undo`, `advanceRound`, `revealDice`, `fireEvent {"eventId": "pounce"}`, `endScene`} {
			owner.do(line)
		}
		same(t, "what a stream opens with", player.watching().held, player.get())

		// Downtime for all is a change as large as the session. No page may outgrow a gRPC client's 4 MiB.
		everyone := `applyRest {"kind": "REST_KIND_DOWNTIME", "characters": [` + list(26, `{"characterId": "heavy#"}`) + `]}`
		for i := range 26 {
			owner.do(fmt.Sprintf(`applyHarm {"characterId": "heavy%d", "stress": 1}`, i))
		}
		owner.do(everyone)
		equal(t, "the log's length", int32(len(owner.log())), owner.get().GetRevision()-1)

		owner.do(`updateCharacter {"characterId": "heavy0", "character": {}, "updateMask": "metadata"}`)
		owner.do(`deleteCharacter {"characterId": "heavy1"}`)
		must[proto.Message](owner, &apiv1.CreateCharacterRequest{Character: heavy("again")})
		owner.do(`deleteSession`)
	})
}

func TestAnEvaluatesAnswerIsLimited(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		anyone := over.onFile(t).as(key)
		harms := func(n int) *apiv1.EvaluateRequest {
			request := parse[apiv1.EvaluateRequest](`{"commands": [` + list(n, `{"declareIntention": {"characterId": "big", "intention": "#"}}`) + `]}`)
			request.Session = &gamev1.Session{Characters: []*gamev1.Character{heavy("big")}}
			return request
		}
		if size := must[*apiv1.EvaluateResponse](anyone, harms(50)).SizeVT(); size < 4<<20-90_000 {
			t.Errorf("the answer has %d bytes, which is not near the limit", size)
		}
		for _, n := range []int{51, 1000} {
			_, err := anyone.call(harms(n))
			if reasonOf(err) != pastLimit || !strings.Contains(err.Error(), "4 MiB") {
				t.Errorf("%d commands: got %v, want the limit of 4 MiB", n, err)
			}
		}
	})
}

func TestAFullLogIsStillReadMovedAndDeleted(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.start(t, service.Config{MaxLogBytes: 8000})
		owner := s.open(mill())
		answer := owner.do(`fireEvent {"eventId": "pounce"}`, requestID("early"))
		for _, line := range []string{inesRoll, `updateScene`} { // the second makes the smallest entry
			for err := error(nil); err == nil; {
				_, err = owner.try(line)
			}
		}
		owner.refusedPast(inesRoll, "log", "8000")
		full := owner.get()

		equal(t, "the log's length", int32(len(owner.log())), full.GetRevision()-1)
		same(t, "a replay", owner.do(`fireEvent {"eventId": "pounce"}`, requestID("early")), answer)
		same(t, "a stream", owner.director().watching().held, full)

		// Each import adds an entry, which must not keep it from moving again.
		from := owner
		for i := range 4 {
			to := owner.in(fmt.Sprint("move", i))
			same(t, "the imported session", game(to.restore(from.export())), game(full))
			to.refusedPast(inesRoll, "log")
			from = to
		}
		smaller := over.start(t, service.Config{MaxLogBytes: 4000}).as(key).in("over")
		_, err := smaller.call(&apiv1.ImportSessionRequest{Chunk: owner.export()})
		equal(t, "an import past the limit", reasonOf(err), pastLimit)
		smaller.refused(noSession, `getSession`)

		owner.do(`deleteSession`)
		s.open(full).do(inesRoll)
	})
}
