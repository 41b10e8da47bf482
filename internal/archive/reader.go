package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

var formatField = regexp.MustCompile(`"format"\s*:\s*"` + formatName + `"`)

// A Reader reads one export, holding one line at a time. Nothing that it gives
// is known to be part of a whole export until Finish succeeds.
//
// A fault in the text is an *engine.Refusal that names the line. Any other
// error wraps one from the underlying reader.
type Reader struct {
	// Guard runs the decoding of each line, or refuses to. By default it just runs it.
	Guard func(line []byte, decode func()) error

	in     *bufio.Reader
	header Header
	read   int32 // the revision of the last entry
	sum    hash.Hash

	number int    // of the current line
	line   []byte // without its line end
}

// NewReader reads the header line from r.
func NewReader(r io.Reader) (*Reader, error) {
	withoutMark := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	reader := &Reader{in: bufio.NewReaderSize(withoutMark, 64<<10), sum: sha256.New()}
	reader.Guard = func(_ []byte, decode func()) error {
		decode()
		return nil
	}
	if err := reader.readHeader(); err != nil {
		return nil, err
	}
	return reader, nil
}

// Header returns what the first line says.
func (r *Reader) Header() Header { return r.header }

// Line returns the number of the line last read, from 1.
func (r *Reader) Line() int { return r.number }

// Next returns the next log entry, or io.EOF after the last.
//
// An entry that was altered but is still legible comes along with its refusal,
// and reading can go on, so that an audit can say what the alteration did.
func (r *Reader) Next() (*storagev1.Entry, error) {
	if r.read == r.header.Revision {
		return nil, io.EOF
	}
	due := r.dueEntry()
	entry := &storagev1.Entry{}
	if err := r.readMessage(entryStart, due, entry); err != nil {
		return nil, err
	}
	altered := r.checkSeal()
	switch {
	case entry.GetRevision() == r.read+1:
		r.read++
		return entry, altered
	case altered != nil:
		return nil, altered
	default:
		return nil, r.fault("out of order", "revision %s stands where %s is due", fact.Number("revision", entry.GetRevision()), fact.Text("due", due))
	}
}

// Finish returns the state, once Next has given every entry. It checks the
// closing checksum, and that nothing follows.
func (r *Reader) Finish() (*gamev1.State, error) {
	if r.read != r.header.Revision {
		return nil, fmt.Errorf("finishing an import after revision %d of %d", r.read, r.header.Revision)
	}
	state := &gamev1.State{}
	if err := r.readMessage(stateStart, "the state", state); err != nil {
		return nil, err
	}
	if err := r.checkSeal(); err != nil {
		return nil, err
	}
	if err := r.readClosing(); err != nil {
		return nil, err
	}
	return state, nil
}

// Check reads all the rest for its checksums alone, and calls progress after
// each entry. It decodes nothing, so it is quick and passes fields that only a
// newer release knows.
func (r *Reader) Check(progress func(revision int32)) error {
	for r.read < r.header.Revision {
		if err := r.readIntact(entryStart, r.dueEntry()); err != nil {
			return err
		}
		r.read++
		progress(r.read)
	}
	if err := r.readIntact(stateStart, "the state"); err != nil {
		return err
	}
	return r.readClosing()
}

func (r *Reader) dueEntry() string {
	return fmt.Sprintf("revision %d of %d", r.read+1, r.header.Revision)
}

func (r *Reader) readClosing() error {
	closing := closingBody(r.sum)
	if err := r.readIntact(closingStart, "the closing checksum"); err != nil {
		return err
	}
	if string(r.body()) != closing {
		return r.fault("damaged", "the closing checksum is not that of the lines before it")
	}
	return r.readBlankTail()
}

func (r *Reader) readHeader() error {
	// Look before reading a line, since a file of another kind may have no line ends.
	start, err := r.in.Peek(len(headerStart))
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("reading line 1 of the export: %w", err)
	}
	switch {
	case len(start) == 0:
		return refuse(engine.InvalidRequest, "The export is cut short at line 1: it is empty.")
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return refuse(engine.InvalidRequest, "This is not an export: line 1 starts a gzip file. Decompress it first.")
	case !strings.HasPrefix(headerStart, string(start)) && r.looksReformatted():
		return refuse(engine.InvalidRequest,
			"The export was reformatted from line 1 on, as an editor or jq does, and its checksums are of the text as it was. Use the original file.")
	case !strings.HasPrefix(headerStart, string(start)):
		return refuse(engine.InvalidRequest, "This is not an export: line 1 must name the format %s first.", fact.Quoted("format", formatName))
	}
	if err := r.readLine(); err != nil {
		return err
	}

	// The version comes first, since a newer one may differ in all the rest.
	var header headerLine
	malformed := json.Unmarshal(r.line, &header)
	if header.Version > BaseVersion && header.Version != Version {
		return r.fault("from a newer release", "its format is version %s, and this release reads versions %s and %s",
			fact.Number("version", header.Version), fact.Number("oldestVersion", BaseVersion), fact.Number("newestVersion", Version))
	}
	if err := r.checkShape(headerStart, "the header"); err != nil {
		return err
	}
	if err := r.checkSeal(); err != nil {
		return err
	}
	if malformed != nil || header.Version < 1 || header.Revision < 1 {
		return r.fault("damaged", "the header needs a sessionId, and a version and a revision of 1 or more")
	}
	r.header = Header{SessionID: header.SessionID, Revision: header.Revision}
	return nil
}

