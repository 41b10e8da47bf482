package service_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/service"
)

func TestEverySpellingIsTheSameCommand(t *testing.T) {
	s := startAtFord(t)
	const path = atFord + ":resolveAction?requestId=once"
	const canonical = `{"characterId":"ida","abilityDie":"DIE_D8","difficulty":"DIE_D6","position":"POSITION_ADVANTAGE","dice":{"ability":[7,2],"difficulty":3}}`
	first := s.call("POST", path, canonical).ok().has("result.margin", "4", "change.revision", "2")

	for name, again := range map[string]*answer{
		"curl -d":         s.call("POST", path, canonical, "Content-Type", "application/x-www-form-urlencoded"),
		"a broken type":   s.call("POST", path, canonical, "Content-Type", "text/plain; charset"),
		"byte-order mark": s.call("POST", path, "\uFEFF"+canonical+"\r\n"),
		"loose": s.call("POST", path, `{"character_id":"ida","ability_die":"d8","difficulty":6,"position":"Advantage",
			"stakes":null,"dice":{"ability":["7",2.0],"difficulty":"3"}}`),
		"snake_case query": s.call("POST", atFord+":resolveAction?request_id=once&expected_revision=", canonical),
		"repeated query":   s.call("POST", path+"&request_id=once", canonical),
		"header":           s.call("POST", atFord+":resolveAction", canonical, "Idempotency-Key", "once"),
		"escaped colon":    s.call("POST", atFord+"%3AresolveAction?requestId=once", canonical),
		"method override": s.call("POST", path, canonical,
			"Content-Type", "application/x-www-form-urlencoded", "X-HTTP-Method-Override", "DELETE"),
	} {
		if again.text != first.text {
			t.Errorf("%s: got %s, want the first answer", name, again.text)
		}
	}
}

func TestAnIdempotencyKeyNeedNotBeASCII(t *testing.T) {
	s := startAtFord(t)
	for range 2 {
		s.call("POST", atFord+":awardGrit", inspire, "Idempotency-Key", "würfel").ok().has("change.revision", "2", "change.requestId", "würfel")
	}
	s.call("POST", atFord+":awardGrit", inspire, "Idempotency-Key", "w\xfcrfel").blames("Idempotency-Key", "UTF-8")
	s.call("POST", atFord+":awardGrit?requestId=a", inspire, "Idempotency-Key", "b").refused(400, "INVALID_REQUEST")
}

func TestARevisionMayBeGivenInAHeader(t *testing.T) {
	s := startAtFord(t)
	const expected, seen = "Boonbane-Expected-Revision", "Boonbane-Seen-Revision"
	s.call("POST", atFord+":awardGrit", inspire, expected, "9").refused(409, "REVISION_MISMATCH")
	s.call("POST", atFord+":awardGrit", inspire, seen, "soon").blames("seenRevision", "soon")
	s.call("POST", atFord+":awardGrit?expectedRevision=1", inspire, expected, "9").blames("expectedRevision", "twice")
	s.call("POST", atFord+":awardGrit", inspire, expected, "1", seen, "1").ok().has("change.revision", "2")
}

func TestAnEmptyBodyIsAnEmptyObject(t *testing.T) {
	s := startAtFord(t)
	for _, body := range []string{"{}", "", " \n", "\uFEFF", "null"} {
		s.call("POST", atFord+":advanceRound?requestId=once", body).ok().has("change.revision", "2")
	}
}

func TestABadBodyIsRefusedByNameAndChangesNothing(t *testing.T) {
	s := startAtFord(t)
	act := func(body string) *answer { return s.call("POST", atFord+":resolveAction", body) }

	act(`{"charcterId": "ida"}`).blames("charcterId", "unknown field", "characterId")
	act(`{"dice": {"abilities": [1]}}`).blames("dice.abilities")
	act(`{"difficulty": "d7"}`).blames("difficulty", `"d7"`, "DIE_D8")
	act(`{"position": 9}`).blames("position", "9")
	act(`{"characterId": "ida", "character_id": "ida"}`).blames("characterId", "twice")
	act(`{"requestId": "r"}`).blames("requestId", "query parameter")
	act("{\n\"characterId\": ida}").refused(400, "INVALID_REQUEST", "line 2, column 16")
	act(`{"characterId": "ida", "automatic": true} x`).refused(400, "INVALID_REQUEST", "column 43")
	act("{\"characterId\": \"\xe9\"}").refused(400, "INVALID_REQUEST", "UTF-8")
	s.call("POST", atFord+":undo", "x", "Content-Encoding", "gzip").blames("Content-Encoding")
	s.call("PATCH", atFord, `{"houseRules": {"tiesFial": true}}`).blames("houseRules.tiesFial")
	s.call("DELETE", atFord, `{"force": true}`).blames("force")
	s.call("POST", atFord+":previewAction", `{"sessionId": "other", "action": {}}`).blames("sessionId", "path")

	s.call("GET", atFord, "").ok().has("session.revision", "1")
}

