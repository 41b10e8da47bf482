package boltstore

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// unmapPages drops the file's pages from the process's resident set. bbolt reads through a
// memory map, so a pass over the whole file would otherwise look like a leak of its size.
// The pages stay in the kernel's cache, and the open transaction keeps the map in place.
func unmapPages(tx *bolt.Tx) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED) // Only a hint.
}
