package main

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/archive"
	"github.com/boonbane/boonbane/internal/fairdice"
	"github.com/boonbane/boonbane/internal/ids"
)

type verifyCommand struct {
	Source     string   `arg:"" optional:"" name:"session-or-file" help:"An export's file, - for standard input, or a session's id. A seat's own session if left out."`
	Commitment []string `placeholder:"HEX" help:"A commitment that you noted earlier, which the log must show. Repeatable."`
	Remote     remote   `embed:""`
}

// Run prints what an audit of the dice finds, and fails if anything is wrong.
func (c *verifyCommand) Run(ctx context.Context) error {
	for i, noted := range c.Commitment {
		sum, err := hex.DecodeString(strings.TrimSpace(noted))
		if err != nil || len(sum) != 32 {
			return fmt.Errorf("--commitment %q is not 64 hex digits", noted)
		}
		c.Commitment[i] = hex.EncodeToString(sum)
	}
	audit := fairdice.NewAudit(c.Commitment...)

	read := c.readServer
	if namesFile(c.Source) {
		read = c.readExport
	}
	title, err := read(ctx, audit)
	if title == "" || ctx.Err() != nil {
		return err
	}
	// Report on the part that was read, even if reading then failed.
	report := audit.Report()
	printReport(title, report)
	if err == nil && len(report.Faults) > 0 {
		return errors.New("the dice do not verify")
	}
	return err
}

// namesFile reports whether source is a file, or could not be a session's id.
func namesFile(source string) bool {
	info, err := os.Stat(source)
	exists := err == nil && !info.IsDir()
	return exists || source == standardStream || source != "" && !ids.Valid(strings.TrimSpace(source))
}

// readExport audits a file. The report's title is empty if not even the header could be read.
func (c *verifyCommand) readExport(ctx context.Context, audit *fairdice.Audit) (title string, err error) {
	file, _, err := openInput(ctx, c.Source)
	if err != nil {
		return "", err
	}
	defer file.Close()
	export, err := archive.NewReader(file)
	if err != nil {
		return "", err
	}
	header := export.Header()
	title = fmt.Sprintf("Rolls of %q to revision %d, from an export", header.SessionID, header.Revision)
	bar := newProgress("Verifying changes", int64(header.Revision))
	defer bar.Close()

	var altered error // the first line that fails its checksum
	for {
		entry, err := export.Next()
		if errors.Is(err, io.EOF) {
			state, err := export.Finish()
			if err == nil {
				audit.Show(state.GetSettings().GetDiceCommitment())
			}
			return title, cmp.Or(altered, err)
		}
		if entry == nil {
			return title + ", as far as it can be read", errors.Join(altered, err)
		}
		altered = cmp.Or(altered, err)
		audit.Add(&gamev1.Change{
			Revision:  entry.GetRevision(),
			RequestId: entry.GetRequestId(),
			Events:    entry.GetEvents(),
			Settings:  entry.GetAfter().GetSettings(),
		})
		_ = bar.Add(1)
	}
}

// readServer audits a session up to its current revision, and ignores changes made meanwhile.
func (c *verifyCommand) readServer(ctx context.Context, audit *fairdice.Audit) (title string, err error) {
	session, err := c.fetchSession(ctx)
	if err != nil {
		return "", err
	}
	bar := newProgress("Verifying changes", int64(session.GetRevision()))
	defer bar.Close()

	for revision, token := int32(1), ""; revision < session.GetRevision(); {
		var page apiv1.ListChangesResponse
		route := sessionID(session.GetId()).route() + "/changes?pageSize=500&pageToken=" + url.QueryEscape(token)
		if err := c.Remote.call(ctx, http.MethodGet, route, nil, &page); err != nil {
			return "", err
		}
		for _, change := range page.GetChanges() {
			if change.GetRevision() <= session.GetRevision() {
				audit.Add(change)
				revision = change.GetRevision()
			}
		}
		_ = bar.Set(int(revision))
		if token = page.GetNextPageToken(); token == "" && revision < session.GetRevision() {
			return "", fmt.Errorf("the server's log ends at revision %d, but the session is at %d", revision, session.GetRevision())
		}
	}
	audit.Show(session.GetDiceCommitment())
	return fmt.Sprintf("Rolls of %q to revision %d, from %s", session.GetId(), session.GetRevision(), c.Remote.Server), nil
}

func (c *verifyCommand) fetchSession(ctx context.Context) (*gamev1.Session, error) {
	id := strings.TrimSpace(c.Source)
	if id == "" {
		var me apiv1.GetMeResponse
		if err := c.Remote.call(ctx, http.MethodGet, "/v1/me", nil, &me); err != nil {
			return nil, err
		}
		if id = me.GetSessionId(); id == "" {
			return nil, errors.New("name a session or an export's file; only a seat's token can do without")
		}
	}
	var result apiv1.GetSessionResponse
	err := c.Remote.call(ctx, http.MethodGet, sessionID(id).route(), nil, &result)
	return result.GetSession(), err
}

func printReport(title string, report fairdice.Report) {
	fmt.Println(title + ":")
	fmt.Printf("%8d verified\n", report.Matched)
	fmt.Printf("%8d mismatched\n", report.Mismatched)
	fmt.Printf("%8d entered by hand\n", report.Entered)
	fmt.Printf("%8d not yet revealed\n", report.Unrevealed)
	if report.Stranded > 0 {
		fmt.Printf("%8d not revealed before an import, so they never can be\n", report.Stranded)
	}
	for _, fault := range report.Faults {
		fmt.Println("MISMATCH", fault)
	}
}
