package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/boonbane/boonbane/internal/backupfile"
)

// incompleteSuffix is added to the name of a backup whose source was damaged, so that it
// never replaces an earlier backup that may have the damaged sessions intact.
const incompleteSuffix = ".incomplete"

type backupCommand struct {
	File   string `arg:"" help:"The file to write, or - for standard output."`
	Remote remote `embed:""`
}

func (*backupCommand) Help() string {
	return "It needs an admin key, unless the server has no keys. The file holds every secret in the store, so only its owner may read it."
}

// Run saves a backup, and verifies it as it arrives.
func (c *backupCommand) Run(ctx context.Context) error {
	if c.File == standardStream && isTerminal(os.Stdout) {
		return errors.New("a backup is not text: name a file, or redirect standard output")
	}
	if isDataFile(c.File) {
		return fmt.Errorf("%s is a server's data file, and was not replaced: name the backup to write", c.File)
	}
	out, err := createOutput(c.File)
	if err != nil {
		return err
	}
	defer out.discard()
	out.mode = ownerOnly // even if the file that it replaces was readable by others

	summary, err := c.download(ctx, out)
	if err != nil {
		return err
	}
	saved := c.File
	if len(summary.Damage) > 0 && out.isTemporary() {
		saved += incompleteSuffix
		out.target = saved
	}
	if err := out.commit(); err != nil {
		return err
	}
	if saved == standardStream {
		saved = "standard output"
	}
	fmt.Fprintf(os.Stderr, "Backed up %s to %s.\n", describeContents(summary.Sessions, summary.Tenants), saved)
	if printDamage(summary.Damage); len(summary.Damage) > 0 {
		return errors.New("the server has damaged data, which is listed above. Everything else is in the backup, and can be restored")
	}
	return nil
}

// isDataFile reports whether name is a bbolt database. `boonbane backup games.db` reads as
// "back up games.db", and would otherwise replace the store that it names.
func isDataFile(name string) bool {
	const magicOffset, boltMagic = 16, 0xED0CDAED
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, 4)
	_, err = file.ReadAt(magic, magicOffset)
	return err == nil && binary.NativeEndian.Uint32(magic) == boltMagic
}

func (c *backupCommand) download(ctx context.Context, out io.Writer) (summary backupfile.Summary, err error) {
	body, err := c.Remote.open(ctx, http.MethodGet, "/v1/backup", nil)
	if err != nil {
		return summary, err
	}
	defer body.Close()
	backup, err := backupfile.NewReader(io.TeeReader(body, out))
	if err != nil {
		return summary, err
	}
	expected := backup.Header().GetSessions()
	bar := newProgress("Backing up sessions", max(expected, 1))
	defer bar.Close()
	for record, err := range backup.Records() {
		if err != nil {
			return summary, err
		}
		summary.Add(record)
		_ = bar.Set64(min(int64(summary.Sessions), expected))
	}
	return summary, nil
}

func describeContents(sessions, tenants int) string {
	return plural(sessions, "session") + " and " + plural(tenants, "tenant record")
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

func printDamage(lines []string) {
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, "Damaged:", line)
	}
}
