package archive_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/archive"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

type export struct {
	Header  archive.Header
	Entries []*storagev1.Entry
	State   *gamev1.State
}

func sample() export {
	return export{
		Header: archive.Header{SessionID: "weir", Revision: 3},
		Entries: []*storagev1.Entry{
			{Revision: 1, Token: 1 << 63},
			{Revision: 2, RequestId: "two\r\nlines"},
			{Revision: 3, Events: []*gamev1.Event{{Summary: `Zoë says <"hi">.`}}},
		},
		State: &gamev1.State{Settings: &gamev1.Settings{Metadata: map[string]string{"b": "2", "a": "1"}}},
	}
}

func write(t testing.TB, e export) string {
	t.Helper()
	var text strings.Builder
	w, err := archive.NewWriter(&text, e.Header)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range e.Entries {
		if err := w.Entry(entry); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Finish(e.State); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func read(in io.Reader) (e export, err error) {
	r, err := archive.NewReader(in)
	if err != nil {
		return e, err
	}
	e.Header = r.Header()
	for {
		entry, err := r.Next()
		if errors.Is(err, io.EOF) {
			e.State, err = r.Finish()
			return e, err
		}
		if err != nil {
			return e, err
		}
		e.Entries = append(e.Entries, entry)
	}
}

func check(in io.Reader) error {
	r, err := archive.NewReader(in)
	if err != nil {
		return err
	}
	return r.Check(func(int32) {})
}

// withChecksum ends a line as docs/export.md specifies.
func withChecksum(body string) string {
	return fmt.Sprintf(`%s,"crc32":"%08x"}`+"\n", body, crc32.ChecksumIEEE([]byte(body)))
}

func wantRefusal(t *testing.T, err error, reason engine.Reason, words string) {
	t.Helper()
	refusal, ok := errors.AsType[*engine.Refusal](err)
	if !ok || refusal.Reason != reason || !strings.Contains(refusal.Message, words) {
		t.Errorf("got %v, want %s with %q", err, reason, words)
	}
}

func TestTheBytesAreAsDocumented(t *testing.T) {
	want := withChecksum(`{"format":"boonbane-export","version":1,"sessionId":"weir","revision":3`) +
		withChecksum(`{"entry":{"revision":1,"token":"9223372036854775808"}`) +
		withChecksum(`{"entry":{"revision":2,"requestId":"two\r\nlines"}`) +
		withChecksum(`{"entry":{"revision":3,"events":[{"summary":"Zoë says <\"hi\">."}]}`) +
		withChecksum(`{"state":{"settings":{"metadata":{"a":"1","b":"2"}}}`)
	want += withChecksum(fmt.Sprintf(`{"sha256":"%x"`, sha256.Sum256([]byte(want))))
	if diff := cmp.Diff(want, write(t, sample())); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFileReadsBackHoweverItWasSaved(t *testing.T) {
	text := write(t, sample())
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"as written":        text,
		"a byte-order mark": "\ufeff" + text,
		"CRLF":              crlf,
		"UTF-16":            utf16,
		"blank lines":       text + "\n\r\n \t\n",
		"no last newline":   strings.TrimSuffix(text, "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := read(iotest.OneByteReader(strings.NewReader(saved)))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(sample(), got, protocmp.Transform()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if err := check(strings.NewReader(saved)); err != nil {
				t.Errorf("Check: %v", err)
			}
		})
	}
}

func TestACutAnywhereNamesItsLine(t *testing.T) {
	text := write(t, sample())
	for size := range len(text) - 1 {
		cut := text[:size]
		line := strings.Count(text[:size+1], "\n") + 1
		_, err := read(strings.NewReader(cut))
		wantRefusal(t, err, engine.InvalidRequest, fmt.Sprintf("cut short at line %d:", line))
		wantRefusal(t, check(strings.NewReader(cut)), engine.InvalidRequest, fmt.Sprintf("cut short at line %d:", line))
	}
}

func TestAFlippedBitAnywhereNamesItsLine(t *testing.T) {
	text := write(t, sample())
	for i := range len(text) {
		for bit := range 8 {
			damaged := []byte(text)
			damaged[i] ^= 1 << bit
			line := fmt.Sprint("line ", strings.Count(text[:i], "\n")+1)
			_, err := read(bytes.NewReader(damaged))
			wantRefusal(t, err, engine.InvalidRequest, line)
			wantRefusal(t, check(bytes.NewReader(damaged)), engine.InvalidRequest, line)
		}
	}
}

