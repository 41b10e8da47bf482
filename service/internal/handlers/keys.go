package handlers

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/authn"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const maxKeys = 1000

// CreateKey implements TenantService.
func (a *API) CreateKey(ctx context.Context, r *apiv1.CreateKeyRequest) (*apiv1.CreateKeyResponse, error) {
	if err := engine.Validate(orEmpty(r.GetKey())); err != nil {
		return nil, err
	}
	id := ids.New()
	secret, hash := authn.NewKeySecret(r.GetTenantId(), id)
	key := &storagev1.Key{Name: r.GetKey().GetName(), Relay: r.GetKey().GetRelay(), CreateTime: timestamppb.Now(), SecretHash: hash}
	_, err := a.tenants.Update(ctx, r.GetTenantId(), func(record *storagev1.Tenant) error {
		if record.Keys == nil {
			record.Keys = map[string]*storagev1.Key{}
		}
		if record.Keys[id] = key; len(record.Keys) > maxKeys {
			return fault.Refuse(engine.LimitExceeded, "A tenant has at most %s keys. Delete one first.", fact.Number("limit", maxKeys))
		}
		return nil
	})
	return &apiv1.CreateKeyResponse{Key: publicKey(id, key), Secret: secret}, err
}

// ListKeys implements TenantService.
func (a *API) ListKeys(ctx context.Context, r *apiv1.ListKeysRequest) (*apiv1.ListKeysResponse, error) {
	page, err := pageOf(r, "keys")
	if err != nil {
		return nil, err
	}
	tenant, err := a.tenants.Read(ctx, r.GetTenantId())
	if err != nil {
		return nil, err
	}
	keys, next := pageByID(page, tenant.Record.GetKeys(), publicKey)
	return &apiv1.ListKeysResponse{Keys: keys, NextPageToken: next}, nil
}

// DeleteKey implements TenantService.
func (a *API) DeleteKey(ctx context.Context, r *apiv1.DeleteKeyRequest) (*apiv1.DeleteKeyResponse, error) {
	found := false // stays true, since a retry may find that the first attempt deleted the key
	_, err := a.tenants.Update(ctx, r.GetTenantId(), func(record *storagev1.Tenant) error {
		if found = found || record.Keys[r.GetKeyId()] != nil; !found {
			return fault.Refuse(engine.NotFound, "missing.key", fact.Quoted("keyId", r.GetKeyId()))
		}
		delete(record.Keys, r.GetKeyId())
		return nil
	})
	return &apiv1.DeleteKeyResponse{}, err
}

func publicKey(id string, key *storagev1.Key) *apiv1.Key {
	return &apiv1.Key{Id: id, Name: key.GetName(), Relay: key.GetRelay(), CreateTime: key.GetCreateTime()}
}
