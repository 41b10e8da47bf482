package api

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// search returns the revisions that a request finds, over however many pages, and each page's token.
func (c caller) search(request *apiv1.ListChangesRequest) (revisions []int32, tokens []string) {
	c.t.Helper()
	for request = proto.CloneOf(request); ; {
		page := must[*apiv1.ListChangesResponse](c, request)
		revisions = append(revisions, revisionsWhere(page.GetChanges(), func(*gamev1.Change) bool { return true })...)
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return revisions, tokens
		}
		tokens = append(tokens, request.PageToken)
	}
}

func (c caller) find(text string) []int32 {
	c.t.Helper()
	revisions, _ := c.search(&apiv1.ListChangesRequest{Text: text})
	return revisions
}

func revisionsWhere(changes []*gamev1.Change, keep func(*gamev1.Change) bool) (revisions []int32) {
	for _, change := range changes {
		if keep(change) {
			revisions = append(revisions, change.GetRevision())
		}
	}
	return revisions
}

func narration(text string) string { return fmt.Sprintf(`narrate {"text": %q}`, text) }

func TestTheLogIsFoundByTimeWhateverItsClocksSaid(t *testing.T) {
	evening := time.Date(2020, 3, 14, 19, 0, 0, 0, time.UTC)
	eachTransport(t, func(t *testing.T, over transport) {
		original := over.onFile(t).open(mill())
		for range 40 {
			original.do(narration("Rain"))
		}
		random := rand.New(rand.NewPCG(1, 2))
		for name, timeOf := range map[string]func(revision time.Duration) time.Time{
			"steady":   func(r time.Duration) time.Time { return evening.Add(r * time.Second) },
			"repeated": func(r time.Duration) time.Time { return evening.Add(r / 5 * time.Second) },
			"close":    func(r time.Duration) time.Time { return evening.Add(r*300 - r%3*700) },
			"skewed":   func(r time.Duration) time.Time { return evening.Add((r + r%2*7) * time.Second) },
			"shuffled": func(time.Duration) time.Time { return time.Date(1+random.IntN(9000), 1, 1, 0, 0, 0, 0, time.UTC) },
			"ahead":    func(r time.Duration) time.Time { return time.Now().Add(time.Hour + r*time.Second) },
		} {
			owner := original.in(name)
			owner.restore(forged(t, original.export(), func(entry *storagev1.Entry) {
				entry.Time = timestamppb.New(timeOf(time.Duration(entry.GetRevision())))
			}))
			owner.director() // A write with no entry keeps the skew too.
			owner.do(narration("Later"))
			log := owner.log()
			bound := func() *timestamppb.Timestamp {
				if random.IntN(4) == 0 {
					return nil
				}
				return timestamppb.New(log[random.IntN(len(log))].GetTime().AsTime().Add(time.Duration(random.IntN(2))))
			}
			for range 30 {
				request := &apiv1.ListChangesRequest{
					Since: bound(), Until: bound(), NewestFirst: random.IntN(2) == 0, PageSize: 7 * random.Int32N(2), AfterRevision: 9 * random.Int32N(2),
				}
				want := revisionsWhere(log, func(change *gamev1.Change) bool {
					at := change.GetTime().AsTime()
					return change.GetRevision() > request.AfterRevision &&
						(request.Since == nil || !at.Before(request.Since.AsTime())) && (request.Until == nil || at.Before(request.Until.AsTime()))
				})
				if request.NewestFirst {
					slices.Reverse(want)
				}
				got, _ := owner.search(request)
				equal(t, fmt.Sprint("with ", name, " clocks, ", request), got, want)
			}
		}
	})
}

func TestATimeIsReadAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	owner := overREST.onFile(t).open(mill())
	ctx, cancel := owner.context()
	defer cancel()
	for query, problem := range map[string]string{
		"since=2030-01-01T20:00:00%2B01:00": "", "since=2030-01-01T20:00:00+01:00": "", "until=2030-01-01T20:00:00.5Z": "", "text=": "",
		"since=2030-01-01": "no time zone", "until=2030-01-01T20:00": "no time zone", "since=yesterday": "2030-01-01T20:00:00Z", "since=": "is empty",
	} {
		response, err := owner.conn.(restConn).fetch(ctx, http.MethodGet, "/v1/sessions/"+owner.session+"/changes?"+query, nil)
		if err == nil {
			_ = response.Body.Close()
		}
		if (err == nil) != (problem == "") || !strings.Contains(fmt.Sprint(err), problem) {
			t.Errorf("%s: got %v, want %q", query, err, problem)
		}
	}
	_, err := overGRPC.onFile(t).open(mill()).call(&apiv1.ListChangesRequest{Until: &timestamppb.Timestamp{Nanos: -1}})
	equal(t, "an impossible time", reasonOf(err), "INVALID_REQUEST")
}

func TestTheLogIsSearchedAsNamesAreCompared(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		for _, text := range []string{"The miller’s  café", "Große\nStraße", "100% of .*", "ＭＩＬＬ race"} {
			owner.do(narration(text))
		}
		for text, want := range map[string][]int32{
			" MILLER'S CAFE\u0301 ": {2}, "grosse strasse": {3}, ".*": {4}, "%": {4}, "mi\u200bll": {2, 5}, "director:": {2, 3, 4, 5}, " ": {2, 3, 4, 5}, "weir": nil,
		} {
			equal(t, "the search for "+text, owner.find(text), want)
		}
		got, _ := owner.search(&apiv1.ListChangesRequest{Text: "mill", NewestFirst: true, PageSize: 1})
		equal(t, "the search backwards", got, []int32{5, 2})
	})
}

func TestASearchIsPagedAlikeWhetherOrNotASecretMatches(t *testing.T) {
	t.Parallel()
	owner := overGRPC.onFile(t).open(mill())
	var secrets, open []int32
	for revision := int32(2); revision < 1100; revision++ {
		switch {
		case revision%500 == 50:
			open = append(open, revision)
			owner.do(narration("A heron"))
		case revision%3 == 0:
			secrets = append(secrets, revision)
			owner.do(whisperLine("", "The reeve did it"+strings.Repeat("!", 1500), "bram"))
		default:
			owner.do(narration("Rain"))
		}
	}
	// Each search has a new seat, since it takes most of a seat's burst.
	ines := func() caller { return owner.player("ines") }
	for _, newestFirst := range []bool{false, true} {
		found, tokens := ines().search(&apiv1.ListChangesRequest{Text: "reeve did", NewestFirst: newestFirst, PageSize: 1})
		_, otherTokens := ines().search(&apiv1.ListChangesRequest{Text: "miller did", NewestFirst: newestFirst, PageSize: 1})
		equal(t, "the secrets found", found, nil)
		equal(t, "the pages of a search for a secret", tokens, otherTokens)
		equal(t, "the pages after the first", len(tokens), 1)
	}
	equal(t, "what is open", ines().find("heron"), open)
	equal(t, "what the listener finds", owner.player("bram").find("reeve did"), secrets)
	equal(t, "what the director finds", owner.find("reeve did"), secrets)
}

func TestASearchSaysWhatWasUndone(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		for _, command := range []string{
			`declareIntention {"characterId": "ines", "intention": "Jam the wheel"}`,
			`declareIntention {"characterId": "bram", "intention": "Free the wheel"}`,
			`undo`, `undo`,
		} {
			owner.do(command)
		}
		for who, c := range map[string]caller{"the director": owner, "a player": owner.player("ines")} {
			// Only one of the undos took back a match.
			page := must[*apiv1.ListChangesResponse](c, &apiv1.ListChangesRequest{Text: "jam the wheel", NewestFirst: true})
			equal(t, "what was undone, for "+who, page.GetUndoneRevisions(), []int32{2, 3})
		}
	})
}
