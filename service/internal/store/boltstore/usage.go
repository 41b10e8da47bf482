package boltstore

import (
	"path/filepath"

	"github.com/shirou/gopsutil/v4/disk"
	bolt "go.etcd.io/bbolt"
)

// Usage implements [store.Gauge]. The limit is the file's size plus its disk's free space, so a disk
// that holds mostly other files does not count as full. The file never shrinks, but reuses free pages.
func (s *Store) Usage() (used, limit int64) {
	var size int64
	sizeErr := recovering(s.db.View, func(tx *bolt.Tx) error {
		size = tx.Size()
		return nil
	})
	space, err := disk.Usage(filepath.Dir(s.path))
	if sizeErr != nil || err != nil {
		return 0, 0
	}
	return size - int64(s.db.Stats().FreeAlloc), size + int64(space.Free)
}
