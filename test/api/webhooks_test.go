package api

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/service"
)

// A webhook is a created webhook, with its receiver and the caller that manages it.
type webhook struct {
	*hooktest.Receiver
	owner      caller
	id, secret string
}

func (c caller) newWebhook(types ...string) webhook {
	c.t.Helper()
	receiver := hooktest.Start(c.t)
	created := must[*apiv1.CreateWebhookResponse](c, &apiv1.CreateWebhookRequest{Webhook: &apiv1.Webhook{Url: receiver.URL, Types: types}})
	return webhook{receiver, c, created.GetWebhook().GetId(), created.GetSecret()}
}

// anyWebhook returns the id of one of the tenant's webhooks. If there is none, it makes one that is sent nothing.
func (c caller) anyWebhook() string {
	c.t.Helper()
	if hooks := c.do(`listWebhooks`).(*apiv1.ListWebhooksResponse).GetWebhooks(); len(hooks) > 0 {
		return hooks[0].GetId()
	}
	return c.do(`createWebhook {"webhook": ` + disabledWebhook + `}`).(*apiv1.CreateWebhookResponse).GetWebhook().GetId()
}

// knownTo makes another replica load the webhook now, by sending it an empty update.
func (w webhook) knownTo(other *server) webhook {
	w.owner.t.Helper()
	w.owner.on(other).do(w.line(`updateWebhook`))
	return w
}

func (w webhook) line(name string, fields ...string) string {
	return fmt.Sprintf(`%s {%s}`, name, strings.Join(append(fields, fmt.Sprintf(`"webhookId": %q`, w.id)), ", "))
}

func (w webhook) get() *apiv1.Webhook {
	w.owner.t.Helper()
	return w.owner.do(w.line(`getWebhook`)).(*apiv1.GetWebhookResponse).GetWebhook()
}

func (w webhook) update(edit *apiv1.Webhook, paths ...string) *apiv1.Webhook {
	w.owner.t.Helper()
	request := &apiv1.UpdateWebhookRequest{WebhookId: w.id, Webhook: edit, UpdateMask: &fieldmaskpb.FieldMask{Paths: paths}}
	return must[*apiv1.UpdateWebhookResponse](w.owner, request).GetWebhook()
}

func (w webhook) setDisabled(disabled bool) {
	w.owner.t.Helper()
	w.update(&apiv1.Webhook{Disabled: disabled}, "disabled")
}

func (w webhook) await(what string, is func(*apiv1.Webhook) bool) (hook *apiv1.Webhook) {
	w.owner.t.Helper()
	process.Await(w.owner.t, what, func() bool {
		hook = w.get()
		return is(hook)
	})
	return hook
}

// accepts waits for a session's accepted deliveries, and checks that they are exactly lines.
func (w webhook) accepts(session string, lines ...string) (accepted []hooktest.Delivery) {
	w.owner.t.Helper()
	process.Await(w.owner.t, fmt.Sprint(lines), func() bool {
		accepted = w.Accepted(session)
		return len(accepted) >= len(lines) || !slices.Equal(hooktest.Lines(accepted), lines[:len(accepted)])
	})
	equal(w.owner.t, "the events", hooktest.Lines(accepted), lines)
	return accepted
}

func isFailing(hook *apiv1.Webhook) bool { return hook.GetFailingSince() != nil }

func TestWebhooksAreMadeListedEditedAndDeleted(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		hook := first.as(key).newWebhook("seat.waiting")
		hook.owner = second.as(rotatedKey)
		made := hook.get()
		same(t, "the webhook", made, &apiv1.Webhook{Id: hook.id, Url: hook.URL, Types: []string{"seat.waiting"}, CreateTime: made.GetCreateTime()})

		want := proto.CloneOf(made)
		want.Disabled = true
		same(t, "the webhook after an edit", hook.update(&apiv1.Webhook{Disabled: true}), want)
		want.Types, want.Url = nil, hook.URL+"/new"
		same(t, "the webhook after a masked edit", hook.update(&apiv1.Webhook{Url: " " + want.Url + "\n"}, "types", "url"), want)
		same(t, "the webhook sent back", hook.update(made, "id", "url", "types", "disabled", "create_time", "last_error"), made)

		want, ids := made, []string{hook.id}
		for range 9 {
			ids = append(ids, first.as(key).newWebhook().id)
		}
		hook.owner.refused("LIMIT_EXCEEDED", fmt.Sprintf(`createWebhook {"webhook": {"url": %q}}`, hook.URL))
		var listed []string
		for request := (&apiv1.ListWebhooksRequest{PageSize: 4}); ; {
			page := must[*apiv1.ListWebhooksResponse](hook.owner, request)
			lacks(t, "the list", heard(page, nil), "whsec_", strings.TrimPrefix(hook.secret, "whsec_"))
			listed = append(listed, idsOf(page.GetWebhooks())...)
			if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
				break
			}
		}
		equal(t, "the list", listed, slices.Sorted(slices.Values(ids)))

		rival := first.as(rivalKey)
		same(t, "another tenant's list", rival.do(`listWebhooks`), &apiv1.ListWebhooksResponse{})
		calls := []string{`getWebhook`, `updateWebhook`, `rotateSecret`, `deleteWebhook`}
		for _, name := range calls {
			rival.refused("NOT_FOUND", hook.line(name))
		}
		same(t, "the webhook", hook.get(), want)
		hook.owner.do(hook.line(`deleteWebhook`))
		for _, name := range calls {
			first.as(key).refused("NOT_FOUND", hook.line(name))
		}
		first.as(key).newWebhook()
	})
}

