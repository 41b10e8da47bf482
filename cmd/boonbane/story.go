package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
)

type storyCommand struct {
	Session  sessionID `arg:"" help:"The session's id."`
	File     string    `arg:"" default:"-" help:"The file to write. Without one, or with -, standard output."`
	Since    *string   `placeholder:"TIME" help:"Begin at this time, such as 2030-01-01T19:00:00+01:00."`
	Until    *string   `placeholder:"TIME" help:"End before this time."`
	Language string    `placeholder:"TAG" help:"Write it in this language, such as de."`
	Remote   remote    `embed:""`
}

// Run saves the story as the token's owner may see it.
func (c *storyCommand) Run(ctx context.Context) error {
	out, err := createOutput(c.File)
	if err != nil {
		return err
	}
	defer out.discard()
	query := url.Values{}
	for name, time := range map[string]*string{"since": c.Since, "until": c.Until} {
		if time != nil {
			query.Set(name, *time)
		}
	}
	c.Remote.language = c.Language
	body, err := c.Remote.open(ctx, http.MethodGet, c.Session.route()+":story?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	defer body.Close()
	story := bufio.NewReader(body)
	if start, err := story.Peek(2); err == nil && string(start) != "# " || errors.Is(err, io.EOF) {
		return fmt.Errorf("%s answered with something that is not a story", c.Remote.Server)
	}
	if _, err := io.Copy(out, story); err != nil {
		return fmt.Errorf("the story did not finish: %w", err)
	}
	if err := out.commit(); err != nil {
		return err
	}
	if c.File != standardStream {
		fmt.Fprintf(os.Stderr, "Saved the story of %q to %s.\n", c.Session, c.File)
	}
	return nil
}
