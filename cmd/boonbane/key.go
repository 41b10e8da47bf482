package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

type keyCommand struct {
	Create createKeyCommand `cmd:"" help:"Make a key, and print its secret this once."`
	List   listKeysCommand  `cmd:"" help:"List a tenant's keys, but for those of --api-key."`
	Delete deleteKeyCommand `cmd:"" help:"Revoke a key, and end its streams."`
}

type createKeyCommand struct {
	Tenant tenantID `json:"-" arg:"" help:"The tenant's id."`
	Name   string   `json:"name" placeholder:"TEXT" help:"What the key is for."`
	Relay  bool     `json:"relay" help:"Make a key that only speaks for people, each named in a Boonbane-User header."`
	Remote remote   `json:"-" embed:""`
}

// Run prints only the secret on standard output, so that a script can capture it.
func (c *createKeyCommand) Run(ctx context.Context) error {
	var result apiv1.CreateKeyResponse
	if err := c.Remote.send(ctx, http.MethodPost, c.Tenant.route()+"/keys", c, &result); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Made the key %s. Its secret is never shown again.\n", result.GetKey().GetId())
	_, err := fmt.Println(result.GetSecret())
	return err
}

type listKeysCommand struct {
	Tenant tenantID `arg:"" help:"The tenant's id."`
	Remote remote   `embed:""`
}

func (c *listKeysCommand) Run(ctx context.Context) error {
	var page apiv1.ListKeysResponse
	return c.Remote.printList(ctx, c.Tenant.route()+"/keys", &page, "ID\tRELAY\tMADE\tNAME", func(table io.Writer) {
		for _, key := range page.GetKeys() {
			fmt.Fprintf(table, "%s\t%t\t%s\t%q\n", key.GetId(), key.GetRelay(), key.GetCreateTime().AsTime().Format(time.RFC3339), key.GetName())
		}
	})
}

// A keyID is validated, so it can go into a URL path unescaped.
type keyID string

// UnmarshalText leaves invalid text out of its error, since it is probably the key's secret.
func (id *keyID) UnmarshalText(text []byte) error {
	if parseID(id, "key", text) != nil {
		return errors.New("give the key's id, as `boonbane key list` shows it, and not its secret")
	}
	return nil
}

type deleteKeyCommand struct {
	Tenant tenantID `arg:"" help:"The tenant's id."`
	Key    keyID    `arg:"" help:"The key's id."`
	Remote remote   `embed:""`
}

func (c *deleteKeyCommand) Run(ctx context.Context) error {
	if err := c.Remote.call(ctx, http.MethodDelete, c.Tenant.route()+"/keys/"+string(c.Key), nil, &apiv1.DeleteKeyResponse{}); err != nil {
		return err
	}
	_, err := fmt.Printf("Revoked the key %s.\n", c.Key)
	return err
}
