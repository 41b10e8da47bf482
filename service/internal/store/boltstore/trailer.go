package boltstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"

	bolt "go.etcd.io/bbolt"
)

// A copy that is made during writes is torn: its meta pages, at the start of the file, are
// older than the pages that they refer to. Such pages can all be well formed. So after each
// commit the store writes a trailer, the magic and the transaction's id, in the file's last
// page. A copy reads that page last, so a torn one has a trailer that is newer than its meta.
//
// bbolt grows the file before it allocates the last page, and never reads beyond the pages
// in use. Earlier releases leave the trailer absent or out of date, and both are accepted.
const (
	trailerMagic = "boonbane"
	trailerSize  = len(trailerMagic) + 8
)

// writeTrailer records the latest commit. It needs no sync, since an older trailer is accepted.
func writeTrailer(file *os.File, tx *bolt.Tx) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	pageSize := int64(tx.DB().Info().PageSize)
	offset, inUse := lastPage(info.Size(), pageSize), tx.Size()
	if offset < inUse { // bbolt's own copies have no spare page.
		if err := file.Truncate(inUse + pageSize); err != nil {
			return err
		}
		offset = inUse
	}
	_, err = file.WriteAt(binary.BigEndian.AppendUint64([]byte(trailerMagic), uint64(tx.ID())), offset)
	return err
}

// checkTrailer fails if the file's last page was written after the transaction tx.
func checkTrailer(file *os.File, size int64, tx *bolt.Tx) error {
	offset := lastPage(size, int64(tx.DB().Info().PageSize))
	if offset < tx.Size() {
		return nil
	}
	trailer := make([]byte, trailerSize)
	if _, err := file.ReadAt(trailer, offset); err != nil {
		return err
	}
	// Other data here means that the original grew, and the copy stopped at the old size.
	id, hasMagic := bytes.CutPrefix(trailer, []byte(trailerMagic))
	if bytes.Equal(trailer, make([]byte, trailerSize)) || hasMagic && binary.BigEndian.Uint64(id) <= uint64(tx.ID()) {
		return nil
	}
	return fmt.Errorf("%w: it was copied while a server was writing to it", errBroken)
}

// lastPage returns the offset of the last whole page.
func lastPage(fileSize, pageSize int64) int64 { return (fileSize/pageSize - 1) * pageSize }
