package backupfile

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A frame is written once it has frameBytes of records, or is frameInterval old. The interval
// keeps a client from timing out while the store is slow.
const (
	frameBytes    = 1 << 20
	frameInterval = time.Second
)

// A Writer writes one backup. The backup is valid only once Close has succeeded.
type Writer struct {
	out     io.Writer // also writes to sum
	sum     hash.Hash
	encoder *zstd.Encoder

	frame     storagev1.BackupFrame
	size      int
	lastFlush time.Time
}

// NewWriter writes the first line and the header.
func NewWriter(out io.Writer, header *storagev1.BackupHeader) (*Writer, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(frameBytes), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	w := &Writer{out: io.MultiWriter(out, sum), sum: sum, encoder: encoder}
	if _, err := fmt.Fprintf(w.out, "%s%d\n", magic, Version); err != nil {
		return nil, err
	}
	// lastFlush is zero, so the header is written at once.
	return w, w.Write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_Header{Header: header}})
}

// Write adds a record, which must not be modified afterwards.
func (w *Writer) Write(record *storagev1.BackupRecord) error {
	w.frame.Records = append(w.frame.Records, record)
	if w.size += record.SizeVT(); w.size < frameBytes && time.Since(w.lastFlush) < frameInterval {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if len(w.frame.Records) == 0 {
		return nil
	}
	encoded, err := w.frame.MarshalVT()
	if err != nil {
		return err
	}
	w.frame.Records, w.size, w.lastFlush = nil, 0, time.Now()
	frame := w.encoder.EncodeAll(encoded, make([]byte, 4, len(encoded)/4+4))
	if size := max(len(encoded), len(frame)); size > maxFrameBytes {
		return fmt.Errorf("a frame of %d bytes is too large to restore", size)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	_, err = w.out.Write(frame)
	return err
}

// Fail ends the backup with the reason that it is not valid, which a Reader returns as an error.
func (w *Writer) Fail(reason error) error {
	w.frame.Records = []*storagev1.BackupRecord{{Kind: &storagev1.BackupRecord_Failure{Failure: reason.Error()}}}
	return w.flush()
}

// Close writes the remaining records and the closing checksum.
func (w *Writer) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	if _, err := w.out.Write(make([]byte, 4)); err != nil {
		return err
	}
	_, err := w.out.Write(w.sum.Sum(nil))
	return err
}