func TestAQueryHasOnlyTheRoutesOwnParameters(t *testing.T) {
	s := startAtFord(t)
	for _, c := range []struct{ method, path, field string }{
		{"GET", atFord + "?verbose=", "verbose"},
		{"GET", "/v1/me?access_token=" + apiKey, "access_token"},
		{"DELETE", atFord + "?seenRevision=9", "seenRevision"},
		{"GET", atFord + ":watch?curser=1", "curser"},
		{"GET", atFord + ":export?all=1", "all"},
		{"POST", "/v1/sessions:import?chunk=AA", "chunk"},
		{"POST", "/v1/evaluate?seed=1", "seed"},
		{"POST", atFord + ":undo?sessionId=other", "sessionId"},
		{"POST", atFord + ":awardGrit?command.characterId=ida", "command.characterId"},
		{"PATCH", atFord + "?updateMask=name", "updateMask"},
		{"POST", atFord + ":undo?requestId=a&request_id=b", "requestId"},
		{"POST", atFord + ":undo?requestId=%ff", "requestId"},
		{"POST", atFord + ":undo?expectedRevision=one", "expectedRevision"},
		{"GET", "/v1/sessions?userId=", "userId"},
		{"GET", "/v1/sessions?user_id", "userId"},
		{"GET", atFord + "/changes?afterRevision=", "afterRevision"},
		{"GET", atFord + "/changes?beforeRevision=", "beforeRevision"},
		{"DELETE", atFord + "?expectedRevision=", "expectedRevision"},
		{"GET", "/v1/odds?abilityDie=d7&difficulty=d6", "abilityDie"},
		{"GET", "/v1/odds?abilityDie=d8&difficulty=7", "difficulty"},
		{"GET", "/v1/odds?houseRules.tiesFail=maybe", "houseRules.tiesFail"},
		{"GET", "/v1/odds?houseRules=1", "houseRules"},
	} {
		got := s.call(c.method, c.path, "")
		got.blames(c.field)
		if strings.Contains(got.text+s.log.String(), apiKey) {
			t.Errorf("%s: a value was repeated", c.path)
		}
	}
	s.call("GET", "/v1/sessions?pageSize=%zz", "").refused(400, "INVALID_REQUEST", "query")
	s.call("GET", "/v1/sessions/%ff", "").refused(400, "INVALID_REQUEST", "UTF-8")
	s.call("GET", atFord, "").ok().has("session.revision", "1")
}

func TestAQueryIsReadAsPeopleTypeIt(t *testing.T) {
	s := start(t, service.Config{})
	s.call("GET", "/v1/odds?abilityDie=d8&difficulty=d6&position=&shifts=&effectBonus=&houseRules.tiesFail=", "").ok().
		has("odds.total", "48", "odds.successes", "33")
	s.call("GET", "/v1/odds?ability_die=8&abilityDie=D8&difficulty=die_d8&shifts=1&house_rules.tiesFail=True", "").ok().
		has("odds.total", "48", "odds.successes", "27")
}

func TestAnUnknownRouteAnswersWithAStatus(t *testing.T) {
	s := startAtFord(t)
	for _, route := range []string{
		"GET /v1/nothing", "GET /nothing", "POST /", "GET /v1/sessions/", "GET //v1/sessions", "POST " + atFord + ":resolveActoin",
		"GET " + atFord + ":wacth", "DELETE " + atFord + ":nothing", "GET " + atFord + "/characters/ida:option",
		"GET " + atFord + "%2Fchanges", "POST /v1/sessions/:undo",
	} {
		method, path, _ := strings.Cut(route, " ")
		s.call(method, path, "").refused(404, "NOT_FOUND", path)
	}
	for route, allowed := range map[string]string{
		"GET " + atFord + ":undo": "POST", "POST " + atFord + ":watch": "GET", "DELETE " + atFord + ":undo": "POST",
		"POST " + atFord: "DELETE, GET, PATCH", "PUT /v1/sessions": "GET, POST", "POST /healthz": "GET, HEAD",
	} {
		method, path, _ := strings.Cut(route, " ")
		s.call(method, path, "{}", "Content-Type", "application/x-www-form-urlencoded").
			refused(405, "INVALID_REQUEST", method).hasHeader("Allow", allowed)
	}
	s.call("GET", atFord+"/characters/ida:options", "").ok().has("character", "<nil>")
}

