package main

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/schollz/progressbar/v3"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

type importCommand struct {
	File   string    `arg:"" help:"The export to read, or - for standard input."`
	As     sessionID `placeholder:"ID" help:"The id to give the session, instead of its own."`
	Remote remote    `embed:""`
}

// Run uploads an export, which the server validates.
func (c *importCommand) Run(ctx context.Context) error {
	session, err := c.upload(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Imported %q at revision %d. Seats are not imported.\n", session.GetId(), session.GetRevision())
	return err
}

func (c *importCommand) upload(ctx context.Context) (*gamev1.Session, error) {
	file, size, err := openInput(ctx, c.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	bar := newProgress("Importing", size, progressbar.OptionShowBytes(true))
	defer bar.Close()

	route := "/v1/sessions:import?sessionId=" + string(c.As)
	var result apiv1.ImportSessionResponse
	err = c.Remote.call(ctx, http.MethodPost, route, io.TeeReader(file, bar), &result)
	return result.GetSession(), err
}
