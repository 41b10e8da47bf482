package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/schollz/progressbar/v3"

	"github.com/boonbane/boonbane/internal/archive"
)

type exportCommand struct {
	Session sessionID `arg:"" help:"The session's id."`
	File    string    `arg:"" default:"-" help:"The file to write. Without one, or with -, standard output."`
	Remote  remote    `embed:""`
}

// Run saves an export, checking it as it arrives.
func (c *exportCommand) Run(ctx context.Context) error {
	out, err := createOutput(c.File)
	if err != nil {
		return err
	}
	defer out.discard()
	header, err := c.download(ctx, out.File)
	if err != nil {
		return err
	}
	if err := out.commit(); err != nil {
		return err
	}
	if c.File != standardStream {
		fmt.Fprintf(os.Stderr, "Exported %q at revision %d to %s.\n", header.SessionID, header.Revision, c.File)
	}
	return nil
}

func (c *exportCommand) download(ctx context.Context, out io.Writer) (archive.Header, error) {
	body, err := c.Remote.open(ctx, http.MethodGet, c.Session.route()+":export", nil)
	if err != nil {
		return archive.Header{}, err
	}
	defer body.Close()

	export, err := archive.NewReader(io.TeeReader(body, out))
	if err != nil {
		return archive.Header{}, fmt.Errorf("the export did not finish: %w", err)
	}
	// Hide the progress bar if the export is printed to the terminal too.
	visible := progressbar.OptionSetVisibility(isTerminal(os.Stderr) && !isTerminal(out))
	bar := newProgress("Exporting changes", int64(export.Header().Revision), visible)
	defer bar.Close()
	if err := export.Check(func(revision int32) { _ = bar.Set(int(revision)) }); err != nil {
		return archive.Header{}, fmt.Errorf("the export did not finish: %w", err)
	}
	return export.Header(), nil
}