func TestOutputHasZeroValuesAndNoNullsOrSpaces(t *testing.T) {
	s := startAtFord(t)
	got := s.call("POST", atFord+":awardGrit", inspire).ok().
		has("change.characters.0.stress", "0", "change.characters.0.kind", "CHARACTER_KIND_PLAYER", "change.removedCharacterIds", "[]")
	var compact bytes.Buffer
	must(t, json.Compact(&compact, []byte(got.text)))
	if got.text != compact.String()+"\n" || strings.Contains(got.text, "null") || strings.Contains(got.text, `"scene"`) {
		t.Errorf("got %s", got.text)
	}
}

func TestAPatchChangesOnlyWhatItsBodyHas(t *testing.T) {
	s := startAtFord(t)
	after := func(body string) *answer {
		s.call("PATCH", atFord, body).ok()
		return s.call("GET", atFord, "")
	}
	for _, nothing := range []string{"", "{}", `{"houseRules": {}}`, `{"houseRules": {"maxGrit": null}, "name": null, "metadata": null}`, `{"revision": 40}`} {
		after(nothing).has("session.name", "The Ford", "session.houseRules.maxGrit", "5", "session.houseRules.tiesFail", "true", "session.metadata", "map[room:7]")
	}
	after("\uFEFF"+`{"house_rules": {"ties_fail": false, "shiftRule": "ability_first"}}`).has(
		"session.houseRules.tiesFail", "false", "session.houseRules.shiftRule", "SHIFT_RULE_ABILITY_FIRST", "session.houseRules.maxGrit", "5")
	after(`{"metadata": {"a.b": "c"}}`).has("session.metadata", "map[a.b:c]", "session.name", "The Ford")
	after(`{"metadata": {}, "name": ""}`).has("session.metadata", "map[]", "session.name", "")

	s.call("PATCH", atFord+"/characters/ida", `{"grit": 0}`).ok().has("change.characters.0.grit", "0", "change.characters.0.name", "Ida")
}

func TestWhatWasReadCanBeSentBack(t *testing.T) {
	s := startAtFord(t)
	s.call("POST", atFord+":declareIntention", `{"characterId": "ida", "intention": "Wade in"}`).ok()
	var read struct{ Session json.RawMessage }
	must(t, json.Unmarshal([]byte(s.call("GET", atFord, "").text), &read))

	renamed := strings.Replace(string(read.Session), "The Ford", "The Bridge", 1)
	s.call("PATCH", atFord, renamed).ok().has("change.settings.name", "The Bridge", "change.characters", "[]")
	copied := strings.Replace(renamed, `"ford"`, `"copy"`, 1)
	s.call("POST", "/v1/sessions", copied).ok().has("session.id", "copy", "session.revision", "1")
}

func TestEveryDocumentedRouteAndParameterIsServed(t *testing.T) {
	s := start(t, service.Config{})
	var document struct {
		Paths map[string]map[string]struct{ Parameters []struct{ Name, In string } }
	}
	must(t, json.Unmarshal([]byte(s.call("GET", "/openapi.json", "").ok().text), &document))
	if len(document.Paths) < 40 {
		t.Fatalf("only %d paths", len(document.Paths))
	}
	variable := regexp.MustCompile(`\{\w+\}`)
	for template, operations := range document.Paths {
		for method, operation := range operations {
			path := variable.ReplaceAllString(template, "absent") + "?"
			for _, parameter := range operation.Parameters {
				if parameter.In == "query" {
					path += parameter.Name + "=&"
				}
			}
			got := s.call(strings.ToUpper(method), path, "")
			if got.StatusCode >= http.StatusMethodNotAllowed || strings.Contains(got.text, "no route") || strings.Contains(got.text, "query parameter") {
				t.Errorf("%s %s: %d %s", method, path, got.StatusCode, got.text)
			}
		}
	}
}

func TestTheDocumentsLinksHoldBehindAProxy(t *testing.T) {
	s := start(t, service.Config{NoTable: true})
	text := s.call("GET", "/openapi.json", "").ok().text
	var document struct{ Servers []struct{ URL string } }
	must(t, json.Unmarshal([]byte(text), &document))
	servedAt := &url.URL{Scheme: "https", Host: "games.example", Path: "/boonbane/openapi.json"}
	if api, err := servedAt.Parse(document.Servers[0].URL); err != nil || api.Path != "/boonbane/" {
		t.Errorf("the document puts the API at %v: %v", api, err)
	}
	if !strings.Contains(text, "[rule B11](rules.md#b11-calling-for-a-roll)") ||
		!strings.Contains(s.call("GET", "/rules.md", "").ok().text, "\n### B11 Calling for a roll\n") {
		t.Error("rule B11 has no link that leads to it")
	}
}

func TestTheTableCanBeTurnedOff(t *testing.T) {
	start(t, service.Config{}).call("GET", "/", "").ok().hasHeader("Content-Type", "text/html; charset=utf-8")
	start(t, service.Config{NoTable: true}).call("GET", "/", "").refused(404, "NOT_FOUND")
}
