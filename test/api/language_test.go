package api

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service"
)

func (c caller) speaking(language string) caller { return c.withHeader("boonbane-language", language) }

const harmInes = `applyHarm {"characterId": "ines", "stress": 2}`

// corrections is a translations folder, so that these tests do not depend on the built-in wording.
func corrections(t *testing.T) service.Config {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "it.toml"), []byte(`
		"language.name" = "Italiano"
		"event.harmed" = "{{.who}} subisce {{.harm}}{{if .source}} da {{.source}}{{end}}"
		"event.turnBegan" = "Tocca a {{.who}}"
		"amount.stress" = "{{.count}} di stress"
		"undo.latest" = "Annullato{{if .summary}} ({{.summary}}){{end}}"
		"undoOf.harmed" = "Annullato il danno a {{.who}}"
		"speech.director" = "Master{{if .listeners}} a {{.listeners}}{{else if .whispered}} da solo{{end}}:"
		"name.director" = "Master"
		"wait.director" = "Si aspetta il master."
		"refusal.nothingToDefend" = "{{.character}} non ha nulla da parare."
		"denied.reserved" = "Solo il master può {{.reserved}}."
		"reserved.applyHarm" = "ferire"
		"denied.otherTenant" = "Altro tenant."
		"missing.session" = "Sessione assente."
		"missing.route" = "Niente {{.method}} {{.path}}."
		"missing.characterId" = "manca {{.characterId}}"
		"text.quoted" = "«{{.text}}»"
		"stale.revision" = "Siamo alla {{.revision}}, non alla {{.expectedRevision}}."
	`), 0o600); err != nil {
		t.Fatal(err)
	}
	return service.Config{TranslationsDir: folder}
}

func firstSummary(change *gamev1.Change) string { return change.GetEvents()[0].GetSummary() }

func TestEverySummaryComesInTheCallersLanguage(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		english := over.start(t, corrections(t)).open(mill())
		italian, name := english.speaking("nl, it-CH;q=0.8, de;q=0.5"), english.character("ines").GetName()
		harmed := name + " subisce 2 di stress."
		inEnglish, inItalian, asPlayer := english.watching(), italian.watching(), italian.player("ines").watching()

		reply := italian.do(harmInes, requestID("harm")).(*apiv1.ApplyHarmResponse)
		equal(t, "the change", firstSummary(reply.GetChange()), harmed)
		equal(t, "the result", reply.GetResult().GetSummary(), harmed)
		equal(t, "the replay in English", firstSummary(changeIn(english.do(harmInes, requestID("harm")))), name+" takes 2 stress.")
		equal(t, "the English stream", firstSummary(inEnglish.news().GetChange()), name+" takes 2 stress.")
		equal(t, "the Italian stream", firstSummary(inItalian.news().GetChange()), harmed)
		equal(t, "the player's stream", firstSummary(asPlayer.news().GetChange()), harmed)
		has(t, "the story", italian.story(), harmed)
		equal(t, "the search", italian.find("SUBISCE"), []int32{2})
		equal(t, "the search in English", len(english.find("subisce")), 0)

		undo := changeIn(italian.do(`undo`))
		equal(t, "what the undo quotes", undo.GetEvents()[0].GetUndone().GetUndoneSummary(), harmed)
		has(t, "the undo", firstSummary(undo), "Annullato ("+name+" subisce 2 di stress).")
		same(t, "the undo on the stream", inItalian.news().GetChange(), undo)
		same(t, "the undo in the log", italian.log()[1], undo)
		same(t, "the undo alone on a page", must[*apiv1.ListChangesResponse](italian, &apiv1.ListChangesRequest{AfterRevision: 2}).GetChanges()[0], undo)
		forPlayers := asPlayer.news().GetChange()
		has(t, "the player's undo", firstSummary(forPlayers), "Annullato il danno a "+name)
		lacks(t, "the player's undo", heard(forPlayers, nil), "subisce")

		equal(t, "a message that the file lacks", firstSummary(changeIn(italian.do(`concede {"characterId": "ines"}`))), name+" concedes.")
		has(t, "an evaluate", heard(italian.try(`evaluate {"session": {"characters": [{"id": "ines", "name": "I"}]}, "commands": [{"applyHarm": {"characterId": "ines", "stress": 2}}]}`)), "I subisce 2")
		equal(t, "the export", string(italian.export()), string(english.export()))
		lacks(t, "the export", string(english.export()), "subisce")
	})
}

