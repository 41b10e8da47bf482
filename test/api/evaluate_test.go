package api

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// after returns an EvaluateRequest that continues from a response, with a command for each line.
func after(last *apiv1.EvaluateResponse, lines ...string) *apiv1.EvaluateRequest {
	request := &apiv1.EvaluateRequest{Session: last.GetSession().CloneVT(), Memory: last.GetMemory()}
	for _, line := range lines {
		verb, body, _ := strings.Cut(line+" ", " ")
		if body == "" {
			body = "{}"
		}
		request.Commands = append(request.Commands, parse[gamev1.Command](`{"`+verb+`": `+body+`}`))
	}
	return request
}

func (c caller) evaluate(request *apiv1.EvaluateRequest) *apiv1.EvaluateResponse {
	c.t.Helper()
	return must[*apiv1.EvaluateResponse](c, request)
}

func atTheMill() *apiv1.EvaluateResponse { return &apiv1.EvaluateResponse{Session: mill()} }

func TestEvaluateStoresNothingAndNamesTheCommandItRefuses(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		anyone := over.onFile(t).as(key)
		equal(t, "the revision", anyone.evaluate(after(atTheMill(), inesRoll, inesHurt)).GetSession().GetRevision(), 3)
		equal(t, "the list of sessions", heard(anyone.try(`listSessions`)), "")

		for line, want := range map[string]string{
			`cancelBoost ` + ines: "NO_BOOST_WAITING", `concede {"characterId": "nobody"}`: notFound,
			`concede`: invalid, `undo`: invalid, `revealDice`: invalid, `createSession`: invalid,
		} {
			_, err := anyone.call(after(atTheMill(), inesRoll, line, inesRoll))
			if reasonOf(err) != want || !strings.Contains(err.Error(), "commands[1]."+strings.Fields(line)[0]) {
				t.Errorf("%s: got %v, want %s and the command's place", line, err, want)
			}
		}
		_, err := anyone.call(after(atTheMill(), `concede`))
		equal(t, "the field", detailOf[*errdetails.BadRequest](err).GetFieldViolations()[0].GetField(), "commands[0].concede.characterId")
		anyone.refused(invalid, `evaluate {"commands": [{}]}`)
	})
}

func TestEvaluatesDiceFollowItsSeed(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		anyone := over.onFile(t).as(key)
		rolls := func(seed *int64) (faces []int32) {
			request := after(atTheMill(), slices.Repeat([]string{inesRoll}, 30)...)
			request.Seed = seed
			for _, step := range anyone.evaluate(request).GetSteps() {
				faces = append(faces, step.GetResult().GetResolveAction().GetAbilityRolls()...)
			}
			return faces
		}
		seen := [][]int32{rolls(nil)}
		for _, seed := range []*int64{nil, new(int64(0)), new(int64(1)), new(int64(-1 << 63))} {
			faces := rolls(seed)
			if seed != nil {
				equal(t, "the same seed's dice", rolls(seed), faces)
			}
			if slices.ContainsFunc(seen, func(other []int32) bool { return slices.Equal(other, faces) }) {
				t.Errorf("two seeds gave the dice %v", faces)
			}
			seen = append(seen, faces)
		}
	})
}

func TestWhatChangedBetweenEvaluatesIsAnEdit(t *testing.T) {
	cases := []struct {
		name         string
		edit         func(*gamev1.Session)
		reroll, soak string
	}{
		{"nothing", func(*gamev1.Session) {}, accepted, accepted},
		{"the order of the characters", func(s *gamev1.Session) { slices.Reverse(s.Characters) }, accepted, accepted},
		{"output-only fields", func(s *gamev1.Session) {
			s.Revision, s.Scene.Round, s.Characters[1].TakenOut, s.Characters[1].Play = 99, 7, true, nil
		}, accepted, accepted},
		{"a bystander", func(s *gamev1.Session) { s.Characters[0].Stress = 4 }, accepted, accepted},
		{"the actor's name", func(s *gamev1.Session) { s.Characters[1].Name = "Inês" }, accepted, accepted},
		{"the actor's hooks", func(s *gamev1.Session) { s.Characters[1].BackstoryHooks = []string{"Owes the miller"} }, "NOTHING_TO_REROLL", accepted},
		{"the actor's stress", func(s *gamev1.Session) { s.Characters[1].Stress = 4 }, "NOTHING_TO_REROLL", "NOTHING_TO_SOAK"},
		{"the target, removed", func(s *gamev1.Session) { s.Characters = s.Characters[:3] }, "NOTHING_TO_REROLL", accepted},
		{"an invalid sheet", func(s *gamev1.Session) { s.Characters[1].Stress = 11 }, invalid, invalid},
		{"an order for free play", func(s *gamev1.Session) { s.Scene.TurnOrder = []string{"ines"} }, invalid, invalid},
	}
	eachTransport(t, func(t *testing.T, over transport) {
		anyone := over.onFile(t).as(key)
		missed := anyone.evaluate(after(atTheMill(),
			sling(`"targetIds": ["reeve"], "stakes": {"onFailure": {}}, "dice": {"ability": [1], "difficulty": 2}`)))
		for _, c := range cases {
			for verb, want := range map[string]string{`rerollAction `: c.reroll, `soakHarm `: c.soak} {
				request := after(missed, verb+ines)
				c.edit(request.Session)
				_, err := anyone.call(request)
				equal(t, verb+"after editing "+c.name, reasonOf(err), want)
			}
		}

		// An edit of the house rules applies to the next command.
		request := after(missed, sling(d6+`, "dice": {"ability": [3], "difficulty": 3}`))
		request.Session.HouseRules.TiesFail = true
		equal(t, "a tie", anyone.evaluate(request).GetSteps()[0].GetResult().GetResolveAction().GetOutcome(), gamev1.Outcome_OUTCOME_FAILURE)
	})
}

func TestEvaluateRefusesMemoryThatWasChanged(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		anyone := over.onFile(t).as(key)
		last := anyone.evaluate(after(atTheMill(), inesRolls7))
		flipped := slices.Clone(last.GetMemory())
		flipped[len(flipped)/2] ^= 1
		for _, memory := range [][]byte{flipped, last.GetMemory()[:100], {1}, []byte("{}")} {
			_, err := anyone.call(&apiv1.EvaluateRequest{Session: last.GetSession(), Memory: memory})
			equal(t, "the reason", reasonOf(err), invalid)
			equal(t, "the field", detailOf[*errdetails.BadRequest](err).GetFieldViolations()[0].GetField(), "memory")
		}
		_, err := anyone.call(&apiv1.EvaluateRequest{Memory: last.GetMemory()})
		equal(t, "memory without its session", reasonOf(err), invalid)
	})
}
