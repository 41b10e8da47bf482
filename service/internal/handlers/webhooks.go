package handlers

import (
	"context"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/fieldmask"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/webhooks"
)

// CreateWebhook implements WebhookService.
func (a *API) CreateWebhook(ctx context.Context, r *apiv1.CreateWebhookRequest) (*apiv1.CreateWebhookResponse, error) {
	id, hook := ids.New(), &storagev1.Webhook{}
	if err := a.editWebhook(hook, orEmpty(r.GetWebhook()), []string{"url", "types", "disabled"}); err != nil {
		return nil, err
	}
	secret, err := a.webhooks.Create(ctx, callOf(ctx).Tenant, id, hook)
	return &apiv1.CreateWebhookResponse{Webhook: publicWebhook(id, hook), Secret: secret}, err
}

// ListWebhooks implements WebhookService.
func (a *API) ListWebhooks(ctx context.Context, r *apiv1.ListWebhooksRequest) (*apiv1.ListWebhooksResponse, error) {
	page, err := pageOf(r, "webhooks")
	if err != nil {
		return nil, err
	}
	tenant, err := a.tenants.Read(ctx, callOf(ctx).Tenant)
	if err != nil {
		return nil, err
	}
	hooks, next := pageByID(page, tenant.Record.GetWebhooks(), publicWebhook)
	return &apiv1.ListWebhooksResponse{Webhooks: hooks, NextPageToken: next}, nil
}

// GetWebhook implements WebhookService.
func (a *API) GetWebhook(ctx context.Context, r *apiv1.GetWebhookRequest) (*apiv1.GetWebhookResponse, error) {
	tenant, err := a.tenants.Read(ctx, callOf(ctx).Tenant)
	if err != nil {
		return nil, err
	}
	hook := tenant.Record.GetWebhooks()[r.GetWebhookId()]
	if hook == nil {
		return nil, webhooks.NotFound(r.GetWebhookId())
	}
	return &apiv1.GetWebhookResponse{Webhook: publicWebhook(r.GetWebhookId(), hook)}, nil
}

// UpdateWebhook implements WebhookService.
func (a *API) UpdateWebhook(ctx context.Context, r *apiv1.UpdateWebhookRequest) (*apiv1.UpdateWebhookResponse, error) {
	if id := r.GetWebhook().GetId(); id != "" && id != r.GetWebhookId() {
		return nil, fault.RefuseField(engine.InvalidRequest, "id", "a webhook's id cannot be changed")
	}
	hook, err := a.webhooks.Update(ctx, callOf(ctx).Tenant, r.GetWebhookId(), func(hook *storagev1.Webhook) error {
		return a.editWebhook(hook, orEmpty(r.GetWebhook()), r.GetUpdateMask().GetPaths())
	})
	return &apiv1.UpdateWebhookResponse{Webhook: publicWebhook(r.GetWebhookId(), hook)}, err
}

// DeleteWebhook implements WebhookService.
func (a *API) DeleteWebhook(ctx context.Context, r *apiv1.DeleteWebhookRequest) (*apiv1.DeleteWebhookResponse, error) {
	return &apiv1.DeleteWebhookResponse{}, a.webhooks.Delete(ctx, callOf(ctx).Tenant, r.GetWebhookId())
}

// RotateSecret implements WebhookService.
func (a *API) RotateSecret(ctx context.Context, r *apiv1.RotateSecretRequest) (*apiv1.RotateSecretResponse, error) {
	hook, secret, err := a.webhooks.Rotate(ctx, callOf(ctx).Tenant, r.GetWebhookId())
	return &apiv1.RotateSecretResponse{Webhook: publicWebhook(r.GetWebhookId(), hook), Secret: secret}, err
}

// editWebhook applies an edit to a stored webhook. It checks only the fields that the edit names,
// so a webhook whose URL is no longer allowed can still be disabled.
func (a *API) editWebhook(hook *storagev1.Webhook, edit *apiv1.Webhook, paths []string) error {
	if err := engine.Validate(edit); err != nil {
		return err
	}
	edited := publicWebhook("", hook)
	if err := applyMask(edited, edit, paths); err != nil {
		return err
	}
	hook.Url, hook.Types, hook.Disabled = strings.TrimSpace(edited.GetUrl()), edited.GetTypes(), edited.GetDisabled()
	if fieldmask.Touches(edit, paths, "url") {
		if err := a.outbound.CheckURL("url", hook.GetUrl()); err != nil {
			return err
		}
	}
	if fieldmask.Touches(edit, paths, "types") {
		for _, name := range hook.GetTypes() {
			if !slices.Contains(webhooks.Types, name) {
				return fault.RefuseField(engine.InvalidRequest, "types", "%s is not one of %s", fact.Quoted("type", name), fact.Choices(webhooks.Types))
			}
		}
	}
	return nil
}

func publicWebhook(id string, hook *storagev1.Webhook) *apiv1.Webhook {
	public := &apiv1.Webhook{
		Id: id, Url: hook.GetUrl(), Types: hook.GetTypes(), Disabled: hook.GetDisabled(),
		CreateTime: hook.GetCreateTime(), FailingSince: hook.GetFailingSince(), LastError: hook.GetLastError(),
	}
	for _, stuck := range hook.GetStuckSessions() {
		public.StuckSessions = append(public.StuckSessions,
			&apiv1.StuckSession{SessionId: stuck.GetSessionId(), StuckSince: stuck.GetStuckSince(), LastError: stuck.GetLastError()})
	}
	return public
}