func TestTheLogsOfEarlierReleasesAreWordedAfresh(t *testing.T) {
	t.Parallel()
	s, undos := overGRPC.onFile(t), 0
	exports, _ := filepath.Glob("../upgrade/testdata/*/export.jsonl")
	for _, file := range exports {
		export, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		owner := s.as(key).in(filepath.Base(filepath.Dir(file)))
		owner.restore(export)
		owner.do(`undo`)
		for _, reader := range []caller{owner, owner.spectator()} {
			english := reader.log()
			for _, language := range []string{"de", "es", "fr", "ja"} {
				for i, change := range reader.speaking(language).log() {
					for j, event := range change.GetEvents() {
						stored := english[i].GetEvents()[j]
						lacks(t, "a summary in "+language, event.GetSummary(), "{{")
						if event.GetSummary() == stored.GetSummary() && event.GetNarrated() == nil && event.GetWorldEventFired() == nil && event.GetPhaseBegan() == nil {
							t.Errorf("%s: %q is not in %s", file, event.GetSummary(), language)
						}
						if quoted := stored.GetUndone().GetUndoneSummary(); quoted != "" {
							undos++
							lacks(t, "an undo in "+language, event.GetSummary()+event.GetUndone().GetUndoneSummary(), strings.TrimSuffix(quoted, "."))
						}
					}
				}
			}
		}
	}
	if undos < 4*len(exports) || undos == 0 {
		t.Errorf("only %d undos were checked", undos)
	}
}

func TestARefusalChangesOnlyItsMessage(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.start(t, corrections(t)).open(mill())
		name, player := owner.character("ines").GetName(), owner.player("ines")
		for _, test := range []struct {
			caller                    caller
			reason, line, id, message string
			fields                    []field
		}{
			{owner, "NOTHING_TO_DEFEND", `defend {"characterId": "ines", "abilityDie": "DIE_D6"}`, "refusal.nothingToDefend", name + " non ha nulla da parare.", nil},
			{player, "PERMISSION_DENIED", harmInes, "denied.reserved", "Solo il master può ferire.", nil},
			{owner.withHeader("boonbane-tenant", "rivals"), "PERMISSION_DENIED", `getSession`, "denied.otherTenant", "Altro tenant.", nil},
			{owner.in("nowhere"), "SESSION_NOT_FOUND", `getSession`, "missing.session", "Sessione assente.", nil},
			{owner, "NOT_FOUND", batch(`concede {"characterId": "x"}`), "missing.characterId", "commands[0].concede: characterId: manca «x»", nil},
			{owner, "REVISION_MISMATCH", harmInes, "stale.revision", "Siamo alla 1, non alla 7.", []field{expecting(7)}},
			{owner, "INVALID_REQUEST", `tickCounter {"counterId": "no!"}`, "", "", nil},
		} {
			english, italian := test.caller.refused(test.reason, test.line, test.fields...), test.caller.speaking("it").refused(test.reason, test.line, test.fields...)
			if test.message == "" {
				test.message = english.Message()
			}
			equal(t, "the message", italian.Message(), test.message)
			equal(t, "the id", factsOf(english)["messageId"], test.id)
			equal(t, "the metadata", factsOf(italian), factsOf(english))
		}
		for _, option := range player.speaking("it").do(`listOptions {"characterId": "ines"}`).(*apiv1.ListOptionsResponse).GetOptions() {
			if !option.GetOpen() && option.GetMessageId() == "" {
				t.Errorf("%v has no id", option)
			}
			if option.GetVerb() == "applyHarm" {
				equal(t, "the option", fmt.Sprint(option.GetMessage(), option.GetMessageId(), option.GetMetadata()), "Solo il master può ferire.denied.reservedmap[reserved:applyHarm]")
			}
		}
	})
}

func TestTheLanguagesAreListedWithoutAToken(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		anyone := over.start(t, corrections(t)).as("")
		var listed []string
		for _, language := range anyone.do(`listLanguages`).(*apiv1.ListLanguagesResponse).GetLanguages() {
			listed = append(listed, language.GetTag()+" "+language.GetName())
		}
		equal(t, "the languages", listed, []string{"en English", "de Deutsch", "es Español", "fr Français", "it Italiano", "ja 日本語"})
	})
}

func TestContentLanguageNamesTheChoiceOverGRPC(t *testing.T) {
	t.Parallel()
	owner := overGRPC.onFile(t).open(mill())
	for asked, want := range map[string]string{"de-CH, fr;q=0.8": "de", "tlh": "en"} {
		for _, session := range []string{owner.session, "nowhere"} {
			ctx, cancel := owner.speaking(asked).context()
			var header metadata.MD
			_, _ = apiv1.NewSessionServiceClient(owner.conn).GetSession(ctx, &apiv1.GetSessionRequest{SessionId: session}, grpc.Header(&header))
			cancel()
			equal(t, "the language of "+session, header.Get("content-language"), []string{want})
		}
	}
}

