// Command boonbane runs the rules service for True World RPG, and the tools
// that go with it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Serve     serveCommand     `cmd:"" help:"Serve the rules over gRPC and REST, and the table to browsers."`
	Odds      oddsCommand      `cmd:"" help:"Show the exact odds of a roll, or of every pair of dice."`
	Export    exportCommand    `cmd:"" help:"Save a session and its whole log as text."`
	Import    importCommand    `cmd:"" help:"Make a session from an export."`
	Story     storyCommand     `cmd:"" help:"Save what happened in a session as Markdown, to read."`
	Backup    backupCommand    `cmd:"" help:"Save a whole running installation: its tenants, keys, seats and games."`
	Restore   restoreCommand   `cmd:"" help:"Fill an empty data file or Redis from a backup."`
	Verify    verifyCommand    `cmd:"" help:"Check a session's revealed dice, from a server or an export."`
	Tenant    tenantCommand    `cmd:"" help:"Make, read, change and delete tenants, with an admin key."`
	Key       keyCommand       `cmd:"" help:"Make, list and revoke a tenant's keys, with an admin key."`
	Languages languagesCommand `cmd:"" help:"List the languages, check a folder of translations, or print a file to translate."`
	Health    healthCommand    `cmd:"" help:"Succeed if the server is ready, as a container's health check."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)

	parser := kong.Must(&commandLine{}, append(numberMappers,
		kong.Name("boonbane"),
		kong.Description("A rules service for the tabletop game True World RPG."),
		kong.BindTo(ctx, (*context.Context)(nil)),
		// A flag's value, such as a secret or a negative number, may begin with a hyphen.
		kong.WithHyphenPrefixedParameters(true),
	)...)
	emptyVariables := unsetEmptyVariables()
	command, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(redactUnexpectedArgument(err))
	parser.FatalIfErrorf(refuseEmptyLocations(command, emptyVariables))
	parser.FatalIfErrorf(command.Run())
}

// redactUnexpectedArgument removes the argument from kong's "unexpected argument" error if
// it is long enough to be a secret.
func redactUnexpectedArgument(err error) error {
	const shortestSecret = 16
	if stray, ok := strings.CutPrefix(fmt.Sprint(err), "unexpected argument "); ok && len(stray) >= shortestSecret && !strings.Contains(stray, "did you mean") {
		return errors.New("unexpected argument (not shown, in case it is a secret): look for a missing flag or a stray space")
	}
	return err
}
