package backupfile

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// Errors about the contents of a backup.
var (
	ErrNotBackup = errors.New("this is not a Boonbane backup")
	ErrCutShort  = errors.New("the backup is cut short")
	ErrDamaged   = errors.New("the backup is damaged")
	ErrTooNew    = errors.New("a newer release made this backup, so restore it with that release or a later one")
)

// A Reader reads one backup, and holds one frame of it at a time.
type Reader struct {
	in      *bufio.Reader
	sum     hash.Hash
	decoder *zstd.Decoder
	offset  int64 // of the next byte of in

	header  *storagev1.BackupHeader
	pending []*storagev1.BackupRecord
}

// NewReader reads the first line and the header.
func NewReader(in io.Reader) (*Reader, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxFrameBytes))
	if err != nil {
		return nil, err
	}
	r := &Reader{in: bufio.NewReader(in), sum: sha256.New(), decoder: decoder}
	if err := r.readFirstLine(); err != nil {
		return nil, err
	}
	first, err := r.next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if r.header = first.GetHeader(); r.header == nil {
		return nil, fmt.Errorf("%w: it has no header", ErrDamaged)
	}
	return r, nil
}

// Header returns the backup's first record.
func (r *Reader) Header() *storagev1.BackupHeader { return r.header }

// Records yields the records after the header. An error ends it. The backup is known to be
// whole only if it ends with no error, which is after the closing checksum has been verified.
func (r *Reader) Records() iter.Seq2[*storagev1.BackupRecord, error] {
	return func(yield func(*storagev1.BackupRecord, error) bool) {
		for {
			record, err := r.next()
			if errors.Is(err, io.EOF) || !yield(record, err) || err != nil {
				return
			}
		}
	}
}

func (r *Reader) readFirstLine() error {
	start, err := r.in.Peek(32)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	line, _, whole := strings.Cut(string(start), "\n")
	digits, isBackup := strings.CutPrefix(line, magic)
	version, _ := strconv.Atoi(digits) // Anything else is 0, and is refused below.
	switch {
	case strings.HasPrefix(line, `{"format":"boonbane-export"`):
		return fmt.Errorf("%w, but the export of one session: use `boonbane import`", ErrNotBackup)
	case strings.HasPrefix(line, "\x1f\x8b"):
		return fmt.Errorf("%w, but a gzip file: decompress it first", ErrNotBackup)
	case !whole && err != nil && (isBackup || strings.HasPrefix(magic, line)):
		return fmt.Errorf("%w at byte %d", ErrCutShort, len(start))
	case !isBackup:
		return ErrNotBackup
	case version > Version:
		return fmt.Errorf("%w (its format is version %d, and this release reads up to %d)", ErrTooNew, version, Version)
	case version < 1:
		return fmt.Errorf("%w in its first line, as if it had been copied as text", ErrDamaged)
	}
	_, err = r.read(len(line) + 1)
	return err
}

// next returns the next record, or io.EOF after a valid end.
func (r *Reader) next() (*storagev1.BackupRecord, error) {
	for len(r.pending) == 0 {
		if err := r.readFrame(); err != nil {
			return nil, err
		}
	}
	record := r.pending[0]
	r.pending = r.pending[1:]
	if reason := record.GetFailure(); reason != "" {
		return nil, fmt.Errorf("the server did not finish the backup: %s", reason)
	}
	return record, nil
}

func (r *Reader) readFrame() error {
	start := r.offset
	prefix, err := r.read(4)
	if err != nil {
		return err
	}
	length := binary.BigEndian.Uint32(prefix)
	if length == 0 {
		return r.readEnd()
	} else if length > maxFrameBytes {
		return fmt.Errorf("%w at byte %d", ErrDamaged, start)
	}
	compressed, err := r.read(int(length))
	if err != nil {
		return err
	}
	var frame storagev1.BackupFrame
	if encoded, err := r.decoder.DecodeAll(compressed, nil); err != nil || frame.UnmarshalVT(encoded) != nil {
		return fmt.Errorf("%w between bytes %d and %d", ErrDamaged, start, r.offset)
	}
	r.pending = frame.GetRecords()
	return nil
}

// readEnd verifies the closing checksum, and returns io.EOF if nothing follows it.
func (r *Reader) readEnd() error {
	want := r.sum.Sum(nil)
	got, err := r.read(len(want))
	if err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return fmt.Errorf("%w: its closing checksum does not match", ErrDamaged)
	}
	if _, err := r.in.Peek(1); err != nil {
		return err
	}
	return fmt.Errorf("%w: more data follows its end at byte %d", ErrDamaged, r.offset)
}

// read returns and hashes the next n bytes.
func (r *Reader) read(n int) ([]byte, error) {
	data := make([]byte, n)
	n, err := io.ReadFull(r.in, data)
	r.offset += int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("%w at byte %d", ErrCutShort, r.offset)
	}
	r.sum.Write(data)
	return data, err
}
