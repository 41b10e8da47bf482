package api

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/archive"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// An upload is an import that has begun.
type upload struct {
	apiv1.SessionService_ImportSessionClient
}

func (c caller) uploading(text []byte) upload {
	c.t.Helper()
	ctx, cancel := c.context()
	c.t.Cleanup(cancel)
	stream, err := apiv1.NewSessionServiceClient(c.conn).ImportSession(ctx)
	if err != nil {
		c.t.Fatal(err)
	}
	u := upload{stream}
	u.send(text)
	return u
}

func (u upload) send(text []byte) {
	for chunk := range slices.Chunk(text, 50_000) {
		_ = u.Send(&apiv1.ImportSessionRequest{Chunk: chunk}) // finish gives any error.
	}
}

func (u upload) finish(rest []byte) error {
	u.send(rest)
	_, err := u.CloseAndRecv()
	return err
}

// forged returns an export with its last entry edited, and its checksums made right.
func forged(t *testing.T, export []byte, edit func(*storagev1.Entry)) []byte {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var text bytes.Buffer
	reader, err := archive.NewReader(bytes.NewReader(export))
	check(err)
	writer, err := archive.NewWriter(&text, reader.Header())
	check(err)
	for left := reader.Header().Revision; left > 0; left-- {
		entry, err := reader.Next()
		if check(err); left == 1 {
			edit(entry)
		}
		check(writer.Entry(entry))
	}
	state, err := reader.Finish()
	check(err)
	check(writer.Finish(state))
	return text.Bytes()
}

func TestAnEntryThatPlayCouldNotHaveMadeIsNotImported(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	owner := s.open(mill())
	owner.do(inesHurt)
	export, importer := owner.export(), s.newClub().owner

	const many = 20_000
	long := strings.Repeat("x", 3<<20)
	for name, c := range map[string]struct {
		reason string
		edit   func(*storagev1.Entry)
	}{
		"an empty event": {invalid, func(e *storagev1.Entry) { e.Events = append(e.Events, &gamev1.Event{}) }},
		"many events":    {pastLimit, func(e *storagev1.Entry) { e.Events = slices.Repeat(e.Events[:1], many) }},
		"many alterations": {pastLimit, func(e *storagev1.Entry) {
			e.Events[0].Alterations = &gamev1.Alterations{Things: slices.Repeat([]*gamev1.Alteration{{}}, many)}
		}},
		"many veiled things": {pastLimit, func(e *storagev1.Entry) { e.Sight = &storagev1.Sight{Veiled: slices.Repeat([]*gamev1.Ref{{}}, many)} }},
		"a long summary":     {pastLimit, func(e *storagev1.Entry) { e.Events[0].Summary = long }},
		"a long seat id":     {invalid, func(e *storagev1.Entry) { e.SeatId = long }},
		"a long request id":  {invalid, func(e *storagev1.Entry) { e.RequestId = runes(201) }},
		"a long source":      {invalid, func(e *storagev1.Entry) { e.CopyOf = long }},
		"a long command": {pastLimit, func(e *storagev1.Entry) {
			e.Command = &gamev1.Command{Verb: &gamev1.Command_UpdateScene{UpdateScene: &gamev1.UpdateScene{Scene: &gamev1.Scene{Name: long}}}}
		}},
		"a long batch": {invalid, func(e *storagev1.Entry) {
			e.Command = &gamev1.Command{Verb: &gamev1.Command_Batch{Batch: &gamev1.Batch{Commands: slices.Repeat([]*gamev1.Command{e.Command}, 101)}}}
		}},
		"a sheet with many boosts": {invalid, func(e *storagev1.Entry) {
			sheet := &gamev1.Character{Id: "ines", Boosts: slices.Repeat([]*gamev1.Boost{{}}, many)}
			e.Sight = &storagev1.Sight{Affected: &gamev1.State{Characters: []*gamev1.CharacterState{{Character: sheet}}}}
		}},
	} {
		equal(t, name, reasonOf(importer.uploading(nil).finish(forged(t, export, c.edit))), c.reason)
	}
	equal(t, "the export as it was", importer.uploading(nil).finish(forged(t, export, func(*storagev1.Entry) {})), nil)
}