// looksReformatted reports whether the header is near the start, in another layout.
func (r *Reader) looksReformatted() bool {
	start, _ := r.in.Peek(1 << 10) // A shorter text is searched whole.
	return formatField.Match(start)
}

// readMessage decodes the next line into message, leaving its seal to the caller.
func (r *Reader) readMessage(start, due string, message proto.Message) error {
	if err := r.readDue(start, due); err != nil {
		return err
	}
	if len(r.line) > 2*maxObjects && countObjects(r.line) > maxObjects {
		return refuse(engine.LimitExceeded, "The export has more than the limit of %s objects on line %s.", fact.Number("limit", maxObjects), r.place())
	}
	var malformed error
	if err := r.Guard(r.line, func() { malformed = protojson.Unmarshal(r.body()[len(start):], message) }); err != nil || malformed == nil {
		return err
	}
	if err := r.checkSeal(); err != nil {
		return err
	}
	// The line is as its writer left it, so the writer knew something that we do not.
	return r.fault("from a newer release or another program", "%s cannot be read (%s)", fact.Text("due", due), fact.Worded("cause", malformed.Error(), fmt.Sprintf("%.200v", malformed)))
}

// countObjects counts the opening braces outside the strings of some JSON.
func countObjects(text []byte) (objects int) {
	for i, inString := 0, false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c == '{' && !inString:
			objects++
		}
	}
	return objects
}

// readIntact reads a line of the kind that is due, and checks its seal.
func (r *Reader) readIntact(start, due string) error {
	if err := r.readDue(start, due); err != nil {
		return err
	}
	return r.checkSeal()
}

func (r *Reader) readDue(start, due string) error {
	err := r.readLine()
	if errors.Is(err, io.EOF) {
		return r.fault("cut short", "it ends where %s is due", fact.Text("due", due))
	}
	if err != nil {
		return err
	}
	return r.checkShape(start, due)
}

// checkShape checks that the current line is whole, and of the kind that is due.
func (r *Reader) checkShape(start, due string) error {
	sealed := len(r.line) >= sealSize && bytes.HasPrefix(r.line[len(r.line)-sealSize:], []byte(sealStart))
	switch {
	case !sealed && r.atEnd():
		return r.fault("cut short", "it ends in the middle of %s", fact.Text("due", due))
	case !sealed:
		return r.fault("damaged", "%s is due, and this line does not end with a checksum", fact.Text("due", due))
	case bytes.HasPrefix(r.body(), []byte(start)):
		return nil
	}
	if err := r.checkSeal(); err != nil {
		return err
	}
	return r.fault("out of order", "another kind of line stands where %s is due", fact.Text("due", due))
}

func (r *Reader) checkSeal() error {
	body := r.body()
	if !bytes.Equal(appendSeal(nil, body), r.line[len(body):]) {
		return r.fault("damaged", "the line does not match its checksum")
	}
	return nil
}

// body returns the current line up to its seal.
func (r *Reader) body() []byte { return r.line[:len(r.line)-sealSize] }

// readLine reads and hashes the next line, or returns io.EOF if there is none.
func (r *Reader) readLine() error {
	r.number++
	if r.line = r.line[:0]; cap(r.line) > r.in.Size() {
		r.line = nil // One long line must not keep its memory to the end.
	}
	for {
		piece, err := r.in.ReadSlice('\n')
		if len(r.line)+len(piece) > MaxLine+len("\r\n") {
			return refuse(engine.LimitExceeded, "The export has more than the limit of %s MiB on line %s.", fact.Number("limitMiB", MaxLine>>20), r.place())
		}
		r.line = append(r.line, piece...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !errors.Is(err, io.EOF):
			return fmt.Errorf("reading line %d of the export: %w", r.number, err)
		case len(r.line) == 0:
			return io.EOF
		}
		r.line = bytes.TrimRight(r.line, "\r\n")
		r.sum.Write(r.line)
		r.sum.Write([]byte{'\n'})
		return nil
	}
}

func (r *Reader) atEnd() bool {
	_, err := r.in.Peek(1)
	return errors.Is(err, io.EOF)
}

// readBlankTail allows the blank lines that an editor or a shell may add.
func (r *Reader) readBlankTail() error {
	last := r.number
	for size := 0; size <= maxBlankTail; size += len(r.line) + 1 {
		switch err := r.readLine(); {
		case errors.Is(err, io.EOF):
			r.number = last
			return nil
		case err != nil:
			return err
		case len(bytes.TrimSpace(r.line)) > 0:
			return r.fault("damaged", "text follows the closing checksum")
		}
	}
	return refuse(engine.LimitExceeded, "The blank lines after line %s of the export pass the limit of %s KiB.",
		fact.Number("line", last), fact.Number("limitKiB", maxBlankTail>>10))
}

func (r *Reader) place() fact.Fact { return fact.Number("line", r.number) }

// fault says what kind of wrong the export is, and why.
func (r *Reader) fault(kind string, why fact.Sentence, facts ...fact.Fact) error {
	return refuse(engine.InvalidRequest, "The export is %s at line %s: "+why+".", append([]fact.Fact{fact.Text("fault", kind), r.place()}, facts...)...)
}

func refuse(reason engine.Reason, sentence fact.Sentence, facts ...fact.Fact) error {
	message, metadata := sentence.Fill(facts...)
	return &engine.Refusal{Reason: reason, Message: message, Facts: metadata}
}