func TestABadWebhookIsRefused(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		hook := over.onFile(t).as(key).newWebhook()
		before := hook.get()
		// The tenant has no session, so nothing is sent even if one of these is let through.
		for _, fields := range []string{
			`"url": "not a URL"`,
			`"url": "ftp://127.0.0.1/hook"`,
			`"url": "http://user:password@127.0.0.1/hook"`,
			`"url": " "`,
			fmt.Sprintf(`"url": %q, "types": ["session.change"]`, hook.URL),
		} {
			hook.owner.refused("INVALID_REQUEST", `createWebhook {"webhook": {`+fields+`}}`)
			hook.owner.refused("INVALID_REQUEST", hook.line(`updateWebhook`, `"webhook": {`+fields+`}`))
		}
		hook.owner.refused("INVALID_REQUEST", `createWebhook`)
		hook.owner.refused("INVALID_REQUEST", hook.line(`updateWebhook`, `"webhook": {"id": "another"}`))
		hook.owner.refused("LIMIT_EXCEEDED", fmt.Sprintf(`createWebhook {"webhook": {"url": "%s/%s"}}`, hook.URL, strings.Repeat("a", 2000)))
		if over == overGRPC { // Over REST the body is the mask.
			hook.owner.refused("INVALID_REQUEST", hook.line(`updateWebhook`, `"updateMask": "url"`))
		}
		same(t, "the list", hook.owner.do(`listWebhooks`), &apiv1.ListWebhooksResponse{Webhooks: []*apiv1.Webhook{before}})
	})
}

func TestTheGuardStandsAtEveryDelivery(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	hook := s.as(key).newWebhook()
	s.config.AllowOutbound = nil
	s = s.restart()
	hook.owner = s.as(key)
	hook.owner.refused("INVALID_REQUEST", fmt.Sprintf(`createWebhook {"webhook": {"url": %q}}`, hook.URL))

	s.open(mill())
	equal(t, "the error", hook.await("a failure", isFailing).GetLastError(), "the address is not one that this server may connect to")
	equal(t, "the deliveries", len(hook.Heard("")), 0)
}

func TestAFailingWebhookSaysSoAndCatchesUp(t *testing.T) {
	t.Parallel()
	for status, said := range map[int]string{
		http.StatusInternalServerError: "the receiver answered with status 500",
		http.StatusTemporaryRedirect:   "the receiver answered with status 307",
		0:                              "the connection broke, or the answer could not be read",
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			var log process.Output
			s := overREST.start(t, service.Config{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
			hook := s.as(key).newWebhook()
			hook.AnswerWith(hooktest.Status(status))
			owner := s.open(mill())
			owner.chatter(2)
			equal(t, "the error", hook.await("a failure", isFailing).GetLastError(), said)

			hook.AnswerWith(hooktest.Status(http.StatusAccepted))
			accepted := hook.accepts(owner.session, "session.created 1", "session.changed 2", "session.changed 3")
			for _, attempt := range hook.Heard(owner.session) {
				if attempt.Status != http.StatusAccepted && attempt.ID != accepted[0].ID {
					t.Errorf("%s was tried out of turn, or under another id", attempt)
				}
			}
			hook.await("the failure to be cleared", func(w *apiv1.Webhook) bool { return !isFailing(w) && w.GetLastError() == "" })
			lacks(t, "the log", log.String(), strings.TrimPrefix(hook.secret, "whsec_"), hook.URL, hooktest.Words)
		})
	}
}

func TestAWebhookThatIsGoneIsDisabledAndMissesNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		hook := first.as(key).newWebhook().knownTo(second)
		old, doomed := first.open(mill()), first.open(mill())
		hook.accepts(old.session, "session.created 1")
		hook.accepts(doomed.session, "session.created 1")
		hook.AnswerWith(hooktest.Status(http.StatusGone))
		old.chatter(1)
		hook.await("it to be disabled", (*apiv1.Webhook).GetDisabled)
		hook.knownTo(second).AnswerWith(hooktest.Status(http.StatusOK))
		attempts := len(hook.Heard(""))

		old.on(second).chatter(1)
		made := second.open(mill())
		made.chatter(1)
		doomed.on(second).do(`deleteSession`)
		equal(t, "the attempts while it was disabled", len(hook.Heard(""))-attempts, 0)

		hook.setDisabled(false)
		hook.accepts(old.session, "session.created 1", "session.changed 2", "session.changed 3")
		hook.accepts(made.session, "session.created 1", "session.changed 2")
		hook.accepts(doomed.session, "session.created 1", "session.deleted")
	})
}

func TestBothSecretsSignAfterARotation(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		hook, owner := s.as(key).newWebhook(), s.open(mill())
		hook.accepts(owner.session, "session.created 1")
		rotated := hook.owner.do(hook.line(`rotateSecret`)).(*apiv1.RotateSecretResponse)
		same(t, "the webhook", rotated.GetWebhook(), hook.get())
		owner.chatter(1)

		var signed [][2]bool
		for _, d := range hook.accepts(owner.session, "session.created 1", "session.changed 2") {
			signed = append(signed, [2]bool{d.IsSignedWith(hook.secret), d.IsSignedWith(rotated.GetSecret())})
		}
		equal(t, "which secrets signed", signed, [][2]bool{{true, false}, {true, true}})
	})
}

func TestAServerWithNoKeyHasWebhooks(t *testing.T) {
	t.Parallel()
	anyone := overREST.start(t, service.Config{APIKeys: []string{}, AllowOutbound: []string{hooktest.Range}}).as("")
	hook := anyone.newWebhook()
	hook.accepts(anyone.begin().session, "session.created 1")
}