func TestAnImportedEntryCannotBeFarLargerThanTheLogsLimit(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	owner := s.open(mill())
	const narration = `{"narrate": {"text": "So"}}`
	owner.do(`batch {"commands": [` + strings.Repeat(narration+",", 99) + narration + `]}`)
	export := forged(t, owner.export(), func(e *storagev1.Entry) { e.Events[0].Summary = strings.Repeat("x", 20<<20) })
	err := s.newTenant(`{"quotas": {"maxLogBytes": 65536}}`).key().uploading(nil).finish(export)
	equal(t, "the reason, and whether it names the limit", []any{reasonOf(err), strings.Contains(fmt.Sprint(err), "65536")}, []any{pastLimit, true})
}

func TestTheLargestEntriesOfRealPlayAreImported(t *testing.T) {
	t.Parallel()
	crowd := &gamev1.Session{}
	var everyone []string
	for i := range 500 {
		id := fmt.Sprint("c", i)
		crowd.Characters, everyone = append(crowd.Characters, &gamev1.Character{Id: id, Stress: 1, Conditions: []*gamev1.Condition{{Name: "a", Severity: 1}, {Name: "b", Severity: 1}}}), append(everyone, fmt.Sprintf("%q", id))
	}
	owner := overGRPC.onFile(t).open(crowd)
	ids := strings.Join(everyone, ",")
	owner.do(`updateCharacter {"characterId": "c0", "character": {"name": "` + runes(200) + `"}}`)
	owner.do(`beginTurns {"turnOrder": [` + ids + `]}`)
	owner.do(`undo`)
	owner.do(`applyRest {"kind": "REST_KIND_DOWNTIME", "characters": [{"characterId": ` + strings.Join(everyone, `}, {"characterId": `) + `}]}`)
	owner.do(`undo`)
	owner.do(`batch {"commands": [` + strings.Repeat(`{"awardMilestone": {"kind": "MILESTONE_MINOR", "characterIds": [`+ids+`]}},`, 9) + `{"narrate": {"text": "Enough"}}]}`)
	same(t, "the imported session", game(owner.in("again").restore(owner.export())), game(owner.get()))
}

func TestImportsInProgressCountTowardTheQuota(t *testing.T) {
	t.Parallel()
	first, second := overGRPC.twoReplicas(t)
	b, export := first.newClub(), first.open(mill()).export()
	b.update(`{"quotas": {"maxSessions": 2}}`, "")
	b.key().on(second).me() // A key that the replica does not know makes it read the tenant again.
	half := len(export) / 2

	// Each replica stages as many as there are places, and refuses the rest at once.
	var uploads []upload
	outcomes := make(chan string)
	for i := range 10 {
		u := b.guest().on([]*server{first, second}[i%2]).uploading(export[:half])
		uploads = append(uploads, u)
		go func() { outcomes <- reasonOf(u.RecvMsg(&apiv1.ImportSessionResponse{})) }()
	}
	for range 6 {
		equal(t, "an import with no place", <-outcomes, pastQuota)
	}
	for _, u := range uploads {
		u.send(export[half:])
	}
	for _, u := range uploads {
		_ = u.CloseSend() // RecvMsg gives any error.
	}
	finished := []string{<-outcomes, <-outcomes, <-outcomes, <-outcomes}
	equal(t, "the imports that were staged", slices.Sorted(slices.Values(finished)), []string{accepted, accepted, pastQuota, pastQuota})
	equal(t, "the count", b.get().GetSessionCount(), 2)
}

func TestSessionsCreatedTogetherDoNotPassAQuota(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		for _, quotas := range []string{`{"maxSessions": 3}`, `{"maxSessionsPerUser": 3}`} {
			club := first.newTenant(`{"usersCreateSessions": true, "quotas": ` + quotas + `}`)
			dara := club.relayKey().speakingFor("dara")
			_, reasons := together(12, dara, first, second, func(_ int, c caller) (proto.Message, error) { return c.try(`createSession`) })
			equal(t, quotas, reasons, slices.Concat(slices.Repeat([]string{accepted}, 3), slices.Repeat([]string{pastQuota}, 9)))
		}
	})
}

func TestAnImportNeedsTheRightToCreateWhenItFinishes(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	b, export := s.newClub(), s.open(mill()).export()
	dara := b.person("dara")
	u := dara.uploading(export[:10])
	dara.me()
	b.update(`{}`, "usersCreateSessions")
	equal(t, "the import", reasonOf(u.finish(export[10:])), denied)
}