func TestTheLanguageHeadersOverHTTP(t *testing.T) {
	t.Parallel()
	const origin = "https://vtt.example"
	config := corrections(t)
	config.CORSOrigins = []string{origin}
	base := overREST.start(t, config).conn.(restConn).base
	send := func(method, path string, headers ...string) string {
		request, _ := http.NewRequestWithContext(t.Context(), method, base+path, nil)
		request.Header = http.Header{"Authorization": {"Bearer " + key}, "Origin": {origin}}
		for i := 0; i < len(headers); i += 2 {
			request.Header.Add(headers[i], headers[i+1])
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return fmt.Sprintln(response.Header, string(body))
	}
	has(t, "a response", send("GET", "/v1/languages", "Boonbane-Language", "it"), "Content-Language:[it]", "Preference-Applied, Content-Language")
	has(t, "Accept-Language", send("GET", "/v1/sessions/nowhere", "Accept-Language", "it"), "Content-Language:[en]", "There is no such session.")
	has(t, "an unknown route", send("GET", "/v1/nowhere", "Boonbane-Language", "xx", "Boonbane-Language", "it"), "Content-Language:[it]", "Niente GET /v1/nowhere.")
	has(t, "a preflight", send("OPTIONS", "/v1/sessions", "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "boonbane-language"),
		"Access-Control-Allow-Headers:[boonbane-language]")
}

func TestASeatIsToldOfItsTurnInItsOwnLanguage(t *testing.T) {
	t.Parallel()
	s := overGRPC.start(t, corrections(t))
	hook, owner := s.as(key).newWebhook(), s.open(inTurns("ines", "reeve"))
	italian, english, director := owner.player("ines"), owner.player("ines"), owner.director()
	for _, seat := range []caller{italian, director} {
		seat.do(fmt.Sprintf(`updateSeat {"seatId": %q, "seat": {"language": "it-IT"}}`, seat.seatID))
	}
	owner.speaking("de").do(nextTurn)
	english.do(inesRoll)
	owner.chatter(1)
	told := map[string]string{}
	for _, d := range hook.Await(owner.session, "session.changed 4") {
		if data := d.GetData(); data.SeatId != nil {
			told[data.GetSeatId()] = data.GetSummary()
		}
	}
	name := owner.character("ines").GetName()
	equal(t, "what each is told", told, map[string]string{
		italian.seatID: "Tocca a " + name + ".", english.seatID: "It is " + name + "'s turn.", director.seatID: "Si aspetta il master.",
	})
}

func TestAPlayerMaySetOnlyTheLanguageOfTheirOwnSeat(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player, spectator := owner.player("ines", "lurker"), owner.spectator()
		edit := func(seat caller, fields string) string {
			return fmt.Sprintf(`updateSeat {"seatId": %q, "seat": {%s}}`, seat.seatID, fields)
		}
		lacks(t, "the response", heard(player.do(edit(player, `"language": "de"`)), nil), "lurker")
		spectator.do(edit(spectator, `"language": "ja"`))
		equal(t, "the spectator's language", spectator.me().GetSeat().GetLanguage(), "ja")
		player.do(edit(player, `"language": "fr", "role": "ROLE_PLAYER", "characterIds": ["ines"]`))

		player.refused("PERMISSION_DENIED", edit(spectator, `"language": "de"`))
		for _, fields := range []string{`"name": "Me"`, `"language": "de", "role": "ROLE_DIRECTOR"`, `"language": "de", "characterIds": ["ines", "lurker"]`} {
			player.refused("PERMISSION_DENIED", edit(player, fields))
		}
		player.refused("INVALID_REQUEST", edit(player, `"language": "<b>"`))
		player.refused("LIMIT_EXCEEDED", edit(player, fmt.Sprintf(`"language": %q`, strings.Repeat("de,", 40))))
		stored := owner.do(edit(player, `"name": "Ana"`)).(*apiv1.UpdateSeatResponse).GetSeat()
		equal(t, "the seat", fmt.Sprint(stored.GetLanguage(), stored.GetCharacterIds()), "fr[ines lurker]")
	})
}

func TestAFaultyTranslationStopsTheServerFromStarting(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "it.toml"), []byte(`"event.turnBegan" = "Tocca a te"`), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := service.Listen(t.Context(), service.Config{GRPCAddr: "127.0.0.1:0", HTTPAddr: "127.0.0.1:0", DataFile: filepath.Join(folder, "games.db"), TranslationsDir: folder})
	has(t, "the error", fmt.Sprint(err), folder, "it.toml", "event.turnBegan", "{{.who}}")
}
