package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

type tenantCommand struct {
	Create createTenantCommand `cmd:"" help:"Make a tenant, and print it."`
	List   listTenantsCommand  `cmd:"" help:"List the tenants."`
	Get    getTenantCommand    `cmd:"" help:"Print a tenant as JSON."`
	Update updateTenantCommand `cmd:"" help:"Change the settings that are given, and print the tenant."`
	Delete deleteTenantCommand `cmd:"" help:"Delete a tenant that has no sessions. Its id is never given again."`
}

// A tenantID is validated, so it can go into a URL path unescaped.
type tenantID string

// UnmarshalText validates the id.
func (id *tenantID) UnmarshalText(text []byte) error { return parseID(id, "tenant", text) }

func (id tenantID) route() string { return "/v1/tenants/" + string(id) }

// tenantFlags are encoded as the request body. Flags that were not given are nil, and omitted.
type tenantFlags struct {
	Name     *string `json:"name,omitzero" placeholder:"TEXT" help:"What the tenant is called."`
	Identity struct {
		Issuer   *string `json:"issuer,omitzero" placeholder:"URL" help:"The OpenID provider whose tokens it trusts. Make it and --audience empty to trust none."`
		Audience *string `json:"audience,omitzero" placeholder:"TEXT" help:"The audience that those tokens must have."`
	} `json:"identity,omitzero" embed:""`
	UsersCreateSessions *bool `json:"usersCreateSessions,omitzero" negatable:"" help:"Let people create, import and copy sessions."`
	Guests              *bool `json:"guests,omitzero" negatable:"" help:"Let anyone be a guest. This needs --max-sessions."`
	Quotas              struct {
		MaxSessions        *uint32   `json:"maxSessions,omitzero" placeholder:"N" help:"The most sessions. 0 is no limit."`
		CallsPerSecond     *uint32   `json:"callsPerSecond,omitzero" placeholder:"N" help:"The most calls a second on each replica. 0 is no limit."`
		MaxLogBytes        *byteSize `json:"maxLogBytes,omitzero" placeholder:"SIZE" help:"The limit on each session's log, such as 64MiB. 0 is the server's."`
		MaxSessionsPerUser *uint32   `json:"maxSessionsPerUser,omitzero" placeholder:"N" help:"The most sessions that one person may have created. 0 is 20."`
	} `json:"quotas,omitzero" embed:""`
}

// A tenantRequest is the arguments of a command that writes a tenant.
type tenantRequest struct {
	ID          tenantID `json:"id" arg:"" help:"The tenant's id."`
	tenantFlags `embed:""`
	Remote      remote `json:"-" embed:""`
}

type createTenantCommand tenantRequest

func (c *createTenantCommand) Run(ctx context.Context) error {
	var result apiv1.CreateTenantResponse
	if err := c.Remote.send(ctx, http.MethodPost, "/v1/tenants", c, &result); err != nil {
		return err
	}
	return printJSON(result.GetTenant())
}

type updateTenantCommand tenantRequest

func (c *updateTenantCommand) Run(ctx context.Context) error {
	if c.tenantFlags == (tenantFlags{}) {
		return errors.New("give a setting to change; --help lists them")
	}
	var result apiv1.UpdateTenantResponse
	if err := c.Remote.send(ctx, http.MethodPatch, c.ID.route(), c, &result); err != nil {
		return err
	}
	return printJSON(result.GetTenant())
}

type getTenantCommand struct {
	ID     tenantID `arg:"" help:"The tenant's id."`
	Remote remote   `embed:""`
}

func (c *getTenantCommand) Run(ctx context.Context) error {
	var result apiv1.GetTenantResponse
	if err := c.Remote.call(ctx, http.MethodGet, c.ID.route(), nil, &result); err != nil {
		return err
	}
	return printJSON(result.GetTenant())
}

type deleteTenantCommand getTenantCommand

func (c *deleteTenantCommand) Run(ctx context.Context) error {
	if err := c.Remote.call(ctx, http.MethodDelete, c.ID.route(), nil, &apiv1.DeleteTenantResponse{}); err != nil {
		return err
	}
	_, err := fmt.Printf("Deleted the tenant %q.\n", c.ID)
	return err
}

type listTenantsCommand struct {
	Remote remote `embed:""`
}

func (c *listTenantsCommand) Run(ctx context.Context) error {
	var page apiv1.ListTenantsResponse
	return c.Remote.printList(ctx, "/v1/tenants", &page, "ID\tSESSIONS\tNAME", func(table io.Writer) {
		for _, tenant := range page.GetTenants() {
			fmt.Fprintf(table, "%s\t%d\t%q\n", tenant.GetId(), tenant.GetSessionCount(), tenant.GetName())
		}
	})
}

func printJSON(message proto.Message) error {
	text, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	// Reformat it, since protojson's whitespace differs between builds.
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(json.RawMessage(text))
}
