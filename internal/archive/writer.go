package archive

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A Writer writes one export, with one Write for each line. The same session
// always gives the same bytes.
type Writer struct {
	out     io.Writer
	header  Header
	written int32 // the revision of the last entry
	sum     hash.Hash
	line    bytes.Buffer
	scratch []byte
}

// NewWriter writes the header line to w.
func NewWriter(w io.Writer, h Header) (*Writer, error) {
	object, err := json.Marshal(headerLine{Format: formatName, Version: cmp.Or(h.Version, BaseVersion), SessionID: h.SessionID, Revision: h.Revision})
	if err != nil {
		return nil, fmt.Errorf("encoding an export's header: %w", err)
	}
	writer := &Writer{out: w, header: h, sum: sha256.New()}
	writer.line.Write(bytes.TrimSuffix(object, []byte("}")))
	if err := writer.endLine(); err != nil {
		return nil, err
	}
	return writer, nil
}

// Entry writes the next log entry. Revisions run from 1 to the header's.
func (w *Writer) Entry(entry *storagev1.Entry) error {
	if entry.GetRevision() != w.written+1 || w.written == w.header.Revision {
		return fmt.Errorf("exporting revision %d after %d of %d", entry.GetRevision(), w.written, w.header.Revision)
	}
	w.written++
	return w.writeMessage(entryStart, entry)
}

// Finish writes the state as of the header's revision, and the closing line.
func (w *Writer) Finish(state *gamev1.State) error {
	if w.written != w.header.Revision {
		return fmt.Errorf("finishing an export after revision %d of %d", w.written, w.header.Revision)
	}
	if err := w.writeMessage(stateStart, state); err != nil {
		return err
	}
	w.line.WriteString(closingBody(w.sum))
	return w.endLine()
}

func (w *Writer) writeMessage(start string, message proto.Message) (err error) {
	if w.scratch, err = (protojson.MarshalOptions{}).MarshalAppend(w.scratch[:0], message); err != nil {
		return fmt.Errorf("encoding an export: %w", err)
	}
	w.line.WriteString(start)
	// protojson varies its spacing from build to build, on purpose.
	if err := json.Compact(&w.line, w.scratch); err != nil {
		return fmt.Errorf("encoding an export: %w", err)
	}
	return w.endLine()
}

func (w *Writer) endLine() error {
	defer w.reset()
	w.line.Write(appendChecksum(w.line.AvailableBuffer(), w.line.Bytes()))
	if w.line.Len() > MaxLine {
		return fmt.Errorf("revision %d needs a line of %d bytes, which no import would read", w.written, w.line.Len())
	}
	w.line.WriteByte('\n')
	w.sum.Write(w.line.Bytes())
	if _, err := w.out.Write(w.line.Bytes()); err != nil {
		return fmt.Errorf("writing an export: %w", err)
	}
	return nil
}

// reset empties the buffers, and frees large ones so that one long line does not hold its memory to the end.
func (w *Writer) reset() {
	if w.line.Reset(); w.line.Cap() > 1<<20 {
		w.line, w.scratch = bytes.Buffer{}, nil
	}
}
