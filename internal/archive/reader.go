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
	"github.com/boonbane/boonbane/internal/jsonscan"
)

var formatField = regexp.MustCompile(`"format"\s*:\s*"` + formatName + `"`)

// A Reader reads one export, holding one line at a time. The export is known to be
// complete only once Finish or Check has succeeded.
//
// Invalid input gives an *engine.Refusal that names the line. Any other error wraps
// one from the underlying reader.
type Reader struct {
	// Guard is called with each line before it is decoded. It must call decode or return an
	// error, which lets a caller limit memory. The default always calls decode.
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
	withoutBOM := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	reader := &Reader{in: bufio.NewReaderSize(withoutBOM, 64<<10), sum: sha256.New()}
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
// If a line fails its checksum but still decodes, Next returns both the entry and an
// error, and reading can continue. That lets a dice audit report what was altered.
func (r *Reader) Next() (*storagev1.Entry, error) {
	if r.read == r.header.Revision {
		return nil, io.EOF
	}
	expected := r.expectedEntry()
	entry := &storagev1.Entry{}
	if err := r.readMessage(entryStart, expected, entry); err != nil {
		return nil, err
	}
	altered := r.verifyChecksum()
	switch {
	case entry.GetRevision() == r.read+1:
		r.read++
		return entry, altered
	case altered != nil:
		return nil, altered
	default:
		return nil, r.invalid("out of order", "revision %s stands where %s is due", fact.Number("revision", entry.GetRevision()), fact.Text("due", expected))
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
	if err := r.verifyChecksum(); err != nil {
		return nil, err
	}
	if err := r.readClosing(); err != nil {
		return nil, err
	}
	return state, nil
}

// Check verifies the checksums of all remaining lines, and calls progress after each
// entry. It decodes nothing, so it is fast and accepts fields from a newer release.
func (r *Reader) Check(progress func(revision int32)) error {
	for r.read < r.header.Revision {
		if err := r.readIntact(entryStart, r.expectedEntry()); err != nil {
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

func (r *Reader) expectedEntry() string {
	return fmt.Sprintf("revision %d of %d", r.read+1, r.header.Revision)
}

func (r *Reader) readClosing() error {
	closing := closingBody(r.sum)
	if err := r.readIntact(closingStart, "the closing checksum"); err != nil {
		return err
	}
	if string(r.body()) != closing {
		return r.invalid("damaged", "the closing checksum is not that of the lines before it")
	}
	return r.readBlankTail()
}

func (r *Reader) readHeader() error {
	// Peek first, since a file of another kind may be one huge line.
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

	// Check the version before the checksum, whose form a newer version may change.
	var header headerLine
	malformed := json.Unmarshal(r.line, &header)
	if header.Version > BaseVersion && header.Version != Version {
		return r.invalid("from a newer release", "its format is version %s, and this release reads versions %s and %s",
			fact.Number("version", header.Version), fact.Number("oldestVersion", BaseVersion), fact.Number("newestVersion", Version))
	}
	if err := r.checkShape(headerStart, "the header"); err != nil {
		return err
	}
	if err := r.verifyChecksum(); err != nil {
		return err
	}
	if malformed != nil || header.Version < 1 || header.Revision < 1 {
		return r.invalid("damaged", "the header needs a sessionId, and a version and a revision of 1 or more")
	}
	r.header = Header{SessionID: header.SessionID, Revision: header.Revision}
	return nil
}

// looksReformatted reports whether the header is near the start, in another layout.
func (r *Reader) looksReformatted() bool {
	start, _ := r.in.Peek(1 << 10) // A shorter text is searched whole.
	return formatField.Match(start)
}

// readMessage decodes the next line into message. The caller must verify its checksum.
func (r *Reader) readMessage(start, expected string, message proto.Message) error {
	if err := r.readExpected(start, expected); err != nil {
		return err
	}
	if len(r.line) > 2*maxObjects && jsonscan.Count(r.line).Objects > maxObjects {
		return refuse(engine.LimitExceeded, "The export has more than the limit of %s objects on line %s.", fact.Number("limit", maxObjects), r.lineFact())
	}
	var malformed error
	if err := r.Guard(r.line, func() { malformed = protojson.Unmarshal(r.body()[len(start):], message) }); err != nil || malformed == nil {
		return err
	}
	if err := r.verifyChecksum(); err != nil {
		return err
	}
	// The checksum matches, so the line is undamaged and has a field that this release does not know.
	return r.invalid("from a newer release or another program", "%s cannot be read (%s)", fact.Text("due", expected), fact.Worded("cause", malformed.Error(), fmt.Sprintf("%.200v", malformed)))
}

// readIntact is readExpected, and also verifies the line's checksum.
func (r *Reader) readIntact(start, expected string) error {
	if err := r.readExpected(start, expected); err != nil {
		return err
	}
	return r.verifyChecksum()
}

// readExpected reads a line that must begin with start. expected describes it in errors.
func (r *Reader) readExpected(start, expected string) error {
	err := r.readLine()
	if errors.Is(err, io.EOF) {
		return r.invalid("cut short", "it ends where %s is due", fact.Text("due", expected))
	}
	if err != nil {
		return err
	}
	return r.checkShape(start, expected)
}

// checkShape checks that the current line begins with start and ends with a checksum field.
func (r *Reader) checkShape(start, expected string) error {
	hasChecksum := len(r.line) >= checksumSize && bytes.HasPrefix(r.line[len(r.line)-checksumSize:], []byte(checksumStart))
	switch {
	case !hasChecksum && r.atEnd():
		return r.invalid("cut short", "it ends in the middle of %s", fact.Text("due", expected))
	case !hasChecksum:
		return r.invalid("damaged", "%s is due, and this line does not end with a checksum", fact.Text("due", expected))
	case bytes.HasPrefix(r.body(), []byte(start)):
		return nil
	}
	if err := r.verifyChecksum(); err != nil {
		return err
	}
	return r.invalid("out of order", "another kind of line stands where %s is due", fact.Text("due", expected))
}

func (r *Reader) verifyChecksum() error {
	body := r.body()
	if !bytes.Equal(appendChecksum(nil, body), r.line[len(body):]) {
		return r.invalid("damaged", "the line does not match its checksum")
	}
	return nil
}

// body returns the current line without its checksum field.
func (r *Reader) body() []byte { return r.line[:len(r.line)-checksumSize] }

// readLine reads and hashes the next line, or returns io.EOF if there is none.
func (r *Reader) readLine() error {
	r.number++
	if r.line = r.line[:0]; cap(r.line) > r.in.Size() {
		r.line = nil // Release the buffer of an unusually long line.
	}
	for {
		piece, err := r.in.ReadSlice('\n')
		if len(r.line)+len(piece) > MaxLine+len("\r\n") {
			return refuse(engine.LimitExceeded, "The export has more than the limit of %s MiB on line %s.", fact.Number("limitMiB", MaxLine>>20), r.lineFact())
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
			return r.invalid("damaged", "text follows the closing checksum")
		}
	}
	return refuse(engine.LimitExceeded, "The blank lines after line %s of the export pass the limit of %s KiB.",
		fact.Number("line", last), fact.Number("limitKiB", maxBlankTail>>10))
}

func (r *Reader) lineFact() fact.Fact { return fact.Number("line", r.number) }

// invalid returns the refusal of the current line. kind completes "The export is ...".
func (r *Reader) invalid(kind string, why fact.Sentence, facts ...fact.Fact) error {
	return refuse(engine.InvalidRequest, "The export is %s at line %s: "+why+".", append([]fact.Fact{fact.Text("fault", kind), r.lineFact()}, facts...)...)
}

func refuse(reason engine.Reason, sentence fact.Sentence, facts ...fact.Fact) error {
	message, metadata := sentence.Fill(facts...)
	return &engine.Refusal{Reason: reason, Message: message.String(), Facts: metadata}
}