func TestFaultsSayWhatAndWhere(t *testing.T) {
	text := write(t, sample())
	lines := slices.Collect(strings.Lines(text))
	replace := func(line int, with ...string) string {
		return strings.Join(slices.Replace(slices.Clone(lines), line-1, line, with...), "")
	}
	var zipped strings.Builder
	if err := gzip.NewWriter(&zipped).Close(); err != nil {
		t.Fatal(err)
	}

	for name, tc := range map[string]struct{ text, want string }{
		"a session":         {`{"session": {"id": "weir"}}`, "not an export: line 1"},
		"pretty-printed":    {strings.NewReplacer(`{"`, "{\r\n\t\"", `":`, `": `, `,"`, ",\r\n\t\"").Replace(text), "was reformatted"},
		"made an array":     {"[" + strings.Join(lines, ",") + "]", "was reformatted"},
		"gzip":              {zipped.String(), "Decompress it first"},
		"a newer version":   {`{"format":"boonbane-export","version":2,"revision":{}}`, "from a newer release at line 1: its format is version 2"},
		"no revision":       {replace(1, withChecksum(`{"format":"boonbane-export","version":1`)), "damaged at line 1"},
		"a newer field":     {replace(3, withChecksum(`{"entry":{"revision":2,"weather":"rain"}`)), "from a newer release or another program at line 3"},
		"an entry lost":     {replace(3), "out of order at line 3: revision 3 stands where revision 2 of 3 is due"},
		"an entry doubled":  {replace(3, lines[2], lines[2]), "out of order at line 4"},
		"the last one lost": {replace(4), "out of order at line 4"},
		"the state lost":    {replace(5), "out of order at line 5"},
		"an entry swapped":  {replace(3, withChecksum(`{"entry":{"revision":2}`)), "damaged at line 6: the closing checksum"},
		"a blank line":      {replace(3, "\n", lines[2]), "damaged at line 3"},
		"two exports":       {text + text, "damaged at line 7: text follows"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(strings.NewReader(tc.text))
			wantRefusal(t, err, engine.InvalidRequest, tc.want)
		})
	}
}

func TestReadingCanGoOnPastAnAlteredEntry(t *testing.T) {
	r, err := archive.NewReader(strings.NewReader(strings.Replace(write(t, sample()), `"token":"9`, `"token":"8`, 1)))
	if err != nil {
		t.Fatal(err)
	}
	entry, err := r.Next()
	wantRefusal(t, err, engine.InvalidRequest, "damaged at line 2")
	if entry.GetToken() != 8223372036854775808 || r.Line() != 2 {
		t.Errorf("got %v at line %d, want the altered entry at line 2", entry, r.Line())
	}
	if entry, err := r.Next(); entry.GetRevision() != 2 || err != nil {
		t.Errorf("then got %v, %v; want revision 2", entry, err)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	text := write(t, sample())
	header, _, _ := strings.Cut(text, "\n")

	_, err := read(io.MultiReader(strings.NewReader(header+"\n"), endless('x')))
	wantRefusal(t, err, engine.LimitExceeded, "the limit of 64 MiB on line 2")
	_, err = read(io.MultiReader(strings.NewReader(text), endless('\n')))
	wantRefusal(t, err, engine.LimitExceeded, "blank lines after line 6")
	_, err = read(endless(0))
	wantRefusal(t, err, engine.InvalidRequest, "not an export")
}

func TestObjectsAreCountedBeforeAnyIsMade(t *testing.T) {
	header, _, _ := strings.Cut(write(t, sample()), "\n")
	crowded := withChecksum(`{"entry":{"revision":1,"events":[` + strings.Repeat("{},", 2_000_000) + `{}]}`)
	_, err := read(strings.NewReader(header + "\n" + crowded))
	wantRefusal(t, err, engine.LimitExceeded, "limit of 2000000 objects on line 2")

	wordy := sample()
	wordy.Entries[0].RequestId = `"` + strings.Repeat("{},", 2_000_001)
	if _, err := read(strings.NewReader(write(t, wordy))); err != nil {
		t.Errorf("braces in text: %v", err)
	}
}

func TestAReadErrorIsNotBlamedOnTheFile(t *testing.T) {
	text, broken := write(t, sample()), errors.New("connection reset")
	for size := range len(text) + 1 {
		if _, err := read(io.MultiReader(strings.NewReader(text[:size]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
			t.Fatalf("after %d bytes: got %v, want %v", size, err, broken)
		}
	}
}

func TestTheWriterRefusesAGap(t *testing.T) {
	w, err := archive.NewWriter(io.Discard, archive.Header{SessionID: "weir", Revision: 1})
	if err != nil {
		t.Fatal(err)
	}
	if w.Entry(&storagev1.Entry{Revision: 2}) == nil || w.Finish(&gamev1.State{}) == nil {
		t.Error("revision 1 could be left out")
	}
	if err := w.Entry(&storagev1.Entry{Revision: 1}); err != nil {
		t.Fatal(err)
	}
	if w.Entry(&storagev1.Entry{Revision: 2}) == nil {
		t.Error("an entry past the header's revision was written")
	}
}

func FuzzReader(f *testing.F) {
	f.Add(write(f, sample()))
	f.Fuzz(func(t *testing.T, text string) {
		_, err := read(strings.NewReader(text))
		if _, refused := errors.AsType[*engine.Refusal](err); err != nil && !refused {
			t.Errorf("got %v, want a refusal", err)
		}
	})
}
